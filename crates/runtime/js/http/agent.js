'use strict';
// `http.Agent`: finds a socket for each request, and keeps idle ones for later.

const { AsyncResource } = require('node:async_hooks');
const EventEmitter = require('node:events');
const { invalidValue, outOfRange, unsupported } = require('pancake:checks');
const { addressFamily } = require('pancake:net');
const { callable, root } = require('../classes.js');
const { listenTo } = require('./exchange.js');

/** @typedef {Network.Socket} Socket */
/** @typedef {InstanceType<typeof import('./request.js').Request>} Request */
/** @typedef {Record<string, any>} Options */

/** @template T @param {Record<string, T[]>} lists @param {string} name @param {T} item */
function remove(lists, name, item) {
  const at = lists[name]?.lastIndexOf(item) ?? -1;
  if (at >= 0) lists[name].splice(at, 1);
  if (lists[name]?.length === 0) delete lists[name];
}

/** The name for TLS: that of the `Host` header, unless it is an address. @param {Request} request @param {Options} options */
function serverName(request, options) {
  const host = String(request.getHeader('host') ?? options.host ?? '');
  if (host[0] === '[') return '';
  const colon = host.indexOf(':');
  const name = colon < 0 ? host : host.slice(0, colon);
  return addressFamily(name) === 0 ? name : '';
}

class Agent extends root(EventEmitter) {
  /** @param {Options} [given] */
  constructor(given) {
    super();
    /** @type {Options} */
    const options = { __proto__: null, ...given, noDelay: given?.noDelay ?? true, path: null };
    if (options.proxyEnv) throw unsupported('the proxyEnv option');
    this.options = options;
    this.defaultPort = options.defaultPort || 80;
    this.protocol = options.protocol || 'http:';
    /** Those that wait for a socket, by `getName`. @type {Record<string, Request[]>} */
    this.requests = Object.create(null);
    /** @type {Record<string, Socket[]>} */
    this.sockets = Object.create(null);
    /** @type {Record<string, Socket[]>} */
    this.freeSockets = Object.create(null);
    this.keepAlive = options.keepAlive || false;
    this.keepAliveMsecs = options.keepAliveMsecs || 1000;
    this.agentKeepAliveTimeoutBuffer = options.agentKeepAliveTimeoutBuffer ?? 1000;
    this.maxSockets = options.maxSockets || CallableAgent.defaultMaxSockets;
    this.maxFreeSockets = options.maxFreeSockets || 256;
    this.maxTotalSockets = options.maxTotalSockets ?? Infinity;
    this.totalSocketCount = 0;
    this.scheduling = options.scheduling || 'lifo';
    if (this.scheduling !== 'lifo' && this.scheduling !== 'fifo') {
      throw invalidValue('scheduling', "must be one of: 'fifo', 'lifo'", this.scheduling);
    }
    if (!(this.maxTotalSockets > 0)) throw outOfRange('maxTotalSockets', '>= 1', this.maxTotalSockets);
    this.on('free', this._onFree);
  }

  static defaultMaxSockets = Infinity;

  /** @param {Options} options @param {Function} [_callback] @returns {Socket | undefined} */
  createConnection(options, _callback) {
    return require('../net/index.js').connect(options);
  }

  /** Requests with the same name can share sockets. @param {Options} [options] */
  getName({ host, port, localAddress, family, socketPath } = {}) {
    const name = `${host || 'localhost'}:${port || ''}:${localAddress || ''}`;
    return `${name}${family === 4 || family === 6 ? `:${family}` : ''}${socketPath ? `:${socketPath}` : ''}`;
  }

  /** @param {Request} request @param {Options} given */
  _optionsFor(request, given) {
    /** @type {Options} */
    const options = { ...given, ...this.options };
    if (options.socketPath) options.path = options.socketPath;
    options.servername ??= serverName(request, options);
    return options;
  }

  /** @param {Request} request @param {Options} given */
  addRequest(request, given) {
    const options = this._optionsFor(request, given);
    const name = this.getName(options);
    const idle = this.freeSockets[name];
    while (idle?.length > 0) {
      const socket = /** @type {Socket} */ (this.scheduling === 'fifo' ? idle.shift() : idle.pop());
      if (idle.length === 0) delete this.freeSockets[name];
      if (socket.destroyed) continue;
      this.reuseSocket(socket, request);
      (this.sockets[name] ??= []).push(socket);
      return this._assign(request, socket);
    }
    if (this._hasRoom(name)) return this._open(request, options);
    const resource = new AsyncResource('QueuedRequest');
    request._retry = () => resource.runInAsyncScope(this._open, this, request, options);
    (this.requests[name] ??= []).push(request);
    // An idle socket to another host must not keep it waiting.
    if (this.totalSocketCount >= this.maxTotalSockets) Object.values(this.freeSockets)[0]?.[0].destroy();
  }

  /** @param {string} name */
  _hasRoom(name) {
    return (
      (this.sockets[name]?.length ?? 0) < this.maxSockets && this.totalSocketCount < this.maxTotalSockets
    );
  }

  /** @param {Request} request @param {Options} options */
  _open(request, options) {
    this.createSocket(request, options, (error, socket) => {
      if (socket && !error) return this._assign(request, socket);
      request.onSocket(undefined, error);
      process.nextTick(() => this._openForWaiting(this.getName(options)));
    });
  }

  /** @param {Request} request @param {Socket} socket */
  _assign(request, socket) {
    request.onSocket(socket);
    const timeout = request.timeout ?? this.options.timeout;
    if (timeout != null && timeout !== socket.timeout) socket.setTimeout?.(timeout);
  }

  /** @param {Request} request @param {Options} given @param {(error?: Error | null, socket?: Socket) => void} callback */
  createSocket(request, given, callback) {
    const options = this._optionsFor(request, given);
    const name = this.getName(options);
    options.encoding = null;
    // The request answers its signal, and the socket may outlive it.
    options.signal = undefined;
    if (this.keepAlive) options.keepAliveInitialDelay = this.keepAliveMsecs;
    let isDone = false;
    /** @param {Error | null} error @param {Socket} socket */
    const done = (error, socket) => {
      if (isDone) return;
      isDone = true;
      if (error) return callback(error);
      (this.sockets[name] ??= []).push(socket);
      this.totalSocketCount++;
      const onFree = () => this.emit('free', socket, options);
      const onGone = () => {
        socket
          .removeListener('free', onFree)
          .removeListener('close', onGone)
          .removeListener('agentRemove', onGone);
        this.totalSocketCount--;
        this.removeSocket(socket, options);
      };
      socket.on('free', onFree).on('close', onGone).on('agentRemove', onGone);
      callback(null, socket);
    };
    const socket = this.createConnection(options, done);
    if (socket) done(null, socket);
  }

  /** @param {Socket} socket @param {Options} options */
  _onFree(socket, options) {
    if (!socket.writable) return void socket.destroy();
    const name = this.getName(options);
    const next = this._nextWaiting(name);
    if (next) return this._assign(next, socket);
    const idleCount = this.freeSockets[name]?.length ?? 0;
    const isWanted = this.totalSocketCount >= this.maxTotalSockets && Object.keys(this.requests).length > 0;
    if (
      !this.keepAlive ||
      isWanted ||
      idleCount >= this.maxFreeSockets ||
      this.keepSocketAlive(socket) === false
    ) {
      return void socket.destroy();
    }
    socket._httpMessage = null;
    remove(this.sockets, name, socket);
    (this.freeSockets[name] ??= []).push(socket);
    listenTo(socket);
  }

  /** @param {string} name */
  _nextWaiting(name) {
    const request = this.requests[name]?.shift();
    if (this.requests[name]?.length === 0) delete this.requests[name];
    return request;
  }

  /** @param {Socket} socket @param {Options} options */
  removeSocket(socket, options) {
    const name = this.getName(options);
    remove(this.sockets, name, socket);
    remove(this.freeSockets, name, socket);
    this._openForWaiting(name);
  }

  /** @param {string} preferred */
  _openForWaiting(preferred) {
    const name = [preferred, ...Object.keys(this.requests)].find(
      (it) => this.requests[it] && this._hasRoom(it),
    );
    if (name !== undefined) this._nextWaiting(name)?._retry?.();
  }

  /** @param {Socket} socket */
  keepSocketAlive(socket) {
    socket.setKeepAlive?.(true, this.keepAliveMsecs);
    socket.unref?.();
    // Give it up before the server does, or a request could meet the server's close.
    const seconds = /^timeout=(\d+)/.exec(socket._httpMessage?.res?.headers['keep-alive'] ?? '')?.[1];
    const allowed = seconds === undefined ? Infinity : +seconds * 1000 - this.agentKeepAliveTimeoutBuffer;
    if (allowed <= 0) return false;
    const timeout = Math.min(this.options.timeout || Infinity, allowed);
    socket.setTimeout?.(timeout === Infinity ? 0 : timeout);
    return true;
  }

  /** @param {Socket} socket @param {Request} request */
  reuseSocket(socket, request) {
    request.reusedSocket = true;
    socket.ref?.();
    // The idle time-out ends here. If the request has one of its own, `_assign` replaces it.
    if ((request.timeout ?? this.options.timeout) != null) socket._idleTimer?.refresh();
    else if (socket.timeout) socket.setTimeout(0);
  }

  destroy() {
    for (const socket of [this.freeSockets, this.sockets].flatMap(Object.values).flat()) socket.destroy();
  }
}

const CallableAgent = callable(Agent);

module.exports = { Agent: CallableAgent };
