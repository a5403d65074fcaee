'use strict';
// `_readableState`: the queue between a source's `push` and a consumer's `read`, and when each is prompted.
//
// Consumers are never told of a chunk from inside the `_read` that pushed it, which `sync` marks.

const { outOfRange } = require('pancake:checks');
const { configure, defaultMarks, streamError, toBuffer } = require('./base.js');
const { fail } = require('./lifecycle.js');

const LARGEST_READ = 2 ** 30;

class ReadSide {
  objectMode = false;
  highWaterMark = defaultMarks.bytes;
  /** Chunks before `bufferIndex` have been taken. @type {Streams.Chunk[]} */
  buffer = [];
  bufferIndex = 0;
  length = 0;
  /** Null until a consumer chooses. @type {boolean | null} */
  flowing = null;
  ended = false;
  endEmitted = false;
  /** `_read` has been called and has not yet pushed. */
  reading = false;
  sync = true;
  needReadable = false;
  emittedReadable = false;
  readableListening = false;
  dataListening = false;
  dataEmitted = false;
  resumeScheduled = false;
  readingMore = false;
  /** @type {boolean | null} */
  paused = null;
  constructed = true;
  destroyed = false;
  closed = false;
  closeEmitted = false;
  errorEmitted = false;
  /** @type {Streams.Failure} */
  errored = null;
  emitClose = true;
  autoDestroy = true;
  /** @type {BufferEncoding} */
  defaultEncoding = 'utf8';
  /** @type {BufferEncoding | null} */
  encoding = null;
  /** @type {import('node:string_decoder').StringDecoder | null} */
  decoder = null;
  /** @type {Streams.Foreign[]} */
  pipes = [];
  /** The pipe targets that are full. @type {Set<Streams.Foreign> | null} */
  blockers = null;
  /** False once the stream is declared unreadable. @type {boolean | undefined} */
  readable = undefined;
  /** A `destroy` that waits for `_construct`. @type {Streams.Done | null} */
  lateDestroy = null;

  /** Hidden from `JSON.stringify` and `inspect`, which programs do apply to streams. */
  #stream;

  /** @param {Streams.Options | undefined} options @param {Streams.Readable} stream @param {boolean} [isHalf] */
  constructor(options, stream, isHalf) {
    this.#stream = stream;
    if (!options) return;
    configure(this, options, isHalf ? 'readable' : undefined);
    if (options.encoding) this.decodeAs(options.encoding);
  }

  get pipesCount() {
    return this.pipes.length;
  }

  /** @param {BufferEncoding} encoding */
  decodeAs(encoding) {
    const decoder = new (require('node:string_decoder').StringDecoder)(encoding);
    this.decoder = decoder;
    this.encoding = Reflect.get(decoder, 'encoding');
    if (this.length === 0) return;
    const text = this.buffer.slice(this.bufferIndex).reduce((text, chunk) => text + decoder.write(chunk), '');
    this.buffer = text === '' ? [] : [text];
    this.bufferIndex = 0;
    this.length = text.length;
  }

  /** @param {Streams.Chunk} chunk @param {BufferEncoding} [encoding] */
  append(chunk, encoding) {
    if (chunk === null) return this.#finish();
    let isDecoded = !!encoding;
    if (!this.objectMode) {
      isDecoded = typeof chunk === 'string' && (encoding || this.defaultEncoding) === this.encoding;
      if (!isDecoded && !(chunk instanceof Buffer)) chunk = this.#toBytes(chunk, encoding);
      if (chunk === null) return false;
      if (chunk.length === 0) return this.#appendNothing();
    }
    if (this.ended || this.destroyed || this.errored) {
      if (this.ended) fail(this.#stream, streamError('ERR_STREAM_PUSH_AFTER_EOF'));
      return false;
    }
    if (this.decoder !== null && !isDecoded) {
      chunk = this.decoder.write(chunk);
      if (chunk === '' && !this.objectMode) return this.#appendNothing();
    }
    this.reading = false;
    this.#deliver(chunk, false);
    return this.#hasRoom();
  }

  /** An empty push still answers the `_read`. */
  #appendNothing() {
    this.reading = false;
    this.planRefill();
    return this.#hasRoom();
  }

  /** @param {Streams.Chunk} chunk @param {BufferEncoding} [encoding] */
  prepend(chunk, encoding) {
    if (chunk === null) return this.#finish();
    if (!this.objectMode) {
      if (typeof chunk === 'string' && this.encoding) {
        encoding ||= this.defaultEncoding;
        if (encoding !== this.encoding) chunk = Buffer.from(chunk, encoding).toString(this.encoding);
      } else if (!(chunk instanceof Buffer)) chunk = this.#toBytes(chunk, encoding);
      if (chunk === null) return false;
      if (chunk.length === 0) return this.#hasRoom();
    }
    if (this.endEmitted) fail(this.#stream, streamError('ERR_STREAM_UNSHIFT_AFTER_END_EVENT'));
    else if (this.destroyed || this.errored) return false;
    else this.#deliver(chunk, true);
    return this.#hasRoom();
  }

  /** Null if the chunk was refused. @param {unknown} chunk @param {BufferEncoding} [encoding] */
  #toBytes(chunk = '', encoding) {
    if (typeof chunk === 'string') return Buffer.from(chunk, encoding || this.defaultEncoding);
    const bytes = toBuffer(chunk);
    if (!(bytes instanceof Error)) return bytes;
    fail(this.#stream, bytes);
    return null;
  }

  #hasRoom() {
    return !this.ended && (this.length < this.highWaterMark || this.length === 0);
  }

  /** @param {Streams.Chunk} chunk @param {boolean} atFront */
  #deliver(chunk, atFront) {
    if (this.flowing && this.dataListening && !this.sync && this.length === 0) {
      this.blockers?.clear();
      this.dataEmitted = true;
      this.#stream.emit('data', chunk);
    } else {
      this.length += this.objectMode ? 1 : chunk.length;
      if (!atFront) this.buffer.push(chunk);
      else if (this.bufferIndex > 0) this.buffer[--this.bufferIndex] = chunk;
      else this.buffer.unshift(chunk);
      if (this.needReadable) this.planReadable();
    }
    if (!this.readingMore) this.planRefill();
  }

  #finish() {
    this.reading = false;
    if (this.ended) return false;
    const rest = this.decoder?.end();
    if (rest) {
      this.buffer.push(rest);
      this.length += this.objectMode ? 1 : rest.length;
    }
    this.ended = true;
    if (this.sync) this.planReadable();
    else {
      this.needReadable = false;
      this.emittedReadable = true;
      ReadSide.#announceReadable(this);
    }
    return false;
  }

  planReadable() {
    this.needReadable = false;
    if (this.emittedReadable) return;
    this.emittedReadable = true;
    process.nextTick(ReadSide.#announceReadable, this);
  }

  /** @param {ReadSide} side */
  static #announceReadable(side) {
    if (!side.destroyed && !side.errored && (side.length > 0 || side.ended)) {
      side.#stream.emit('readable');
      side.emittedReadable = false;
    }
    if (!side.flowing && !side.ended && side.length <= side.highWaterMark) side.needReadable = true;
    side.#pour();
  }

  planRefill() {
    if (this.readingMore || this.reading || !this.constructed) return;
    this.readingMore = true;
    process.nextTick(ReadSide.#refill, this);
  }

  /** Reads ahead to the high water mark, while the source answers at once. @param {ReadSide} side */
  static #refill(side) {
    let before = -1;
    while (!side.ended && !side.reading && side.length !== before) {
      before = side.length;
      if (before >= side.highWaterMark && !(side.flowing && before === 0)) break;
      side.#stream.read(0);
    }
    side.readingMore = false;
  }

  #pour() {
    while (this.flowing && this.#stream.read() !== null);
  }

  planResume() {
    if (this.resumeScheduled) return;
    this.resumeScheduled = true;
    process.nextTick(ReadSide.#resume, this);
  }

  /** @param {ReadSide} side */
  static #resume(side) {
    const stream = side.#stream;
    if (!side.reading) stream.read(0);
    side.resumeScheduled = false;
    stream.emit('resume');
    side.#pour();
    if (side.flowing && !side.reading) stream.read(0);
  }

  /** How much a read can have now. NaN asks for whatever there is. @param {number} wanted */
  #available(wanted) {
    if (wanted <= 0 || this.length === 0) return 0;
    if (this.objectMode) return 1;
    if (wanted <= this.length) return wanted;
    if (wanted > 0) return this.ended ? this.length : 0;
    return this.flowing ? this.buffer[this.bufferIndex].length : this.length;
  }

  /** @param {number} wanted @returns {Streams.Chunk} */
  read(wanted) {
    if (wanted > this.highWaterMark) {
      if (wanted > LARGEST_READ) throw outOfRange('size', '<= 1GiB', wanted);
      this.highWaterMark = 2 ** (32 - Math.clz32(wanted - 1));
    }
    if (wanted !== 0) this.emittedReadable = false;
    else if (this.needReadable && (this.ended || (this.length > 0 && this.length >= this.highWaterMark))) {
      if (this.length === 0) this.#planEnd();
      else this.planReadable();
      return null;
    }
    let size = this.length === 0 ? 0 : this.#available(wanted);
    if (size === 0 && this.ended) {
      if (this.length === 0) this.#planEnd();
      return null;
    }
    const isLow = this.needReadable || this.length === 0 || this.length - size < this.highWaterMark;
    if (isLow && !this.ended && !this.reading && !this.destroyed && !this.errored && this.constructed) {
      this.#askSource();
      // One object is all that a read takes, however many the source has added.
      const mayDiffer = size === 0 || !this.objectMode || this.length === 0;
      if (!this.reading && mayDiffer) size = this.#available(wanted);
    }
    const chunk = size > 0 ? this.#take(size) : null;
    if (chunk !== null) this.blockers?.clear();
    else if (this.length <= this.highWaterMark) this.needReadable = true;
    if (this.length === 0) {
      if (!this.ended) this.needReadable = true;
      else if (wanted !== size) this.#planEnd();
    }
    if (chunk !== null && !this.errorEmitted && !this.closeEmitted) {
      this.dataEmitted = true;
      this.#stream.emit('data', chunk);
    }
    return chunk;
  }

  #askSource() {
    this.reading = this.sync = true;
    if (this.length === 0) this.needReadable = true;
    try {
      this.#stream._read(this.highWaterMark);
    } catch (error) {
      fail(this.#stream, error);
    }
    this.sync = false;
  }

  /** @param {number} size */
  #take(size) {
    const { buffer } = this;
    let chunk = buffer[this.bufferIndex];
    if (this.objectMode || chunk.length === size) buffer[this.bufferIndex++] = null;
    else chunk = this.#gather(size);
    this.length -= size;
    if (this.bufferIndex === buffer.length) buffer.length = this.bufferIndex = 0;
    else if (this.bufferIndex > 1024 && this.bufferIndex * 2 > buffer.length) {
      this.buffer = buffer.slice(this.bufferIndex);
      this.bufferIndex = 0;
    }
    return chunk;
  }

  /** Takes an amount that is not exactly the first chunk. @param {number} size */
  #gather(size) {
    const parts = [];
    for (let lacking = size; lacking > 0;) {
      const next = this.buffer[this.bufferIndex];
      if (next.length <= lacking) {
        parts.push(next);
        this.buffer[this.bufferIndex++] = null;
      } else {
        parts.push(next.slice(0, lacking));
        this.buffer[this.bufferIndex] = next.slice(lacking);
      }
      lacking -= next.length;
    }
    if (parts.length === 1) return parts[0];
    return this.decoder ? parts.join('') : Buffer.concat(parts, size);
  }

  #planEnd() {
    if (!this.endEmitted) process.nextTick(ReadSide.#announceEnd, this);
  }

  /** @param {ReadSide} side */
  static #announceEnd(side) {
    // An `unshift` may have come in between.
    if (side.errored || side.closeEmitted || side.endEmitted || side.length > 0) return;
    const stream = /** @type {Streams.Duplex} */ (side.#stream);
    side.endEmitted = true;
    stream.emit('end');
    const output = stream._writableState;
    if (stream.allowHalfOpen === false && stream.writable) process.nextTick(endOutput, stream);
    else if (!side.autoDestroy) return;
    else if (!output || (output.autoDestroy && (output.finished || output.writable === false)))
      stream.destroy();
  }
}

/** @param {Streams.Duplex} stream */
function endOutput(stream) {
  if (stream.writable && !stream.writableEnded && !stream.destroyed) stream.end();
}

module.exports = ReadSide;
