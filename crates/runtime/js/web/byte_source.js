'use strict';
// The state of a byte stream, whose readers may bring their own buffers:
// <https://streams.spec.whatwg.org/#rbs-controller-class>
//
// Every buffer that crosses between the source and a reader is transferred, so only one can touch it.

const { codedRangeError, invalidType, invalidValue } = require('pancake:checks');
const { illegalConstructor } = require('../errors.js');
const { CORE, defineInterface, invalidState } = require('./interface.js');
const { Queue } = require('./queuing.js');
const { Source } = require('./source.js');

/**
 * A buffer that waits to be filled. It is orphaned if its reader has let go.
 * @typedef {object} Target
 * @property {Uint8Array} bytes
 * @property {[offset: number, length: number]} span Of `bytes`, which forgets it if the source transfers them.
 * @property {number} filled
 * @property {number} least How many bytes make the read complete.
 * @property {number} unit The size of an element.
 * @property {new (buffer: ArrayBufferLike, offset: number, length: number) => ArrayBufferView} View
 * @property {boolean} isOrphaned
 */

/** The same bytes, which the view then no longer has. @param {ArrayBufferView} view */
function takeOver({ buffer, byteOffset, byteLength }) {
  return new Uint8Array(/** @type {ArrayBuffer} */ (buffer).transferToFixedLength(), byteOffset, byteLength);
}

/** @param {Target} target */
const filledPart = ({ View, bytes, filled, unit }) => new View(bytes.buffer, bytes.byteOffset, filled / unit);

/** @param {string} name @param {unknown} view */
function requireView(name, view) {
  if (ArrayBuffer.isView(view)) return view;
  throw invalidType(name, 'an instance of Buffer, TypedArray, or DataView', view);
}

class ByteSource extends Source {
  /** @type {Web.Queue<Target>} */
  targets = new Queue();
  /** How much of the first chunk has been read. */
  #taken = 0;
  /** @type {{ [CORE]: { source: ByteSource | null, view: Uint8Array | null } } | null} */
  #request = null;
  #chunkSize;

  /** @param {Web.Measure} measure @param {number} [chunkSize] That of the buffers it brings for a plain reader. */
  constructor(measure, chunkSize) {
    super(measure, ReadableByteStreamController);
    this.#chunkSize = chunkSize;
  }

  get queuedSize() {
    return this.chunks.size - this.#taken;
  }

  get request() {
    if (this.#request || this.targets.length === 0) return this.#request;
    const { bytes, filled } = this.targets.peek();
    const value = { source: this, view: bytes.subarray(filled) };
    return (this.#request = Object.create(ReadableStreamBYOBRequest.prototype, { [CORE]: { value } }));
  }

  #withdrawRequest() {
    if (this.#request) Object.assign(this.#request[CORE], { source: null, view: null });
    this.#request = null;
  }

  takeChunk() {
    const [chunk, taken] = [this.chunks.shift(), this.#taken];
    this.#taken = 0;
    return taken === 0 ? chunk : chunk.subarray(taken);
  }

  /** @param {Web.Read} read */
  wait(read) {
    if (this.#chunkSize) {
      const bytes = new Uint8Array(this.#chunkSize);
      this.targets.push({
        bytes,
        span: [0, bytes.length],
        filled: 0,
        least: 1,
        unit: 1,
        View: Uint8Array,
        isOrphaned: false,
      });
    }
    super.wait(read);
  }

  /** @param {ArrayBufferView} view @param {number} least In elements. @param {Web.Read} read */
  readInto(view, least, read) {
    this.isDisturbed = true;
    if (this.state === 'errored') return read.error(this.error);
    const View = Reflect.get(globalThis, Reflect.get(view, Symbol.toStringTag));
    const unit = View.BYTES_PER_ELEMENT ?? 1;
    const bytes = takeOver(view);
    /** @type {Target} */
    const target = {
      bytes,
      span: [bytes.byteOffset, bytes.length],
      filled: 0,
      least: least * unit,
      unit,
      View,
      isOrphaned: false,
    };
    if (this.targets.length === 0) {
      if (this.state === 'closed') return read.close(filledPart(target));
      if (this.#fill(target)) {
        this.afterTaking();
        return read.chunk(filledPart(target));
      }
      if (this.isClosing) {
        this.fail(invalidState('Partial read'));
        return read.error(this.error);
      }
    }
    this.targets.push(target);
    this.reads.push(read);
    if (this.targets.length === 1) this.pullIfNeeded();
  }

  /** Moves queued bytes in, and tells whether the read is complete. @param {Target} target */
  #fill(target) {
    const reachable = Math.min(target.filled + this.queuedSize, target.bytes.length);
    const whole = reachable - (reachable % target.unit);
    const end = whole >= target.least ? whole : reachable;
    while (target.filled < end) {
      const chunk = this.chunks.peek();
      const piece = chunk.subarray(this.#taken, this.#taken + end - target.filled);
      target.bytes.set(piece, target.filled);
      target.filled += piece.length;
      if ((this.#taken += piece.length) < chunk.length) break;
      this.chunks.shift();
      this.#taken = 0;
    }
    return whole >= target.least;
  }

  /** Completes the reads that queued bytes allow, after these. @param {Target[]} complete */
  #serve(complete) {
    while (this.targets.length > 0 && this.chunks.length > 0 && this.#fill(this.targets.peek())) {
      complete.push(this.targets.shift());
    }
    for (const target of complete) if (this.reads.length > 0) this.reads.shift().chunk(filledPart(target));
    this.pullIfNeeded();
  }

  /** @param {Uint8Array} bytes */
  #keep(bytes) {
    if (bytes.length > 0) this.chunks.push(bytes, bytes.length);
  }

  /** @param {ArrayBufferView} chunk */
  enqueue(chunk) {
    if (!this.isOpen) return;
    const bytes = takeOver(chunk);
    if (this.targets.length > 0) {
      const first = this.targets.peek();
      first.bytes = takeOver(first.bytes);
      this.#withdrawRequest();
      if (first.isOrphaned) this.#keep(this.targets.shift().bytes.slice(0, first.filled));
    }
    this.#keep(bytes);
    while (!this.lock?.bringsBuffers && this.reads.length > 0 && this.chunks.length > 0) {
      if (this.targets.length > 0) this.targets.shift();
      this.reads.shift().chunk(this.takeChunk());
    }
    this.#serve([]);
  }

  /** @param {number} count @param {ArrayBufferView} [replacement] A view of the first target's memory. */
  respond(count, replacement) {
    const target = this.targets.peek();
    const [byteOffset, length] = target.span;
    if (this.state === 'closed' ? count !== 0 : !(count > 0))
      throw invalidValue('bytesWritten', 'is invalid', count);
    if (target.filled + count > length) {
      throw codedRangeError(
        'ERR_INVALID_ARG_VALUE',
        `The argument 'bytesWritten' is invalid. Received ${count}`,
      );
    }
    target.bytes = new Uint8Array(takeOver(replacement ?? target.bytes).buffer, byteOffset, length);
    target.filled += count;
    this.#withdrawRequest();
    if (this.state === 'closed') {
      const waiting = this.targets.takeAll().filter(({ isOrphaned }) => !isOrphaned);
      this.reads.takeAll().forEach((read, index) => read.close(filledPart(waiting[index])));
    } else if (target.isOrphaned) {
      this.#keep(this.targets.shift().bytes.slice(0, target.filled));
      this.#serve([]);
    } else if (target.filled >= target.least) {
      const whole = target.filled - (target.filled % target.unit);
      this.#keep(target.bytes.slice(whole, target.filled));
      target.filled = whole;
      this.#serve([this.targets.shift()]);
    } else {
      this.pullIfNeeded();
    }
  }

  close() {
    const first = this.isOpen && this.chunks.length === 0 && this.targets.length > 0 && this.targets.peek();
    if (!first || first.filled % first.unit === 0) return super.close();
    this.fail(invalidState('Partial read'));
    throw this.error;
  }

  end() {
    this.close();
    if (this.state === 'closed' && this.targets.length > 0) this.respond(0);
  }

  discard() {
    super.discard();
    this.#withdrawRequest();
    this.targets = new Queue();
    this.#taken = 0;
  }

  unlock() {
    // The source may be writing to the first.
    const [first] = this.targets.takeAll();
    if (first) this.targets.push({ ...first, isOrphaned: true });
    super.unlock();
  }
}

class ReadableStreamBYOBRequest {
  /** @type {{ source: ByteSource | null, view: Uint8Array | null }} */
  [CORE];

  constructor() {
    throw illegalConstructor();
  }

  get view() {
    return this[CORE].view;
  }

  /** @param {number} bytesWritten */
  respond(bytesWritten) {
    sourceOf(this).respond(Math.trunc(bytesWritten));
  }

  /** @param {ArrayBufferView} view */
  respondWithNewView(view) {
    const source = sourceOf(this);
    const { span, filled } = source.targets.peek();
    if (requireView('view', view).byteOffset !== span[0] + filled) {
      throw codedRangeError('ERR_INVALID_ARG_VALUE', "The argument 'view' is invalid");
    }
    source.respond(view.byteLength, view);
  }
}

/** @param {ReadableStreamBYOBRequest} request */
function sourceOf({ [CORE]: { source } }) {
  if (!source) throw invalidState('This BYOB request has been invalidated');
  return source;
}

class ReadableByteStreamController {
  /** @type {ByteSource} */
  [CORE];

  constructor() {
    throw illegalConstructor();
  }

  get byobRequest() {
    return this[CORE].request;
  }

  get desiredSize() {
    return this[CORE].desiredSize;
  }

  close() {
    requireOpen(this[CORE]).close();
  }

  /** @param {ArrayBufferView} chunk */
  enqueue(chunk) {
    if (requireView('buffer', chunk).byteLength === 0)
      throw invalidState('chunk ArrayBuffer is zero-length or detached');
    requireOpen(this[CORE]).enqueue(chunk);
  }

  /** @param {unknown} [error] */
  error(error) {
    this[CORE].fail(error);
  }
}

/** @param {ByteSource} source */
function requireOpen(source) {
  if (source.isOpen) return source;
  throw invalidState(`${source.state === 'readable' ? 'Controller' : 'ReadableStream'} is already closed`);
}

defineInterface(ReadableStreamBYOBRequest, ({ view }) => ({ view }));
defineInterface(ReadableByteStreamController, () => ({}));

module.exports = { ByteSource, ReadableByteStreamController, ReadableStreamBYOBRequest, requireView };
