'use strict';
// What a request and a response to be sent share: headers, and a body framed for the socket.

const { Buffer } = require('node:buffer');
const { codedError, invalidType, requireString } = require('pancake:checks');
const { headerKey, headerLines } = require('pancake:http');
const { callable, withoutConstructor } = require('../classes.js');
const { Stream, nullChunk, streamError } = require('../stream/base.js');

/** @typedef {Network.Socket} Socket */
/** @import { Headers, Value } from 'pancake:http' */
/** @typedef {(error?: Error | null) => void} Callback */
/** @typedef {Network.Write} Write */

const { nextTick } = process;
const { byteLength } = Buffer;

// The bits of `_framing`, which src/http/encoder.rs explains.
const SENDS_DATE = 1;
const KEEPS_ALIVE = 2;
const MAY_CHUNK = 4;
const HAS_BODY = 8;
const HAS_PAIRS = 16;
const IS_CHUNKED = 256;
const EXPECTS = 512;
/** @type {Record<string, number | undefined>} */
const REMOVED = { connection: 32, 'content-length': 64, 'transfer-encoding': 128 };

/** Shared by all that have queued nothing. @type {Write[]} */
const NO_WRITES = [];

/** @param {string} verb */
const headersSent = (verb) =>
  codedError('ERR_HTTP_HEADERS_SENT', `Cannot ${verb} headers after they are sent to the client`);

/** @param {unknown} chunk */
function requireChunk(chunk) {
  if (chunk === null) throw nullChunk();
  if (chunk instanceof Uint8Array) return;
  throw invalidType('chunk', 'of type string or an instance of Buffer or Uint8Array', chunk);
}

/** @param {OutgoingMessage} message @param {Error | null} [error] */
function flushed(message, error) {
  message._isFlushed = !error;
  message._onFlushed(error);
}

/** Those of small chunks are kept. @type {string[]} */
const sizeLines = [];

/** @param {number} size */
const sizeLine = (size) =>
  size < 1024 ? (sizeLines[size] ??= `${size.toString(16)}\r\n`) : `${size.toString(16)}\r\n`;

/** @param {Socket} socket */
const uncork = (socket) => socket.uncork();

class OutgoingMessage extends withoutConstructor(
  /** @type {new () => Network.OutgoingBase} */ (/** @type {unknown} */ (Stream)),
) {
  constructor() {
    super();
    /** @type {Socket | null} */
    this.socket = null;
    this.finished = false;
    this.destroyed = false;
    /** The head, once it is fixed. @type {string | null} */
    this._header = null;
    this._headerSent = false;
    /** By name in lower case. @type {Record<string, [name: string, value: Value]> | null} */
    this._fields = null;
    this._framing = KEEPS_ALIVE | MAY_CHUNK | HAS_BODY;
    /** @type {number | null} */
    this._contentLength = null;
    this._isFlushed = false;
    this._closed = false;
  }

  /** @param {string} name @param {Value} value */
  setHeader(name, value) {
    if (this._header) throw headersSent('set');
    (this._fields ??= Object.create(null))[headerKey(name, value)] = [name, value];
    return this;
  }

  /** @param {Map<string, Value>} headers Or a `Headers`. */
  setHeaders(headers) {
    if (this._header) throw headersSent('set');
    if (typeof headers?.keys !== 'function' || typeof headers.get !== 'function') {
      throw invalidType('headers', 'an instance of Headers or Map', headers);
    }
    const cookies = [];
    for (const [name, value] of headers) {
      if (name === 'set-cookie') cookies.push(value);
      else this.setHeader(name, value);
    }
    return cookies.length > 0 ? this.setHeader('set-cookie', /** @type {string[]} */ (cookies.flat())) : this;
  }

  /** @param {string} name @param {Value} value */
  appendHeader(name, value) {
    if (this._header) throw headersSent('append');
    const key = headerKey(name, value);
    const field = this._fields?.[key];
    if (field === undefined) return this.setHeader(name, value);
    field[1] = /** @type {string[]} */ ([field[1], value].flat());
    return this;
  }

  /** @param {string} name */
  getHeader(name) {
    const key = requireString('name', name).toLowerCase();
    return this._fields?.[key]?.[1];
  }

  /** @param {string} name */
  hasHeader(name) {
    const key = requireString('name', name).toLowerCase();
    return this._fields?.[key] !== undefined;
  }

  getHeaderNames() {
    return Object.keys(this._fields ?? {});
  }

  getRawHeaderNames() {
    return Object.values(this._fields ?? {}).map((field) => field[0]);
  }

  getHeaders() {
    const headers = Object.create(null);
    for (const key in this._fields) headers[key] = this._fields[key][1];
    return headers;
  }

  /** @param {string} name */
  removeHeader(name) {
    const key = requireString('name', name).toLowerCase();
    if (this._header) throw headersSent('remove');
    if (key === 'date') this._framing &= ~SENDS_DATE;
    else this._framing |= REMOVED[key] ?? 0;
    delete this._fields?.[key];
  }

  /** @param {Headers} headers */
  addTrailers(headers) {
    this._trailer = headerLines(headers);
  }

  /** The headers that were set, for the encoder. */
  _pairs() {
    for (const name of this._uniqueHeaders ?? []) {
      const field = this._fields?.[name.toLowerCase()];
      if (Array.isArray(field?.[1])) field[1] = field[1].join('; ');
    }
    return this._fields;
  }

  _implicitHeader() {
    throw streamError('ERR_METHOD_NOT_IMPLEMENTED', '_implicitHeader()');
  }

  /** The head, if it is still to be sent. The caller sends it. */
  _takeHead() {
    if (this._headerSent) return '';
    this._headerSent = true;
    return this._header ?? '';
  }

  flushHeaders() {
    if (!this._header) this._implicitHeader();
    if (!this._headerSent) this._writeRaw(this._takeHead(), 'latin1');
  }

  /** Writes to the socket, or waits for one. @param {Write['data']} data @param {string} [encoding] @param {Callback} [callback] */
  _writeRaw(data, encoding, callback) {
    const socket = this.socket;
    if (socket?._httpMessage === this) return socket.writable && socket.write(data, encoding, callback);
    if (this.outputData === NO_WRITES) this.outputData = [];
    this.outputData.push({ data, encoding, callback });
    return (this.outputSize += data.length) < this.writableHighWaterMark;
  }

  /** Sends what has waited for the socket. */
  _flush() {
    const { outputData: writes, socket } = this;
    if (writes === NO_WRITES || socket === null) return;
    this.outputData = NO_WRITES;
    this.outputSize = 0;
    if (writes.length > 1) socket.cork?.();
    for (const { data, encoding, callback } of writes) this._writeRaw(data, encoding, callback);
    if (writes.length > 1) socket.uncork?.();
    if (this._needsDrain && !socket.writableNeedDrain) this._onDrain();
  }

  _onDrain() {
    if (!this._needsDrain || this.finished) return;
    this._needsDrain = false;
    this.emit('drain');
  }

  /** @param {Error} error @param {Callback | undefined} callback */
  _refuseWrite(error, callback) {
    const isHeard = !this.destroyed;
    nextTick(() => {
      callback?.(error);
      if (isHeard && !this._closed) this.emit('error', error);
    });
    return false;
  }

  /** Whether the chunk is to be sent. @param {Write['data']} chunk @param {any} encoding @param {boolean} isLast */
  _admit(chunk, encoding, isLast) {
    if (!(this._framing & HAS_BODY)) {
      if (!this._rejectsBody || chunk.length === 0) return false;
      throw codedError(
        'ERR_HTTP_BODY_NOT_ALLOWED',
        'Adding content for this request method or response status is not allowed.',
      );
    }
    const stated = this.strictContentLength && /\ncontent-length: *(\d+)/i.exec(this._header ?? '');
    if (stated) {
      const total = this._bodyBytes + byteLength(chunk, encoding);
      if (total > +stated[1] || (isLast && total < +stated[1])) {
        const message = `Response body's content-length of ${total} byte(s) does not match the content-length of ${stated[1]} byte(s) set in header`;
        throw codedError('ERR_HTTP_CONTENT_LENGTH_MISMATCH', message);
      }
      this._bodyBytes = total;
    }
    return true;
  }

  /** @param {any} chunk @param {any} [encoding] @param {Callback} [callback] */
  write(chunk, encoding, callback) {
    if (typeof encoding === 'function') [callback, encoding] = [encoding, undefined];
    if (typeof chunk !== 'string') requireChunk(chunk);
    if (this.finished) return this._refuseWrite(streamError('ERR_STREAM_WRITE_AFTER_END'), callback);
    if (this.destroyed) {
      return this._refuseWrite(streamError('ERR_STREAM_DESTROYED', 'write'), callback);
    }
    if (!this._header) this._implicitHeader();
    if (!this._admit(chunk, encoding, false)) {
      if (callback) nextTick(callback);
      return true;
    }
    const socket = this.socket;
    if (socket?.writableCorked === 0) {
      // The writes of one tick leave in one system call.
      socket.cork();
      nextTick(uncork, socket);
    }
    const size = this._framing & IS_CHUNKED ? byteLength(chunk, encoding) : 0;
    const before = size > 0 ? this._takeHead() + sizeLine(size) : this._takeHead();
    if (before !== '') this._writeRaw(before, 'latin1');
    if (size > 0) this._writeRaw(chunk, encoding);
    const hasRoom =
      size > 0 ? this._writeRaw('\r\n', 'latin1', callback) : this._writeRaw(chunk, encoding, callback);
    if (!hasRoom) this._needsDrain = true;
    return hasRoom;
  }

  /** @param {any} [chunk] @param {any} [encoding] @param {Callback} [callback] */
  end(chunk, encoding, callback) {
    if (typeof chunk === 'function') [callback, chunk, encoding] = [chunk, '', undefined];
    else if (typeof encoding === 'function') [callback, encoding] = [encoding, undefined];
    if (!chunk) chunk = '';
    else if (typeof chunk !== 'string') requireChunk(chunk);
    if (this.finished) return this._endAgain(chunk, callback);
    if (!this._header) {
      this._contentLength = byteLength(chunk, encoding);
      this._implicitHeader();
    }
    if (!this._admit(chunk, encoding, true)) chunk = '';
    const head = this._takeHead();
    let before = '';
    let after = '';
    if ((this._framing & (IS_CHUNKED | HAS_BODY)) === (IS_CHUNKED | HAS_BODY)) {
      const size = byteLength(chunk, encoding);
      if (size > 0) before = sizeLine(size);
      after = size > 0 ? '\r\n0\r\n\r\n' : '0\r\n\r\n';
      if (this._trailer) after = `${after.slice(0, -2)}${this._trailer}\r\n`;
    }
    if (typeof callback === 'function') this.once('finish', callback);
    this.finished = true;
    const socket = this.socket;
    if (socket?._httpMessage !== this || !socket._isIdle?.())
      this._endByStream(head + before, chunk, encoding, after);
    else if ((this._isFlushed = socket._writeNow(head, before, chunk, encoding, after)))
      nextTick(flushed, this);
    else this._endByStream('', '', undefined, '');
    return this;
  }

  /** @param {string} before @param {Write['data']} chunk @param {string | undefined} encoding @param {string} after */
  _endByStream(before, chunk, encoding, after) {
    const socket = this.socket;
    socket?.cork?.();
    if (chunk.length === 0) after = before + after;
    else {
      if (before !== '') this._writeRaw(before, 'latin1');
      this._writeRaw(chunk, encoding);
    }
    this._writeRaw(after, 'latin1', (error) => flushed(this, error));
    for (let corks = socket?.writableCorked ?? 1; corks > 0; corks--) socket?.uncork?.();
  }

  /** @param {Write['data']} chunk @param {Callback | undefined} callback */
  _endAgain(chunk, callback) {
    if (chunk !== '') this._refuseWrite(streamError('ERR_STREAM_WRITE_AFTER_END'), callback);
    else if (typeof callback !== 'function') return this;
    else if (!this.writableFinished) this.once('finish', callback);
    else callback(streamError('ERR_STREAM_ALREADY_FINISHED', 'end'));
    return this;
  }

  /** The system has taken the whole message, or never will. @param {Error | null | undefined} _error */
  _onFlushed(_error) {
    this.emit('finish');
  }

  _close() {
    if (this._closed) return;
    this._closed = this.destroyed = true;
    this.emit('close');
  }

  /** @param {(socket: Socket) => void} use */
  _withSocket(use) {
    if (this.socket) use(this.socket);
    else this.once('socket', use);
  }

  /** @param {Error} [error] */
  destroy(error) {
    if (this.destroyed) return this;
    this.destroyed = true;
    this.errored = error ?? null;
    this._withSocket((socket) => socket.destroy(error));
    return this;
  }

  /** @param {number} delay @param {() => void} [callback] */
  setTimeout(delay, callback) {
    if (callback) this.on('timeout', callback);
    this._withSocket((socket) => socket.setTimeout(delay));
    return this;
  }

  cork() {
    this.socket?.cork();
  }

  uncork() {
    this.socket?.uncork();
  }

  /** @returns {any} */
  pipe() {
    this.emit('error', streamError('ERR_STREAM_CANNOT_PIPE'));
  }

  get connection() {
    return this.socket;
  }

  set connection(socket) {
    this.socket = socket;
  }

  get headersSent() {
    return Boolean(this._header);
  }

  get closed() {
    return this._closed;
  }

  get writableEnded() {
    return this.finished;
  }

  get writableFinished() {
    return this._isFlushed;
  }

  get writableLength() {
    return this.outputSize + (this.socket?._httpMessage === this ? (this.socket.writableLength ?? 0) : 0);
  }

  get writableHighWaterMark() {
    return this.socket?.writableHighWaterMark ?? 65536;
  }

  get writableCorked() {
    return this.socket?.writableCorked ?? 0;
  }

  get writableNeedDrain() {
    return this._needsDrain && !this.finished && !this.destroyed;
  }
}

// Few messages change these, so each is spared its own.
Object.assign(OutgoingMessage.prototype, {
  outputData: NO_WRITES,
  outputSize: 0,
  writable: true,
  writableObjectMode: false,
  strictContentLength: false,
  errored: null,
  _bodyBytes: 0,
  _needsDrain: false,
  _rejectsBody: false,
});

for (const [name, bit] of Object.entries({
  sendDate: SENDS_DATE,
  shouldKeepAlive: KEEPS_ALIVE,
  useChunkedEncodingByDefault: MAY_CHUNK,
  chunkedEncoding: IS_CHUNKED,
  _hasBody: HAS_BODY,
})) {
  Object.defineProperty(OutgoingMessage.prototype, name, {
    configurable: true,
    get() {
      return (this._framing & bit) !== 0;
    },
    set(on) {
      this._framing = on ? this._framing | bit : this._framing & ~bit;
    },
  });
}

module.exports = {
  OutgoingMessage: callable(OutgoingMessage),
  Outgoing: OutgoingMessage,
  headersSent,
  FRAMING: { SENDS_DATE, KEEPS_ALIVE, MAY_CHUNK, HAS_BODY, HAS_PAIRS, EXPECTS },
};
