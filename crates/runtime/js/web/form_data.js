'use strict';
// `FormData` and its encoding as `multipart/form-data`: <https://xhr.spec.whatwg.org/#interface-formdata>

const { requireFunction } = require('pancake:checks');
const { splitMultipart } = require('pancake:web');
const { Blob, File, revive } = require('./blob.js');
const { CORE, defineInterface } = require('./interface.js');

/** @typedef {[name: string, value: string | InstanceType<typeof Blob>]} Entry */

/** @param {unknown} value */
const text = (value) => `${value}`.toWellFormed();

/** @param {string} method @param {unknown[]} args @returns {Entry} */
function makeEntry(method, args) {
  const [name, value, filename] = args;
  if (args.length < 2)
    throw new TypeError(`FormData.${method}: 2 arguments required, but ${args.length ? 'only 1' : 0} found.`);
  if (!(value instanceof Blob)) {
    if (args.length > 2)
      throw new TypeError(`FormData.${method}: Expected value ("${text(value)}") to be an instance of Blob.`);
    return [text(name), text(value)];
  }
  if (value instanceof File && filename === undefined) return [text(name), value];
  return [text(name), revive({ ...value[CORE], name: text(filename === undefined ? 'blob' : filename) })];
}

class FormData {
  /** @type {Entry[]} */
  [CORE] = [];

  /** @param {undefined} [form] */
  constructor(form) {
    if (form !== undefined)
      throw new TypeError('FormData constructor: Argument 1 could not be converted to: undefined.');
  }

  /** @param {unknown[]} args */
  append(...args) {
    this[CORE].push(makeEntry('append', args));
  }

  /** @param {string} name */
  delete(name) {
    const key = text(name);
    this[CORE] = this[CORE].filter((entry) => entry[0] !== key);
  }

  /** @param {string} name */
  get(name) {
    const key = text(name);
    return this[CORE].find((entry) => entry[0] === key)?.[1] ?? null;
  }

  /** @param {string} name */
  getAll(name) {
    const key = text(name);
    return this[CORE].filter((entry) => entry[0] === key).map((entry) => entry[1]);
  }

  /** @param {string} name */
  has(name) {
    const key = text(name);
    return this[CORE].some((entry) => entry[0] === key);
  }

  /** @param {unknown[]} args */
  set(...args) {
    const entry = makeEntry('set', args);
    const first = this[CORE].findIndex(([name]) => name === entry[0]);
    if (first < 0) this[CORE].push(entry);
    else
      this[CORE] = this[CORE].filter(([name], index) => name !== entry[0] || index === first).with(
        first,
        entry,
      );
  }

  /** @returns {Generator<Entry>} */
  *entries() {
    for (let index = 0; index < this[CORE].length; index++) yield [...this[CORE][index]];
  }

  keys() {
    return this.entries().map((entry) => entry[0]);
  }

  values() {
    return this.entries().map((entry) => entry[1]);
  }

  /** @param {Function} callback @param {unknown} [self] */
  forEach(callback, self) {
    requireFunction('callback', callback);
    for (const [name, value] of this.entries()) callback.call(self, value, name, this);
  }

  [Symbol.iterator]() {
    return this.entries();
  }
}

defineInterface(FormData, (form) => {
  const groups = Map.groupBy(form[CORE], (/** @type {Entry} */ [name]) => name);
  return Object.fromEntries(
    groups.entries().map(([name, all]) => [name, all.length > 1 ? all.map((it) => it[1]) : all[0][1]]),
  );
});

/** @param {string} value */
const withCrlf = (value) => value.replace(/\r\n?|\n/g, '\r\n');

/** No name can end its quotes or its line. @param {string} name */
const quoted = (name) => `"${name.replace(/[\r\n"]/g, encodeURIComponent)}"`;

/** @param {FormData} form */
function encodeMultipart(form) {
  // A value must not be able to guess it.
  const boundary = `----formdata-${require('node:crypto').randomUUID()}`;
  const parts = form[CORE].flatMap(([name, value]) => {
    const head = `--${boundary}\r\nContent-Disposition: form-data; name=${quoted(withCrlf(name))}`;
    if (typeof value === 'string') return `${head}\r\n\r\n${withCrlf(value)}\r\n`;
    const { name: filename = '', type } = value[CORE];
    return [
      `${head}; filename=${quoted(filename)}\r\nContent-Type: ${type || 'application/octet-stream'}\r\n\r\n`,
      value,
      '\r\n',
    ];
  });
  return new Blob([...parts, `--${boundary}--\r\n`], { type: `multipart/form-data; boundary=${boundary}` });
}

/** @param {Uint8Array} bytes @param {string | undefined} boundary */
function decodeMultipart(bytes, boundary) {
  const parts = boundary && splitMultipart(bytes, boundary);
  if (!parts) throw new TypeError('Failed to parse body as FormData.');
  const form = new FormData();
  form[CORE] = parts.map(({ name, filename, type = 'text/plain', body }) => [
    name,
    filename === undefined ? body.toString() : revive({ chunks: [body], type, name: filename }),
  ]);
  return form;
}

module.exports = { FormData, decodeMultipart, encodeMultipart };
