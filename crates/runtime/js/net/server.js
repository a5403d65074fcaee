'use strict';
// `net.Server`: listens, and makes a socket of each connection.

const EventEmitter = require('node:events');
const { codedError, invalidType, invalidValue, unsupported } = require('pancake:checks');
const { addressFamily, listen } = require('pancake:net');
const { checkSignalOption, obeyUntil } = require('../abort.js');
const { root } = require('../classes.js');
const { readArguments, requirePort } = require('./options.js');
const { Socket } = require('./socket.js');

/** @import { Connection, Handle } from 'pancake:net' */

/** Lets other users reach a Unix socket. @param {string} path @param {import('node:net').ListenOptions} options */
function share(path, { readableAll, writableAll }) {
  if (!readableAll && !writableAll) return;
  const { chmodSync, statSync } = require('node:fs');
  chmodSync(path, statSync(path).mode | (readableAll ? 0o444 : 0) | (writableAll ? 0o222 : 0));
}

class Server extends root(EventEmitter) {
  /** @param {any} [options] @param {(socket: Network.Socket) => void} [listener] */
  constructor(options, listener) {
    super();
    if (typeof options === 'function') [options, listener] = [{}, options];
    if (typeof (options ??= {}) !== 'object') throw invalidType('options', 'of type object', options);
    if (listener) this.on('connection', listener);
    /** @type {Handle | null} */
    this._handle = null;
    this._connections = 0;
    /** @type {string | undefined} */
    this._path = undefined;
    /** Changed by `listen` and `close`, so that a late step of an earlier `listen` does nothing. */
    this._attempt = 0;
    this._isReferenced = true;
    /** @type {number | undefined} */
    this.maxConnections = undefined;
    this.allowHalfOpen = Boolean(options.allowHalfOpen);
    this.pauseOnConnect = Boolean(options.pauseOnConnect);
    this.noDelay = Boolean(options.noDelay);
    this.keepAlive = Boolean(options.keepAlive);
    this.keepAliveInitialDelay = options.keepAliveInitialDelay ?? 0;
    this.highWaterMark = options.highWaterMark;
  }

  /** @param {any[]} args */
  listen(...args) {
    const [given, callback] = readArguments(args);
    if (this._handle !== null) {
      throw codedError(
        'ERR_SERVER_ALREADY_LISTEN',
        'Listen method has been called more than once without closing.',
      );
    }
    if (given.fd !== undefined || given._handle) throw unsupported('listening on a descriptor or a handle');
    if (!('port' in given || given.path))
      throw invalidValue('options', 'must have the property "port" or "path"', given);
    const port =
      given.path && given.port === undefined ? undefined : requirePort('options.port', given.port ?? 0);
    checkSignalOption(given.signal);
    const options = { backlog: args.slice(1).find((arg) => typeof arg === 'number'), ...given };
    const attempt = ++this._attempt;
    if (callback) this.once('listening', callback);
    obeyUntil(given.signal, this, 'close', () => this.close());

    this._path = port === undefined ? given.path : undefined;
    if (this._path !== undefined || !given.host) {
      this._bind(this._path, port, options);
    } else if (addressFamily(given.host) !== 0) {
      process.nextTick(() => attempt === this._attempt && this._bind(given.host, port, options));
    } else {
      require('node:dns').lookup(given.host, (error, address) => {
        if (attempt !== this._attempt) return;
        if (error) this.emit('error', error);
        else this._bind(address, port, options);
      });
    }
    return this;
  }

  /** @param {string | undefined} address @param {number | undefined} port @param {import('node:net').ListenOptions} options */
  _bind(address, port, options) {
    const attempt = this._attempt;
    try {
      this._handle = listen(address ?? '::', port, options, this._onAccept.bind(this));
      if (this._path !== undefined) share(this._path, options);
    } catch (error) {
      this._handle?.close();
      this._handle = null;
      const lacksIPv6 = ['EAFNOSUPPORT', 'EADDRNOTAVAIL'].includes(
        /** @type {Error & { code: string }} */ (error).code,
      );
      if (address === undefined && lacksIPv6) this._bind('0.0.0.0', port, options);
      else process.nextTick(() => this.emit('error', error));
      return;
    }
    if (!this._isReferenced) this._handle.keepAlive(false);
    process.nextTick(() => attempt === this._attempt && this.emit('listening'));
  }

  /** @param {Error | null} error @param {Connection} handle */
  _onAccept(error, handle) {
    // Those callers have been turned away and the server is sound, so an unheard error must not end it.
    if (error) return void (this.listenerCount('error') > 0 && this.emit('error', error));
    if (this._connections >= (this.maxConnections ?? Infinity)) return this._drop(handle);
    const socket = new Socket({
      handle,
      allowHalfOpen: this.allowHalfOpen,
      pauseOnCreate: this.pauseOnConnect,
      noDelay: this.noDelay,
      keepAlive: this.keepAlive,
      keepAliveInitialDelay: this.keepAliveInitialDelay,
      highWaterMark: this.highWaterMark,
    });
    socket.server = socket._server = this;
    this._connections++;
    this.emit('connection', socket);
  }

  /** @param {Connection} handle */
  _drop(handle) {
    const [local, remote] = [handle.localAddress(), handle.remoteAddress()];
    handle.close();
    this.emit('drop', {
      localAddress: local?.address,
      localPort: local?.port,
      localFamily: local?.family,
      remoteAddress: remote?.address,
      remotePort: remote?.port,
      remoteFamily: remote?.family,
    });
  }

  _onConnectionClosed() {
    this._connections--;
    this._announceIfClosed();
  }

  _announceIfClosed() {
    if (this._handle === null && this._connections === 0) process.nextTick(() => this.emit('close'));
  }

  /** @param {(error?: Error) => void} [callback] */
  close(callback) {
    const error = this._handle ? [] : [codedError('ERR_SERVER_NOT_RUNNING', 'Server is not running.')];
    if (typeof callback === 'function') this.once('close', () => callback.call(this, ...error));
    this._attempt++;
    this._handle?.close();
    this._handle = null;
    this._announceIfClosed();
    return this;
  }

  async [Symbol.asyncDispose]() {
    if (this._handle) await new Promise((resolve) => this.close(resolve));
  }

  get listening() {
    return this._handle !== null;
  }

  address() {
    return this._handle && (this._path ?? this._handle.localAddress());
  }

  /** @param {(error: null, count: number) => void} callback */
  getConnections(callback) {
    process.nextTick(callback, null, this._connections);
    return this;
  }

  ref() {
    this._isReferenced = true;
    this._handle?.keepAlive(true);
    return this;
  }

  unref() {
    this._isReferenced = false;
    this._handle?.keepAlive(false);
    return this;
  }
}

module.exports = { Server };
