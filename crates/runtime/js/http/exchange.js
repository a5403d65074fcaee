'use strict';
// One request's use of a socket: reads the response, and then frees the socket or closes it.

const { createParser } = require('pancake:http');
const { FLAGS, Incoming, connectionReset } = require('./incoming.js');
const { FRAMING } = require('./outgoing.js');

/** @typedef {Network.Socket} Socket */
/** @typedef {InstanceType<typeof import('./request.js').Request>} Request */
/** @typedef {InstanceType<typeof Incoming>} Response */

const { nextTick } = process;
const { KEEPS_ALIVE, IS_UPGRADE } = FLAGS;

/** @param {Function} handle @param {boolean} endsIdleSocket */
function socketListener(handle, endsIdleSocket) {
  /** @this {Socket} @param {unknown} value */
  return function (value) {
    const exchange = this._httpExchange;
    if (exchange) exchange.request._resource.runInAsyncScope(handle, exchange, value);
    else if (endsIdleSocket) this.destroy();
  };
}

/** Adds any of our listeners that a socket lacks. They stay from one request to the next. @param {Socket} socket */
function listenTo(socket) {
  for (const { event, listener } of LISTENERS) {
    const isThere = socket._events?.[event] === listener || socket.listenerCount(event, listener) > 0;
    if (!isThere) socket.on(event, listener);
  }
}

/** @param {Request} request @param {Socket} socket */
function release(request, socket) {
  request._close();
  if (!socket.emit('free')) socket.destroy();
}

class Exchange {
  /** @param {Request} request @param {Socket} socket */
  constructor(request, socket) {
    this.request = request;
    this.socket = socket;
    this.parser = createParser(true, request.maxHeaderSize || 16384);
    /** @type {Response | null} */
    this.response = null;
    this.isSent = false;
    this.hasFailed = false;
    this.isOver = false;
    socket._httpExchange = this;
    listenTo(socket);
    request._exchange = this;
    request.socket = socket;
    socket._httpMessage = request;
    if (request.timeout !== undefined && request.timeout !== socket.timeout)
      socket.setTimeout?.(request.timeout);
    request.emit('socket', socket);
    request._flush();
  }

  detach() {
    this.isOver = true;
    this.socket._httpExchange = null;
  }

  /** @param {Buffer} bytes */
  onData(bytes) {
    const { parser, socket } = this;
    // Nothing may follow a response.
    if (this.response?.complete) return void socket.destroy();
    parser.feed(bytes);
    while (!this.isOver && !socket.destroyed && !this.response?.complete) {
      const { response } = this;
      const next = response === null ? parser.readHead(this.request.method) : parser.readBody();
      if (next === undefined || typeof next === 'boolean') return;
      if (next === null) return this.fail(parser.error());
      if (response === null) this.onHead(/** @type {number} */ (next));
      else if (typeof next === 'string') response._complete(next);
      else if (!response._receive(/** @type {Buffer} */ (next))) socket.pause();
    }
    if (!this.isOver) socket.resume();
  }

  /** @param {number} flags */
  onHead(flags) {
    const { parser, request, socket } = this;
    const response = new Incoming(socket);
    const status = (response.statusCode = /** @type {number} */ (parser.kind));
    response.statusMessage = parser.text;
    response._adopt(flags, parser.fields, request);
    if (flags & IS_UPGRADE) return this.handOver(response);
    if (status >= 100 && status < 200 && status !== 101) {
      const { statusMessage, httpVersion, httpVersionMajor, httpVersionMinor, headers, rawHeaders } =
        /** @type {any} */ (response);
      if (status === 100) request.emit('continue');
      request.emit('information', {
        statusCode: status,
        statusMessage,
        httpVersion,
        httpVersionMajor,
        httpVersionMinor,
        headers,
        rawHeaders,
      });
      return;
    }
    if (!(flags & KEEPS_ALIVE) || status === 101) request._framing &= ~FRAMING.KEEPS_ALIVE;
    /** @type {Response & { req?: Request }} */ (response).req = request;
    this.response = request.res = response;
    response.on('end', () => this.releaseIfDone());
    if (request.aborted || !request.emit('response', response)) response._dump();
  }

  /** Gives the socket to the program, to speak another protocol. @param {Response} response */
  handOver(response) {
    const { request, socket } = this;
    const event = request.method === 'CONNECT' ? 'connect' : 'upgrade';
    request.res = response;
    response.upgrade = true;
    response._complete('');
    if (request.listenerCount(event) === 0) return this.fail(null);
    this.detach();
    socket._httpExchange = undefined;
    for (const { event, listener } of LISTENERS) socket.removeListener(event, listener);
    socket.emit('agentRemove');
    socket._httpMessage = null;
    socket.readableFlowing = null;
    request.emit(event, response, socket, this.parser.unread());
    request._close();
  }

  onSent() {
    this.isSent = true;
    this.releaseIfDone();
  }

  releaseIfDone() {
    const { request, response, socket } = this;
    if (this.isOver || !response?.readableEnded || socket.destroyed) return;
    if (!(request._framing & FRAMING.KEEPS_ALIVE) || !this.parser.mayEnd()) {
      if (socket.writable) return void (socket.destroySoon ? socket.destroySoon() : socket.end());
    } else if (this.isSent) {
      this.detach();
      request.destroyed = true;
      response.socket = /** @type {any} */ (null);
      nextTick(release, request, socket);
    }
  }

  onDrain() {
    this.request._onDrain();
  }

  onTimeout() {
    this.request.emit('timeout');
    this.response?.emit('timeout');
  }

  /** @param {Error | null} error */
  fail(error) {
    this.socket.destroy();
    if (error) this.onError(error);
    this.hasFailed = true;
  }

  /** @param {Error} error */
  onError(error) {
    if (this.hasFailed) return;
    this.hasFailed = true;
    this.request.emit('error', error);
  }

  onEnd() {
    const { response } = this;
    if (response !== null && !response.complete && this.parser.mayEnd()) response._complete('');
    this.fail(response === null ? connectionReset('socket hang up') : null);
  }

  onClose() {
    const { request, response } = this;
    this.isOver = request.destroyed = true;
    if (response === null) this.onError(connectionReset('socket hang up'));
    else if (!response.complete) response.destroy(connectionReset('aborted'));
    request._close();
  }
}

const { onClose, onData, onDrain, onEnd, onError, onTimeout } = Exchange.prototype;

/** Whatever an idle socket receives, it answers no request. */
const LISTENERS = [
  { event: 'data', listener: socketListener(onData, true) },
  { event: 'end', listener: socketListener(onEnd, true) },
  { event: 'error', listener: socketListener(onError, true) },
  { event: 'timeout', listener: socketListener(onTimeout, true) },
  { event: 'close', listener: socketListener(onClose, false) },
  { event: 'drain', listener: socketListener(onDrain, false) },
];

module.exports = { Exchange, listenTo };
