'use strict';
// A received request or response.
//
// Most requests have no body, and many are answered without a look at their headers. So the headers
// stay text, and the state of the stream is not made, until something asks for them.

const { codedError } = require('pancake:checks');
const { distinctFields, mergedFields, rawFields } = require('pancake:http');
const Readable = require('../stream/readable.js');
const { callable, withoutConstructor } = require('../classes.js');

/** @typedef {Network.Socket} Socket */

const { nextTick } = process;

// The flags of a head.
const IS_1_1 = 1;
const HAS_BODY = 2;
const KEEPS_ALIVE = 4;
const IS_UPGRADE = 8;
const HAS_HOST = 16;
const HAS_EXPECTATION = 32;

/** The state that a stream would have reached, had it existed while it was dumped. */
const DRAINED = { ended: true, endEmitted: true, destroyed: true, closed: true, closeEmitted: true };

/** @param {string} message */
const connectionReset = (message) => codedError('ECONNRESET', message);

class IncomingMessage extends withoutConstructor(Readable) {
  /** @param {Socket} socket */
  constructor(socket) {
    super();
    this.socket = socket;
    /** @type {string | null} */
    this.httpVersion = null;
    /** @type {string | null} */
    this.method = null;
    this.url = '';
    /** @type {number | null} */
    this.statusCode = null;
    /** @type {string | null} */
    this.statusMessage = null;
    this.complete = false;
    this.aborted = false;
    this.upgrade = false;
    this._lines = '';
    /** @type {Record<string, any> | undefined} */
    this._headers = undefined;
    /** What is seldom asked for. @type {Record<string, any> | undefined} */
    this._extras = undefined;
    this._isStream = false;
    this._dumped = false;
  }

  /** @param {number} flags @param {string} lines @param {{ maxHeadersCount?: number | null, joinDuplicateHeaders?: boolean }} rules */
  _adopt(flags, lines, rules) {
    this.httpVersion = flags & IS_1_1 ? '1.1' : '1.0';
    this._lines = lines;
    if (rules.maxHeadersCount) this._lines = `${lines.split('\n', rules.maxHeadersCount).join('\n')}\n`;
    if (rules.joinDuplicateHeaders) this._headers = mergedFields(this._lines, true);
  }

  /** False if the reader is behind. @param {Buffer} bytes */
  _receive(bytes) {
    return this._dumped || this.push(bytes);
  }

  /** @param {string} trailers */
  _complete(trailers) {
    this.complete = true;
    if (trailers !== '')
      this._extras = {
        ...this._extras,
        lines: trailers,
        trailers: undefined,
        rawTrailers: undefined,
        trailersDistinct: undefined,
      };
    if (this._isStream) this.push(null);
  }

  /** Discards what the program has not begun to read. */
  _dump() {
    if (this._dumped) return;
    this._dumped = true;
    if (!this._isStream) return;
    this.removeAllListeners('data');
    this.resume();
  }

  _read() {
    if (!this.complete && this.socket?.readable) this.socket.resume();
  }

  /** @param {Error | null} error @param {(error: Error | null) => void} callback */
  _destroy(error, callback) {
    if (!this.readableEnded || !this.complete) {
      this.aborted = true;
      this.emit('aborted');
      if (this.socket && !this.socket.destroyed) this.socket.destroy(error ?? undefined);
    }
    // A peer can cause this error, so it must not end a program that does not listen.
    nextTick(callback, this.listenerCount('error') > 0 ? error : null);
  }

  /** @param {number} delay @param {() => void} [callback] */
  setTimeout(delay, callback) {
    if (callback) this.on('timeout', callback);
    this.socket.setTimeout(delay);
    return this;
  }

  get headers() {
    return (this._headers ??= mergedFields(this._lines, false));
  }

  set headers(headers) {
    this._headers = headers;
  }
}

/** @type {Record<string, (message: IncomingMessage) => unknown>} */
const EXTRAS = {
  rawHeaders: (message) => rawFields(message._lines),
  headersDistinct: (message) => distinctFields(message._lines),
  trailers: (message) => mergedFields(message._extras?.lines, false),
  rawTrailers: (message) => rawFields(message._extras?.lines),
  trailersDistinct: (message) => distinctFields(message._extras?.lines),
  httpVersionMajor: (message) => message.httpVersion && Number(message.httpVersion[0]),
  httpVersionMinor: (message) => message.httpVersion && Number(message.httpVersion[2]),
  connection: (message) => message.socket,
  client: (message) => message.socket,
};

for (const [name, make] of Object.entries(EXTRAS)) {
  Object.defineProperty(IncomingMessage.prototype, name, {
    configurable: true,
    get() {
      return ((this._extras ??= {})[name] ??= make(this));
    },
    set(value) {
      (this._extras ??= {})[name] = value;
    },
  });
}

Object.defineProperty(IncomingMessage.prototype, '_readableState', {
  configurable: true,
  get() {
    if (this._isStream !== false) return undefined;
    this._isStream = true;
    Reflect.apply(Readable, this, [{ highWaterMark: this.socket?.readableHighWaterMark }]);
    if (this.complete && this._dumped) Object.assign(this._readableState, DRAINED);
    else if (this.complete) this.push(null);
    else if (this._dumped) this.resume();
    return this._readableState;
  },
  set(value) {
    this._isStream = true;
    Object.defineProperty(this, '_readableState', {
      value,
      configurable: true,
      enumerable: true,
      writable: true,
    });
  },
});

module.exports = {
  IncomingMessage: callable(IncomingMessage),
  Incoming: IncomingMessage,
  connectionReset,
  FLAGS: { IS_1_1, HAS_BODY, KEEPS_ALIVE, IS_UPGRADE, HAS_HOST, HAS_EXPECTATION },
};
