'use strict';
// `ClientRequest`: from a program's options to a head, and to a socket to send it on.

const { AsyncResource } = require('node:async_hooks');
const { Buffer } = require('node:buffer');
const { codedTypeError, invalidType, requireInteger, unsupported } = require('pancake:checks');
const { requestHead, validateHeaderName, validatePath } = require('pancake:http');
const { AbortError, checkSignalOption, obeyUntil } = require('../abort.js');
const { callable } = require('../classes.js');
const { requireTimeout } = require('../net/options.js');
const { Exchange } = require('./exchange.js');
const { connectionReset } = require('./incoming.js');
const http = require('./index.js');
const { FRAMING, Outgoing, headersSent } = require('./outgoing.js');

/** @typedef {Network.Socket} Socket */
/** @typedef {Record<string, any>} Options */

const { nextTick } = process;
const { KEEPS_ALIVE, MAY_CHUNK, HAS_PAIRS, EXPECTS } = FRAMING;
const USUALLY_EMPTY = ['GET', 'HEAD', 'DELETE', 'OPTIONS', 'TRACE', 'CONNECT'];

/**
 * Reads `(url, options, callback)`, of which any may be left out.
 * @param {any[]} args
 * @returns {[options: Options, callback: ((response: any) => void) | undefined]}
 */
function readArguments(args) {
  const first = typeof args[0] === 'string' ? new (require('node:url').URL)(args[0]) : args[0];
  const isUrl = first?.href && first.protocol && first.auth === undefined && first.path === undefined;
  const options = isUrl ? require('node:url').urlToHttpOptions(first) : first;
  return [
    { ...options, ...(typeof args[1] === 'object' && args[1]) },
    args.find((it) => typeof it === 'function'),
  ];
}

/** @param {Options} options @param {any} usual */
function agentFor({ agent, createConnection }, usual) {
  if (agent === false) return new usual.constructor();
  if (agent === undefined || agent === null)
    return typeof createConnection === 'function' ? undefined : usual;
  if (typeof agent.addRequest === 'function') return agent;
  throw invalidType('options.agent', 'one of Agent-like Object, undefined, or false', agent);
}

/** @param {Options} options @param {string} name */
function optionalText(options, name) {
  if (typeof (options[name] ?? '') === 'string') return options[name];
  throw invalidType(`options.${name}`, 'of type string or one of undefined or null', options[name]);
}

class ClientRequest extends Outgoing {
  /** @param {any[]} args */
  constructor(...args) {
    super();
    const [options, callback] = readArguments(args);
    const usual = options._defaultAgent ?? /** @type {{ globalAgent?: unknown }} */ (http).globalAgent;
    const agent = agentFor(options, usual);
    const protocol = options.protocol || usual.protocol;
    const expected = agent?.protocol || usual.protocol;
    this.path = validatePath(options.path || '/');
    if (protocol !== expected) {
      throw codedTypeError(
        'ERR_INVALID_PROTOCOL',
        `Protocol "${protocol}" not supported. Expected "${expected}"`,
      );
    }
    if (options.insecureHTTPParser) throw unsupported('insecureHTTPParser');
    const defaultPort = options.defaultPort || (agent ?? usual).defaultPort;
    options.port ||= defaultPort || 80;
    options.host = optionalText(options, 'hostname') || optionalText(options, 'host') || 'localhost';
    const method = optionalText(options, 'method') || 'GET';
    validateHeaderName(method, 'Method');

    this.agent = agent;
    /** @type {string} */
    this.method = method.toUpperCase();
    this.host = options.host;
    this.protocol = protocol;
    this.timeout = options.timeout === undefined ? undefined : requireTimeout('timeout', options.timeout);
    this.maxHeaderSize = options.maxHeaderSize && requireInteger('maxHeaderSize', options.maxHeaderSize, 0);
    /** @type {number | null} */
    this.maxHeadersCount = null;
    this.joinDuplicateHeaders = options.joinDuplicateHeaders;
    /** @type {any} */
    this.res = null;
    this.aborted = false;
    this.reusedSocket = false;
    this._uniqueHeaders = options.uniqueHeaders;
    /** Its events keep the context of this call, whoever opened the socket. */
    this._resource = new AsyncResource('HTTPCLIENTREQUEST');
    /** @type {Network.Exchange | null} */
    this._exchange = null;
    /** Set by an agent that makes it wait. @type {(() => void) | undefined} */
    this._retry = undefined;
    if (!agent || (!agent.keepAlive && !Number.isFinite(agent.maxSockets))) this._framing &= ~KEEPS_ALIVE;
    if (callback) this.once('response', callback);
    if (Array.isArray(options.headers)) this._fixHead(options.headers, 0);
    else this._setHeaders(options, defaultPort);
    if (options.signal) {
      this._obey(options.signal);
      delete options.signal;
    }
    if (agent) agent.addRequest(this, options);
    else this._connect({ ...options, path: options.socketPath });
  }

  /** @param {Options} options @param {number} defaultPort */
  _setHeaders({ headers, host, port, auth, setHost, setDefaultHeaders = true }, defaultPort) {
    if (headers) for (const name of Object.keys(headers)) this.setHeader(name, headers[name]);
    if ((setHost ?? setDefaultHeaders) && !this._fields?.host?.[1]) {
      const isBareIPv6 = host[0] !== '[' && host.indexOf(':') !== host.lastIndexOf(':');
      const name = isBareIPv6 ? `[${host}]` : host;
      this.setHeader('Host', +port === defaultPort ? name : `${name}:${port}`);
    }
    if (auth && !this.getHeader('authorization')) {
      this.setHeader('Authorization', `Basic ${Buffer.from(auth).toString('base64')}`);
    }
    if (!setDefaultHeaders) {
      for (const name of ['connection', 'content-length', 'transfer-encoding']) {
        if (!this.hasHeader(name)) this.removeHeader(name);
      }
    }
    if (this._fields?.expect?.[1]) this._implicitHeader();
  }

  /** @param {AbortSignal} signal */
  _obey(signal) {
    checkSignalOption(signal);
    const abort = () => this.destroy(new AbortError(signal));
    if (signal.aborted) abort();
    else obeyUntil(signal, this, 'close', abort);
  }

  /** @param {Options} options */
  _connect(options) {
    let isDone = false;
    /** @param {Error | null} error @param {Socket} [socket] */
    const done = (error, socket) => {
      if (!isDone) this.onSocket(socket, error);
      isDone = true;
    };
    try {
      const socket = options.createConnection(options, done);
      if (socket) done(null, socket);
    } catch (error) {
      done(/** @type {Error} */ (error));
    }
  }

  /** @param {object | null} headers @param {number} extraFlags */
  _fixHead(headers, extraFlags) {
    if (this._header) throw headersSent('render');
    const { method, _contentLength: length } = this;
    // Any body is framed, whatever the method: a server would read it as another request.
    const hasBody = length === null ? this._isWriting && method !== 'CONNECT' : length > 0;
    const flags = hasBody || !USUALLY_EMPTY.includes(method) ? this._framing : this._framing & ~MAY_CHUNK;
    this._header = requestHead(this, flags | extraFlags, headers, length, method, this.path);
    if (this._framing & EXPECTS) this.flushHeaders();
  }

  _implicitHeader() {
    this._fixHead(this._pairs(), HAS_PAIRS);
  }

  /** @param {any} chunk @param {any} [encoding] @param {any} [callback] */
  write(chunk, encoding, callback) {
    this._isWriting = true;
    return super.write(chunk, encoding, callback);
  }

  /** @param {Socket | undefined} socket @param {Error | null} [error] */
  onSocket(socket, error) {
    // Until the next tick, nothing else hears the errors of a socket that has served no request.
    const isNew = socket?._httpExchange === undefined;
    /** @param {Error} early */
    const remember = (early) => (error ??= early);
    if (isNew) socket?.on('error', remember);
    this._resource.runInAsyncScope(nextTick, undefined, () => {
      if (!isNew) error ??= socket?.errored;
      const isWanted = !this.destroyed && !socket?.destroyed;
      if (socket && !error && (isWanted || (this.agent && !socket.connecting))) {
        if (isNew) socket.removeListener('error', remember);
        if (isWanted) return void new Exchange(this, socket);
        socket.emit('free');
      } else socket?.destroy();
      this._giveUp(error);
    });
  }

  /** Ends a request that never had a socket. @param {Error | null | undefined} error */
  _giveUp(error) {
    if (this._closed) return;
    this.destroyed = true;
    error = this.errored ?? error ?? (this.aborted ? null : connectionReset('socket hang up'));
    if (error) this.emit('error', error);
    this._close();
  }

  /** @param {Error | null | undefined} error */
  _onFlushed(error) {
    if (error) return;
    this._exchange?.onSent();
    this.emit('finish');
  }

  /** @param {Error} [error] */
  destroy(error) {
    if (this.destroyed) return this;
    this.destroyed = true;
    this.errored = error ?? null;
    this.res?._dump();
    if (this.socket) this.socket.destroy(error);
    else nextTick(() => this._giveUp(error));
    return this;
  }

  abort() {
    if (!this.aborted) nextTick(() => this.emit('abort'));
    this.aborted = true;
    this.destroy();
  }

  /** @param {number} delay @param {() => void} [callback] */
  setTimeout(delay, callback) {
    if (this.res?.readableEnded) return this;
    if (callback) this.once('timeout', callback);
    this._withSocket((socket) => {
      if (socket.connecting) socket.once('connect', () => socket.setTimeout(delay));
      else socket.setTimeout(delay);
    });
    return this;
  }

  /** @param {() => void} [callback] */
  clearTimeout(callback) {
    this.setTimeout(0, callback);
  }

  /** @param {boolean} [on] */
  setNoDelay(on) {
    this._withSocket((socket) => socket.setNoDelay?.(on));
  }

  /** @param {boolean} [on] @param {number} [delay] */
  setSocketKeepAlive(on, delay) {
    this._withSocket((socket) => socket.setKeepAlive?.(on, delay));
  }
}

module.exports = { ClientRequest: callable(ClientRequest), Request: ClientRequest, readArguments };
