'use strict';
// Makes `Hash` and `Hmac` transforms. Each becomes one only when it is first used as one.

const { Transform } = require('./transform.js');

const STATE = ['_readableState', '_writableState', '_events'];

/** @typedef {import('node:crypto').Hash & { _options?: Streams.Options }} Self */

/** @satisfies {ThisType<Self>} */
const members = {
  /** @param {string} chunk @param {BufferEncoding} encoding @param {Streams.Done} done */
  _transform(chunk, encoding, done) {
    this.update(chunk, encoding);
    done();
  },
  /** @param {Streams.Done} done */
  _flush(done) {
    const bytes = this.digest();
    // The digest can still be asked for, as after `pipeline(file, hash)`.
    /** @param {BufferEncoding} [encoding] */
    const value = (encoding) =>
      encoding && Buffer.isEncoding(encoding) ? bytes.toString(encoding) : Buffer.from(bytes);
    Object.defineProperty(this, 'digest', { value, writable: true, configurable: true });
    this.push(bytes);
    done();
  },
};

const parent = Object.setPrototypeOf(members, Transform.prototype);
for (const name of STATE) {
  Object.defineProperty(parent, name, {
    /** @this {Self} */
    get() {
      if (Object.hasOwn(this, 'constructor')) return undefined;
      for (const own of STATE)
        Object.defineProperty(this, own, { writable: true, enumerable: true, configurable: true });
      Transform.call(this, this._options);
      return Reflect.get(this, name);
    },
  });
}

/** @param {object} prototype */
exports.adopt = (prototype) => Object.setPrototypeOf(prototype, parent);
