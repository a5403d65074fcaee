'use strict';
// Streams of the oldest kind: emitters of `data` and `end`, which may have `pause` and `resume`.

const { fail } = require('./lifecycle.js');

/** `Stream.prototype.pipe` @param {Streams.Foreign} source @param {Streams.Foreign} target @param {{ end?: boolean }} [options] */
function pipe(source, target, options) {
  let isOpen = !target._isStdio && options?.end !== false;
  /** @param {'end' | 'destroy'} method */
  const closeBy = (method) => () => {
    if (isOpen) target[method]?.();
    isOpen = false;
    unlink();
  };
  /** @this {NodeJS.EventEmitter} @param {Error} error */
  function onError(error) {
    unlink();
    if (this.listenerCount('error') === 0) this.emit('error', error);
  }
  /** @type {[Streams.Foreign, string, (value: Streams.Chunk) => void][]} */
  const links = [
    [source, 'data', (chunk) => target.writable && target.write(chunk) === false && source.pause?.()],
    [target, 'drain', () => source.readable && source.resume?.()],
    [source, 'end', closeBy('end')],
    [source, 'close', closeBy('destroy')],
    [source, 'error', onError],
    [target, 'error', onError],
    [target, 'close', unlink],
  ];
  function unlink() {
    for (const [emitter, event, listener] of links) emitter.removeListener(event, listener);
  }
  for (const [emitter, event, listener] of links) {
    emitter[event === 'error' && emitter.prependListener ? 'prependListener' : 'on'](event, listener);
  }
  target.emit('pipe', source);
  return target;
}

/** Feeds `stream` from an old one. @param {Streams.Readable} stream @param {Streams.Foreign} old */
function wrap(stream, old) {
  let isPaused = false;
  old.on('data', (/** @type {Streams.Chunk} */ chunk) => {
    if (stream.push(chunk) || !old.pause) return;
    isPaused = true;
    old.pause();
  });
  old.on('end', () => stream.push(null));
  old.on('error', (/** @type {Error} */ error) => fail(stream, error));
  for (const event of ['close', 'destroy']) old.on(event, () => stream.destroy());
  stream._read = () => {
    if (!isPaused) return;
    isPaused = false;
    old.resume?.();
  };
  for (const name of Object.keys(old)) {
    if (!(name in stream) && typeof old[name] === 'function') Reflect.set(stream, name, old[name].bind(old));
  }
  return stream;
}

/** `Readable.wrap` @param {Streams.Foreign} old @param {Streams.Options} [options] @returns {import('node:stream').Readable} */
function adopt(old, options) {
  const Readable = require('./readable.js');
  return new Readable({
    objectMode: old.readableObjectMode ?? old.objectMode ?? true,
    ...options,
    destroy(error, done) {
      require('./finished.js').tearDown(old, error);
      done(error);
    },
  }).wrap(old);
}

module.exports = { adopt, pipe, wrap };
