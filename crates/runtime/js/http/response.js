'use strict';
// `ServerResponse`

const { codedError, codedRangeError, invalidType, invalidValue } = require('pancake:checks');
const { headerLines, responseHead } = require('pancake:http');
const { callable } = require('../classes.js');
const { FRAMING, Outgoing, headersSent } = require('./outgoing.js');
const { STATUS_CODES } = require('./status.js');

/** @typedef {Network.Socket} Socket */
/** @import { Incoming } from './incoming.js' */
/** @typedef {Network.Peer} Peer */
/** @typedef {(error?: Error | null) => void} Callback */

const { SENDS_DATE, KEEPS_ALIVE, MAY_CHUNK, HAS_BODY, HAS_PAIRS } = FRAMING;

/** @this {Socket} */
function onSocketClose() {
  this._httpMessage?._close();
}

class ServerResponse extends Outgoing {
  /** @param {InstanceType<typeof Incoming>} request */
  constructor(request) {
    super();
    this.req = request;
    this.statusCode = 200;
    /** @type {string | undefined} */
    this.statusMessage = undefined;
    /** @type {Peer | null} */
    this._peer = null;
    this._framing =
      SENDS_DATE |
      (request.method === 'HEAD' ? 0 : HAS_BODY) |
      (request.httpVersion === '1.0' ? 0 : MAY_CHUNK | KEEPS_ALIVE);
  }

  /** @param {number} statusCode @param {any} [reason] @param {any} [headers] */
  writeHead(statusCode, reason, headers) {
    if (this._header) throw headersSent('write');
    const status = statusCode | 0;
    if (status < 100 || status > 999) {
      throw codedRangeError('ERR_HTTP_INVALID_STATUS_CODE', `Invalid status code: ${statusCode}`);
    }
    if (typeof reason !== 'string') {
      headers ??= reason;
      reason = this.statusMessage || (STATUS_CODES[status] ?? 'unknown');
    }
    this.statusCode = status;
    this.statusMessage = reason;
    let flags = this._framing;
    if (status < 200 || status === 204 || status === 304) flags &= ~HAS_BODY;
    // The client may or may not send the body that it was never asked for.
    if (this._owesContinue) flags &= ~KEEPS_ALIVE;
    if (this._fields !== null) {
      if (headers) this._merge(headers);
      headers = this._pairs();
      flags |= HAS_PAIRS;
    }
    const hint = this._peer === null ? '' : this._peer.server._keepAliveLine();
    this._header = responseHead(this, flags, headers, this._contentLength, status, reason, hint);
    return this;
  }

  /** Those of `writeHead` replace those that were set. @param {any} headers */
  _merge(headers) {
    if (!Array.isArray(headers)) {
      for (const name of Object.keys(headers)) if (name) this.setHeader(name, headers[name]);
      return;
    }
    const list = Array.isArray(headers[0]) ? headers.flat() : headers;
    if (list.length % 2 !== 0) throw invalidValue('headers', 'is invalid', headers);
    for (let at = 0; at < list.length; at += 2) delete this._fields?.[String(list[at]).toLowerCase()];
    for (let at = 0; at < list.length; at += 2) if (list[at]) this.appendHeader(list[at], list[at + 1]);
  }

  _implicitHeader() {
    this.writeHead(this.statusCode);
  }

  /** @param {number} status @param {Record<string, any>} [headers] @param {Callback} [callback] */
  _writeInterim(status, headers = {}, callback) {
    this._writeRaw(
      `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${headerLines(headers)}\r\n`,
      'latin1',
      callback,
    );
  }

  /** @param {Callback} [callback] */
  writeContinue(callback) {
    this._owesContinue = false;
    this._writeInterim(100, {}, callback);
  }

  /** @param {Callback} [callback] */
  writeProcessing(callback) {
    this._writeInterim(102, {}, callback);
  }

  /** @param {Record<string, string | string[]>} hints @param {Callback} [callback] */
  writeEarlyHints(hints, callback) {
    if (typeof hints !== 'object' || hints === null) throw invalidType('hints', 'of type object', hints);
    const { link, ...others } = hints;
    if (link?.length > 0) this._writeInterim(103, { Link: [link].flat().join(', '), ...others }, callback);
  }

  /** For a response that no server made. @param {Socket} socket */
  assignSocket(socket) {
    if (socket._httpMessage)
      throw codedError('ERR_HTTP_SOCKET_ASSIGNED', 'ServerResponse has an already assigned socket');
    socket.on('close', onSocketClose);
    this._attach(socket);
  }

  /** @param {Socket} socket */
  _attach(socket) {
    socket._httpMessage = this;
    this.socket = socket;
    this.emit('socket', socket);
    this._flush();
  }

  /** @param {Socket} socket */
  detachSocket(socket) {
    socket.removeListener('close', onSocketClose);
    socket._httpMessage = this.socket = null;
  }

  _onFlushed() {
    this._peer?.onAnswered(this);
    this.emit('finish');
  }
}

module.exports = { ServerResponse: callable(ServerResponse), Response: ServerResponse };
