'use strict';
// One connection of a server: makes requests of its bytes, and sends their responses in order.
//
// A response is pending until the system has taken all of it. No further request is read while too
// much is pending, so a client that sends without reading cannot fill our memory.

const { codedError } = require('pancake:checks');
const { createParser } = require('pancake:http');
const { lentBytes } = require('pancake:net');
const { FLAGS, connectionReset } = require('./incoming.js');
const { FRAMING } = require('./outgoing.js');
const { STATUS_CODES } = require('./status.js');

/** @typedef {Network.Socket} Socket */
/** @typedef {InstanceType<typeof import('./incoming.js').Incoming>} Request */
/** @typedef {InstanceType<typeof import('./response.js').Response>} Response */

const { nextTick } = process;
const { IS_1_1, HAS_BODY, KEEPS_ALIVE, IS_UPGRADE, HAS_HOST, HAS_EXPECTATION } = FLAGS;
const STAYS_OPEN = FRAMING.KEEPS_ALIVE;

const MOST_PENDING = 128;
/** @type {Record<string, number | undefined>} */
const STATUS_OF_ERROR = {
  HPE_HEADER_OVERFLOW: 431,
  HPE_CHUNK_EXTENSIONS_OVERFLOW: 413,
  ERR_HTTP_REQUEST_TIMEOUT: 408,
};

/** @this {Socket} @param {Buffer} bytes */
function onData(bytes) {
  const peer = this._httpPeer;
  if (!peer.takesRequests && peer.request === null) return;
  peer.parser.feed(bytes);
  peer.read();
}

/** The socket's listeners. They are shared, since a closure each would outweigh an idle connection. */
const LISTENERS = Object.entries(
  /** @type {Record<string, (this: Socket, value: any) => void>} */ ({
    data: onData,
    end() {
      this._httpPeer.hasEnded = true;
      this._httpPeer.read();
    },
    drain() {
      this._httpMessage?._onDrain();
    },
    timeout() {
      this._httpPeer.onTimeout();
    },
    error(error) {
      this._httpPeer.fail(error);
    },
    close() {
      this._httpPeer.onClose();
    },
  }),
);

/** @param {Response} response */
function retire(response) {
  const request = response.req;
  response._close();
  // A body that nobody reads would hold up the next request.
  if (!request._isStream || (!request.readableDidRead && request.readableFlowing !== true)) request._dump();
}

class Peer {
  /** @param {any} server @param {Socket} socket */
  constructor(server, socket) {
    this.server = server;
    this.socket = socket;
    this.parser = createParser(false, server.maxHeaderSize || 16384);
    /** The one whose body is being read. @type {Request | null} */
    this.request = null;
    /** The first has the socket. @type {Response[]} */
    this.pending = [];
    this.count = 0;
    /** A new connection owes a head too. */
    this.awaitsHead = true;
    /** Milliseconds since a request began or the connection fell idle; -1 until a sweep has seen it. */
    this.waited = -1;
    this.takesRequests = true;
    this.isStalled = false;
    this.hasEnded = false;
    this.hasFailed = false;
    socket.server = server;
    socket._httpPeer = this;
    socket._httpMessage = null;
    if (server.timeout) socket.setTimeout?.(server.timeout);
    for (const [event, listener] of LISTENERS) socket.on(event, listener);
    socket._handle?.lendTo?.(this);
  }

  /** Takes bytes straight from the connection, unless the stream has a say in them. @param {number} count */
  _onLent(count) {
    const { socket } = this;
    const side = socket._readableState;
    const isOurs = side.flowing && side.length === 0 && socket._events.data === onData && this.takesRequests;
    if (!isOurs) return socket._onData(lentBytes(count));
    socket._idleTimer?.refresh();
    this.parser.feedLent(count);
    this.read();
  }

  /** Deals with all that the parser holds. */
  read() {
    const { parser, pending } = this;
    for (;;) {
      const request = this.request;
      if (request !== null) {
        const piece = parser.readBody();
        if (piece === undefined) break;
        if (piece === null) return this.fail(parser.error());
        if (typeof piece === 'string') this.complete(request, piece);
        else if (!request._receive(piece)) this.socket.pause();
        continue;
      }
      if (!this.takesRequests) break;
      if (pending.length > 0 && this.isCongested()) {
        this.isStalled = true;
        return void this.socket.pause();
      }
      const head = parser.readHead();
      if (head === false) break;
      if (head === null) return this.fail(parser.error());
      if (!this.awaitsHead) this.waited = -1;
      this.awaitsHead = head === true;
      if (head === true) break;
      this.begin(head);
    }
    if (this.hasEnded) this.onEnd();
  }

  isCongested() {
    const { pending } = this;
    if (pending.length >= MOST_PENDING) return true;
    let size = this.socket.writableLength;
    for (let at = 1; at < pending.length; at++) size += pending[at].outputSize;
    return size > this.socket.writableHighWaterMark;
  }

  /** @param {number} flags */
  begin(flags) {
    const { parser, server, socket } = this;
    /** @type {Request} */
    const request = new server._Request(socket);
    request.method = /** @type {string} */ (parser.kind);
    request.url = parser.text;
    request._adopt(flags, parser.fields, server);
    if (flags & IS_UPGRADE && (request.method === 'CONNECT' || server.shouldUpgradeCallback(request))) {
      return this.handOver(request);
    }
    /** @type {Response} */
    const response = new server._Response(request);
    response._peer = this;
    this.request = request;
    if (flags & KEEPS_ALIVE) response._framing |= STAYS_OPEN;
    else this.endWith(response);
    if (this.pending.push(response) === 1) (socket._httpMessage = response).socket = socket;
    if (
      (flags & (HAS_HOST | HAS_EXPECTATION)) === HAS_HOST &&
      server._isPlain &&
      !server.maxRequestsPerSocket
    ) {
      server.emit('request', request, response);
    } else {
      this.dispatch(request, response, flags);
    }
    if (!(flags & HAS_BODY) && this.request === request) this.complete(request, '');
  }

  /** @param {Response} response */
  endWith(response) {
    response._framing &= ~STAYS_OPEN;
    this.takesRequests = false;
  }

  /** The way of a request to which more rules apply. @param {Request} request @param {Response} response @param {number} flags */
  dispatch(request, response, flags) {
    const { server } = this;
    const most = server.maxRequestsPerSocket || Infinity;
    response._uniqueHeaders = server._uniqueHeaders;
    response._rejectsBody = server.rejectNonStandardBodyWrites;
    if (++this.count >= most) response._framing &= ~STAYS_OPEN;
    if (this.count > most) {
      server.emit('dropRequest', request, this.socket);
      response.writeHead(503).end();
    } else if (flags & IS_1_1 && !(flags & HAS_HOST) && server.requireHostHeader) {
      this.endWith(response);
      response.writeHead(400, ['Connection', 'close']).end();
    } else if (!(flags & IS_1_1 && flags & HAS_EXPECTATION)) {
      server.emit('request', request, response);
    } else if (/\b100-continue\b/i.test(request.headers.expect)) {
      response._owesContinue = true;
      if (server.emit('checkContinue', request, response)) return;
      response.writeContinue();
      server.emit('request', request, response);
    } else if (!server.emit('checkExpectation', request, response)) {
      response.writeHead(417).end();
    }
  }

  /** @param {Request} request @param {string} trailers */
  complete(request, trailers) {
    this.request = null;
    this.waited = -1;
    request._complete(trailers);
    if (request._isStream && !this.isStalled) this.socket.resume();
  }

  /** Gives the socket to the program, to speak another protocol. @param {Request} request */
  handOver(request) {
    const { server, socket } = this;
    this.takesRequests = this.hasEnded = false;
    server._forget(this);
    for (const [event, listener] of LISTENERS) socket.removeListener(event, listener);
    socket._handle?.lendTo?.(undefined);
    socket._httpPeer = null;
    socket.readableFlowing = null;
    request.upgrade = true;
    request._complete('');
    const event = request.method === 'CONNECT' ? 'connect' : 'upgrade';
    if (!server.emit(event, request, socket, this.parser.unread())) socket.destroy();
  }

  /** @param {Response} response */
  onAnswered(response) {
    const { pending, socket } = this;
    if (pending[0] !== response) return;
    pending.shift();
    response.socket = null;
    if (socket._httpMessage === response) socket._httpMessage = null;
    // With no listener and no stream, nobody could tell that the tick was saved.
    if (response._eventsCount > 0 || response.req._isStream) nextTick(retire, response);
    else response._closed = response.destroyed = response.req._dumped = true;
    if (this.request === null && !this.awaitsHead) this.waited = -1;
    if (
      !(response._framing & STAYS_OPEN) ||
      (pending.length === 0 && !this.takesRequests && socket._httpPeer)
    ) {
      this.takesRequests = false;
      return void (socket.destroySoon ? socket.destroySoon() : socket.end());
    }
    if (pending.length > 0) pending[0]._attach(socket);
    if (this.isStalled && !this.isCongested()) {
      this.isStalled = false;
      socket.resume();
      this.read();
    }
  }

  onEnd() {
    this.hasEnded = false;
    if (this.request !== null || (this.takesRequests && !this.parser.mayEnd()))
      return this.fail(this.parser.error());
    this.takesRequests = false;
    // A response that is whole is still sent.
    const waits = this.server.httpAllowHalfOpen || this.pending.every((response) => response.finished);
    if (this.pending.length === 0 || !waits) this.socket.end();
  }

  /** @param {Error & { code?: string }} error */
  fail(error) {
    const { socket } = this;
    if (this.hasFailed) return;
    this.hasFailed = true;
    this.takesRequests = false;
    this.request = null;
    if (this.server.emit('clientError', error, socket)) return;
    if (socket.writable && !socket._httpMessage?._headerSent) {
      const status = STATUS_OF_ERROR[error.code ?? ''] ?? 400;
      socket.write(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\n\r\n`);
    }
    socket.destroy(error);
  }

  onTimeout() {
    const { socket } = this;
    const heard = [this.request, socket._httpMessage, this.server].map((it) => it?.emit('timeout', socket));
    if (!heard.includes(true)) socket.destroy();
  }

  onClose() {
    const { request } = this;
    this.server._forget(this);
    this.takesRequests = false;
    this.request = null;
    for (const response of this.pending.splice(0)) {
      response.req.destroy(connectionReset('aborted'));
      response._close();
    }
    request?.destroy(connectionReset('aborted'));
  }

  /** Closes it, once what is written has gone, unless a request is under way. */
  closeIfIdle() {
    if (this.request !== null || (this.awaitsHead && !this.parser.mayEnd())) return;
    if (this.pending.length === 0) this.socket.destroy();
    else if (this.pending.every((response) => response.finished)) this.takesRequests = false;
  }

  /** Enforces the time-outs. @param {number} elapsed Milliseconds since the last sweep. */
  sweep(elapsed) {
    const { server } = this;
    const waited = (this.waited = this.waited < 0 || this.isStalled ? 0 : this.waited + elapsed);
    if (this.awaitsHead || this.request !== null) {
      const forHead = (this.awaitsHead && server.headersTimeout) || Infinity;
      if (waited < Math.min(forHead, server.requestTimeout || Infinity)) return;
      if (this.hasFailed) this.socket.destroy();
      else this.fail(codedError('ERR_HTTP_REQUEST_TIMEOUT', 'Request timeout'));
      this.waited = 0;
    } else if (this.pending.length === 0 && server.keepAliveTimeout > 0) {
      if (waited < server.keepAliveTimeout + server.keepAliveTimeoutBuffer) return;
      this.waited = 0;
      this.socket.emit('timeout');
    }
  }
}

module.exports = { Peer };
