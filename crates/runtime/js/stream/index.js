'use strict';
// `node:stream`, which is the `Stream` class with everything else on it.

const { Stream, getDefaultHighWaterMark, setDefaultHighWaterMark } = require('./base.js');

Object.assign(Stream, {
  Stream,
  Readable: require('./readable.js'),
  Writable: require('./writable.js'),
  Duplex: require('./duplex.js'),
  ...require('./transform.js'),
  getDefaultHighWaterMark,
  setDefaultHighWaterMark,
  /** @param {unknown[]} stages */
  compose: (...stages) => require('./compose.js').compose(stages),
  /** @param {Streams.Options} [options] */
  duplexPair: (options) => require('./compose.js').duplexPair(options),
});

/** @param {string} name @param {() => unknown} load */
function onFirstUse(name, load) {
  /** @param {unknown} value */
  const set = (value) => Object.defineProperty(Stream, name, { value, writable: true });
  Object.defineProperty(Stream, name, {
    get: () => Reflect.get(set(load()), name),
    set,
    enumerable: true,
    configurable: true,
  });
}

onFirstUse('pipeline', () => require('./pipeline.js').pipeline);
onFirstUse('promises', () => require('./promises.js'));
onFirstUse('finished', () => require('./finished.js').finished);
onFirstUse('addAbortSignal', () => require('./finished.js').addAbortSignal);
onFirstUse('destroy', () => require('./finished.js').tearDown);
for (const name of ['isDestroyed', 'isDisturbed', 'isErrored', 'isReadable', 'isWritable']) {
  onFirstUse(name, () => Reflect.get(require('./status.js'), name));
}

module.exports = Stream;
