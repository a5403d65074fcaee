'use strict';
// Files as streams. Every call goes through the members of `fs`, which packages replace.

const fs = require('node:fs');
const { invalidType, outOfRange, requireInteger } = require('pancake:checks');
const { inherit } = require('../classes.js');
const { streamError } = require('../stream/base.js');
const { fail } = require('../stream/lifecycle.js');
const Readable = require('../stream/readable.js');
const Writable = require('../stream/writable.js');

/** @typedef {import('node:fs/promises').FileHandle} FileHandle */
/** @typedef {Record<string, Function>} Operations */
/**
 * @typedef {Streams.Options & { fd?: number | FileHandle | null, flags?: string, mode?: number, start?: number,
 *   end?: number, autoClose?: boolean, flush?: boolean, fs?: Operations }} Options
 */
/**
 * @typedef {Streams.Duplex & { fd: number | null, path?: fs.PathLike, flags?: string, mode?: number, start?: number,
 *   pos?: number, flush?: boolean, bytesRead: number, bytesWritten: number, open?: () => void, [FILE]: File }} Self
 */
/** `afterWork` is set while a read or a write is in flight. @typedef {{ operations: Operations, afterWork: (() => void) | null }} File */

const FILE = Symbol('file');

function ignore() {}

/** @param {Options | BufferEncoding | undefined} given @returns {Options} */
function optionsFrom(given) {
  if (typeof given === 'string') return { encoding: given };
  if (typeof given !== 'object' && given !== undefined && typeof given !== 'function') {
    throw invalidType('options', 'one of type string or object', given);
  }
  const options = {};
  // Inherited options count, because graceful-fs passes such objects.
  for (const name in given) Reflect.set(options, name, Reflect.get(given, name));
  return { ...options, autoDestroy: given?.autoClose ?? true };
}

/** @param {Self} stream @param {fs.PathLike} path @param {Options} options @param {string} flags */
function attach(stream, path, options, flags) {
  const { fd, start } = options;
  let operations = options.fs ?? /** @type {Operations} */ (/** @type {unknown} */ (fs));
  if (fd === undefined || fd === null) {
    if (path instanceof URL) path = require('node:url').fileURLToPath(path);
    if (typeof path !== 'string' && !ArrayBuffer.isView(path)) {
      throw invalidType('path', 'of type string or an instance of Buffer or URL', path);
    }
    Object.assign(stream, { fd: null, path, flags: options.flags ?? flags, mode: options.mode ?? 0o666 });
  } else if (typeof fd === 'number') stream.fd = requireInteger('fd', fd, 0, 2 ** 31 - 1);
  else if (typeof fd.fd === 'number') {
    stream.fd = fd.fd;
    // The handle may be closed meanwhile, and its number given to another file.
    /** @param {string} name */
    const onHandle =
      (name) =>
      (/** @type {unknown[]} */ ...args) =>
        Reflect.get(fs, name)(fd, ...args.slice(1));
    operations = Object.fromEntries(
      ['read', 'write', 'writev', 'fsync'].map((name) => [name, onHandle(name)]),
    );
    operations.close = (/** @type {number} */ _, /** @type {Streams.Done} */ done) =>
      fd.close().then(() => done(), done);
    Reflect.get(fd, 'once').call(fd, 'close', () => stream.destroy());
  } else throw invalidType('options.fd', 'of type number or an instance of FileHandle', fd);
  stream[FILE] = { operations, afterWork: null };
  stream.pos = stream.start = start === undefined ? start : requireInteger('start', start, 0);
}

/** Marks a call as in flight. Closing the file waits for it. @param {Self} stream @param {(error: Streams.Failure, count: number) => void} done */
function work(stream, done) {
  const file = stream[FILE];
  file.afterWork = ignore;
  return (/** @type {Streams.Failure} */ error, /** @type {number} */ count) => {
    const { afterWork } = file;
    file.afterWork = null;
    done(error, count);
    afterWork?.();
  };
}

/** @satisfies {ThisType<Self>} */
const shared = {
  /** @param {Streams.Done} done */
  _construct(done) {
    if (typeof this.fd === 'number') return done();
    if (this.open !== shared.open) {
      // A replaced `open` reports by events, or by destroying the stream.
      const { destroy, emit } = this;
      /** @type {Streams.Done} */
      const settle = (error) => {
        Object.assign(this, { destroy, emit });
        done(error);
      };
      this.destroy = (/** @type {Error | undefined} */ error) => (
        error && settle(error),
        destroy.call(this, error)
      );
      this.emit = (/** @type {string} */ event, /** @type {Streams.Chunk[]} */ ...args) => {
        if (event === 'error') return (settle(args[0]), true);
        if (event === 'open') settle();
        return emit.call(this, event, ...args);
      };
      return this.open?.();
    }
    this[FILE].operations.open(
      this.path,
      this.flags,
      this.mode,
      (/** @type {Streams.Failure} */ error, /** @type {number} */ fd) => {
        if (error) return done(error);
        this.fd = fd;
        done();
        this.emit('open', fd);
        this.emit('ready');
      },
    );
  },
  open: ignore,
  /** @param {Streams.Failure} error @param {Streams.Done} done */
  _destroy(error, done) {
    const file = this[FILE];
    /** @type {Streams.Done} */
    const close = (failure) => {
      file.operations.close(this.fd, (/** @type {Streams.Failure} */ late) => done(late ?? failure ?? error));
      this.fd = null;
    };
    const release = () => (this.flush ? file.operations.fsync(this.fd, close) : close());
    if (this.fd === null) done(error);
    else if (file.afterWork) file.afterWork = release;
    else release();
  },
  /** @returns {boolean} */
  get pending() {
    return this.fd === null;
  },
  /** @returns {boolean} */
  get autoClose() {
    return (this._readableState ?? this._writableState).autoDestroy;
  },
  set autoClose(value) {
    (this._readableState ?? this._writableState).autoDestroy = value;
  },
};

/** @this {Self} @param {fs.PathLike} path @param {Options | BufferEncoding} [given] @returns {Self | void} */
function ReadStream(path, given) {
  if (!(this instanceof ReadStream)) return Reflect.construct(ReadStream, [path, given]);
  const options = optionsFrom(given);
  attach(this, path, options, 'r');
  const { start = 0, end = Infinity } = options;
  if (end !== Infinity && requireInteger('end', end, 0) < start)
    throw outOfRange('start', `<= "end" (here: ${end})`, start);
  Object.assign(this, { end, bytesRead: 0 });
  Readable.call(this, { ...options, highWaterMark: options.highWaterMark ?? 65536 });
}

inherit(ReadStream, Readable, shared);
inherit(
  ReadStream,
  Readable,
  /** @satisfies {ThisType<Self>} */ ({
    /** @param {number} wanted */
    _read(wanted) {
      const size = Math.min(wanted, Number(this.end) - (this.pos ?? this.bytesRead) + 1);
      if (size <= 0) return void this.push(null);
      const buffer = Buffer.allocUnsafe(size);
      const done = work(this, (error, count) => {
        if (this.destroyed) return;
        if (error) return fail(this, error);
        if (this.pos !== undefined) this.pos += count;
        this.bytesRead += count;
        // A short chunk is copied, so that it does not keep the whole buffer alive.
        this.push(count === size ? buffer : count > 0 ? Buffer.from(buffer.subarray(0, count)) : null);
      });
      this[FILE].operations.read(this.fd, buffer, 0, size, this.pos, done);
    },
    /** @param {Streams.Done} [callback] */
    close(callback) {
      if (typeof callback === 'function') require('../stream/finished.js').finished(this, callback);
      this.destroy();
    },
  }),
);

/** @this {Self} @param {fs.PathLike} path @param {Options | BufferEncoding} [given] @returns {Self | void} */
function WriteStream(path, given) {
  if (!(this instanceof WriteStream)) return Reflect.construct(WriteStream, [path, given]);
  const options = optionsFrom(given);
  attach(this, path, options, 'w');
  Object.assign(this, { flush: !!options.flush, bytesWritten: 0 });
  Writable.call(this, { ...options, decodeStrings: true });
  if (options.encoding) this.setDefaultEncoding(options.encoding);
}

/** @param {Self} stream @param {Buffer} bytes @param {Streams.Done} callback */
function writeAll(stream, bytes, callback) {
  const done = work(stream, (error, count) => {
    if (error || stream.destroyed) return callback(error ?? streamError('ERR_STREAM_DESTROYED', 'write'));
    if (stream.pos !== undefined) stream.pos += count;
    stream.bytesWritten += count;
    if (count < bytes.length) writeAll(stream, bytes.subarray(count), callback);
    else callback();
  });
  stream[FILE].operations.write(stream.fd, bytes, 0, bytes.length, stream.pos, done);
}

/** @satisfies {ThisType<Self>} */
const writing = {
  /** @param {Buffer} bytes @param {string} _ @param {Streams.Done} done */
  _write(bytes, _, done) {
    writeAll(this, bytes, done);
  },
  /** @param {{ chunk: Buffer }[]} queue @param {Streams.Done} done */
  _writev(queue, done) {
    writeAll(this, Buffer.concat(queue.map(({ chunk }) => chunk)), done);
  },
  /** @param {Streams.Done} [callback] */
  close(callback) {
    if (callback && this.closed) return process.nextTick(callback);
    if (callback) this.on('close', callback);
    if (!this._writableState.autoDestroy) this.on('finish', () => this.destroy());
    this.end();
  },
  destroySoon: Writable.prototype.end,
};

inherit(WriteStream, Writable, shared);
inherit(WriteStream, Writable, writing);

module.exports = {
  ReadStream,
  WriteStream,
  /** @param {unknown[]} args */
  createReadStream: (...args) => Reflect.construct(fs.ReadStream, args),
  /** @param {unknown[]} args */
  createWriteStream: (...args) => Reflect.construct(fs.WriteStream, args),
};
