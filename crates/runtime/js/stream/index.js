'use strict';
// `node:stream`, which is the `Stream` class with everything else on it.

const { exportLazily } = require('../lazy.js');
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

exportLazily(Stream, {
  pipeline: () => require('./pipeline.js').pipeline,
  promises: () => require('./promises.js'),
  finished: () => require('./finished.js').finished,
  addAbortSignal: () => require('./finished.js').addAbortSignal,
  destroy: () => require('./finished.js').tearDown,
});
for (const name of ['isDestroyed', 'isDisturbed', 'isErrored', 'isReadable', 'isWritable']) {
  exportLazily(Stream, { [name]: () => Reflect.get(require('./status.js'), name) });
}

module.exports = Stream;
