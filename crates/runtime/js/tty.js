'use strict';
// The standard streams, and the classes of `node:tty`.

const fs = require('node:fs');
const { requireInteger } = require('pancake:checks');
const terminal = require('pancake:terminal');
const { inherit } = require('./classes.js');
const Readable = require('./stream/readable.js');
const Writable = require('./stream/writable.js');

const READER = Symbol('reader');

/** @typedef {Streams.Readable & { fd: number, isRaw?: boolean, bytesRead: number, [READER]: Reader }} In */
/** @typedef {Streams.Writable & { fd: number, columns?: number, rows?: number, _undestroy(): void }} Out */

/** Keeps one read in flight while the stream wants one, so that a paused stream leaves input to others. */
class Reader {
  isWanted = false;
  keepsAlive = true;
  /** @type {(() => void) | null} */
  cancel = null;

  /** @param {In} stream */
  constructor(stream) {
    this.stream = stream;
  }

  start() {
    const { stream } = this;
    this.isWanted = true;
    this.cancel ??= terminal.read(stream.fd, this.keepsAlive, (error, bytes) => {
      this.cancel = null;
      if (error) stream.destroy(error);
      else if (bytes) {
        this.isWanted = false;
        stream.bytesRead += bytes.length;
        stream.push(bytes.length > 0 ? bytes : null);
      } else if (this.isWanted) this.start();
    });
  }

  stop() {
    this.isWanted = this.stream._readableState.reading = false;
    this.cancel?.();
  }

  /** @param {boolean} keepsAlive */
  setReferenced(keepsAlive) {
    if (keepsAlive !== this.keepsAlive) this.cancel?.();
    this.keepsAlive = keepsAlive;
    return this.stream;
  }
}

/** @this {In} @param {number} fd @param {Streams.Options} [options] */
function Input(fd, options) {
  Readable.call(this, options);
  Object.assign(this, { fd, bytesRead: 0, [READER]: new Reader(this) });
  this.on('pause', () => process.nextTick(() => this.readableFlowing || this[READER].stop()));
}

/** @satisfies {ThisType<In>} */
const reading = {
  _read() {
    const side = this._readableState;
    if (this.fd === 0 && !terminal.hasInput()) this.push(null);
    else if (side.readingMore && side.paused && !side.readableListening) side.reading = false;
    else this[READER].start();
  },
  /** @param {Streams.Failure} error @param {Streams.Done} done */
  _destroy(error, done) {
    this[READER].stop();
    if (this.fd > 2) fs.close(this.fd, () => done(error));
    else done(error);
  },
  ref() {
    return this[READER].setReferenced(true);
  },
  unref() {
    return this[READER].setReferenced(false);
  },
};

inherit(Input, Readable, reading);

/** @this {In} @param {number} fd @param {Streams.Options} [options] @returns {In | void} */
function ReadStream(fd, options) {
  if (!(this instanceof ReadStream)) return Reflect.construct(ReadStream, [fd, options]);
  Input.call(this, requireInteger('fd', fd, 0), { highWaterMark: 0, ...options });
  Object.assign(this, { isRaw: false, isTTY: true });
}

inherit(ReadStream, Input, {
  /** @this {In} @param {boolean} isRaw */
  setRawMode(isRaw) {
    try {
      terminal.setRawMode(this.fd, !!isRaw);
      this.isRaw = !!isRaw;
    } catch (error) {
      this.emit('error', error);
    }
    return this;
  },
});

/** @this {Out} */
function Output() {
  Writable.call(this);
}

/** @satisfies {ThisType<Out>} */
const writing = {
  /** @param {Buffer} bytes @param {string} _ @param {Streams.Done} done */
  _write(bytes, _, done) {
    try {
      fs.writeSync(this.fd, bytes);
    } catch (error) {
      return done(/** @type {Error} */ (error));
    }
    done();
  },
  /** @param {Streams.Failure} error @param {Streams.Done} done */
  _destroy(error, done) {
    if (this.fd > 2) return fs.close(this.fd, () => done(error));
    // The standard streams cannot be closed.
    done(error);
    this._undestroy();
  },
  ref() {
    return this;
  },
  unref() {
    return this;
  },
};

inherit(Output, Writable, writing);

/** @this {Out} @param {number} fd @returns {Out | void} */
function WriteStream(fd) {
  if (!(this instanceof WriteStream)) return Reflect.construct(WriteStream, [fd]);
  Output.call(this);
  this.fd = requireInteger('fd', fd, 0);
  [this.columns, this.rows] = terminal.size(fd) ?? [];
}

/** @type {Record<string, number | undefined>} */
const FORCED_DEPTHS = { '': 4, 1: 4, true: 4, 2: 8, 3: 24 };

/** Bits of colour. */
function getColorDepth(env = process.env) {
  const { TERM = '', COLORTERM } = env;
  if (env.FORCE_COLOR !== undefined) return FORCED_DEPTHS[env.FORCE_COLOR] ?? 1;
  if (env.NO_COLOR || env.NODE_DISABLE_COLORS || TERM === 'dumb') return 1;
  if (env.TMUX || COLORTERM === 'truecolor' || COLORTERM === '24bit' || /truecolor|kitty/.test(TERM))
    return 24;
  if (TERM.startsWith('xterm-256') || env.TERM_PROGRAM === 'Apple_Terminal') return 8;
  return COLORTERM || /ansi|color|linux|direct|^(con|rxvt|screen|tmux|xterm|vt[12]|cygwin|putty)/i.test(TERM)
    ? 4
    : 1;
}

inherit(WriteStream, Output, {
  isTTY: true,
  getColorDepth,
  /** @param {number | NodeJS.ProcessEnv} [count] @param {NodeJS.ProcessEnv} [env] */
  hasColors(count = 16, env) {
    if (typeof count === 'object') return getColorDepth(count) >= 4;
    return requireInteger('count', count, 2) <= 2 ** getColorDepth(env);
  },
  /** @this {Out} */
  getWindowSize() {
    return [this.columns, this.rows];
  },
});

for (const name of ['clearLine', 'clearScreenDown', 'cursorTo', 'moveCursor']) {
  /** @this {Out} @param {unknown[]} args */
  WriteStream.prototype[name] = function (...args) {
    return Reflect.get(require('./readline/cursor.js'), name)(this, ...args);
  };
}

/** Makes a stream of `process.stdin`. @param {In & { isTTY?: boolean }} stream */
function adoptInput(stream) {
  const Class = stream.isTTY ? ReadStream : Input;
  Class.call(Object.setPrototypeOf(stream, Class.prototype), 0);
}

/** Makes a stream of `process.stdout` or `stderr`, which keeps its own `write`. @param {Out & { isTTY?: boolean }} stream */
function adoptOutput(stream) {
  const isTerminal = require('node:tty').isatty(stream.fd);
  Output.call(Object.setPrototypeOf(stream, (isTerminal ? WriteStream : Output).prototype));
  if (isTerminal) process.on('SIGWINCH', () => stream.emit('resize'));
}

module.exports = { ReadStream, WriteStream, adoptInput, adoptOutput };
