'use strict';
// `http.Server`, on top of any server of connections.

const { clearTimeout, setTimeout } = require('node:timers');
const { lostTime } = require('pancake:net');
const { invalidType, outOfRange, requireInteger, unsupported } = require('pancake:checks');
const { callable } = require('../classes.js');
const net = require('../net/server.js');
const { Incoming } = require('./incoming.js');
const { Peer } = require('./peer.js');
const { Response } = require('./response.js');

/** @typedef {Network.Socket} Socket */

/** @param {typeof net.Server} Base @param {string} event The one that announces a usable connection. */
function serverOver(Base, event) {
  class Server extends Base {
    /** @param {any} [options] @param {(...args: any[]) => void} [listener] */
    constructor(options, listener) {
      if (typeof options === 'function') [options, listener] = [{}, options];
      if (typeof (options ??= {}) !== 'object') throw invalidType('options', 'of type object', options);
      if (options.insecureHTTPParser) throw unsupported('insecureHTTPParser');
      const ALPNProtocols = options.ALPNProtocols ?? ['http/1.1'];
      super({ ...options, ALPNProtocols, allowHalfOpen: true, noDelay: options.noDelay ?? true });
      /** @param {string} name @param {number} usual */
      const number = (name, usual) => requireInteger(name, options[name] ?? usual, 0);
      this.requestTimeout = number('requestTimeout', 300_000);
      this.headersTimeout = number('headersTimeout', Math.min(60_000, this.requestTimeout));
      if (this.requestTimeout > 0 && this.headersTimeout > this.requestTimeout) {
        throw outOfRange('headersTimeout', '<= requestTimeout', this.headersTimeout);
      }
      this.keepAliveTimeout = number('keepAliveTimeout', 5000);
      this.keepAliveTimeoutBuffer = number('keepAliveTimeoutBuffer', 1000);
      this.connectionsCheckingInterval = number('connectionsCheckingInterval', 30_000);
      this.maxHeaderSize = number('maxHeaderSize', 0) || undefined;
      this.timeout = 0;
      /** @type {number | null} */
      this.maxHeadersCount = null;
      this.maxRequestsPerSocket = 0;
      this.httpAllowHalfOpen = false;
      this.requireHostHeader = options.requireHostHeader ?? true;
      this.joinDuplicateHeaders = options.joinDuplicateHeaders;
      this.rejectNonStandardBodyWrites = Boolean(options.rejectNonStandardBodyWrites);
      this.shouldUpgradeCallback = options.shouldUpgradeCallback ?? (() => this.listenerCount('upgrade') > 0);
      this._uniqueHeaders = options.uniqueHeaders;
      /** Whether responses need no settings. */
      this._isPlain = !this._uniqueHeaders && !this.rejectNonStandardBodyWrites;
      this._Request = options.IncomingMessage ?? Incoming;
      this._Response = options.ServerResponse ?? Response;
      /** @type {Set<Network.Peer>} */
      this._peers = new Set();
      /** @type {NodeJS.Timeout | null} */
      this._sweeper = null;
      this._hint = { timeout: 0, most: 0, line: '' };
      if (listener) this.on('request', listener);
      this.on(event, (/** @type {Socket} */ socket) => {
        this._peers.add(new Peer(this, socket));
        if (this._sweeper === null) this._planSweep();
      });
    }

    /** One timer serves all the time-outs of all connections, so that a request costs none. */
    _planSweep() {
      const limits = [this.headersTimeout, this.requestTimeout, this.keepAliveTimeout].filter((it) => it > 0);
      const period = Math.max(5, Math.min(Math.min(...limits) / 10, this.connectionsCheckingInterval, 1000));
      const lostBefore = lostTime();
      const sweep = () => {
        const elapsed = Math.max(0, period - (lostTime() - lostBefore));
        this._planSweep();
        for (const peer of this._peers) peer.sweep(elapsed);
      };
      this._sweeper = setTimeout(sweep, period).unref();
    }

    /** @param {Network.Peer} peer */
    _forget(peer) {
      if (!this._peers.delete(peer) || this._peers.size > 0) return;
      clearTimeout(this._sweeper ?? undefined);
      this._sweeper = null;
    }

    _keepAliveLine() {
      const { keepAliveTimeout: timeout, maxRequestsPerSocket: most, _hint: hint } = this;
      if (hint.timeout === timeout && hint.most === most) return hint.line;
      const line = `Keep-Alive: timeout=${Math.floor(timeout / 1000)}${most > 0 ? `, max=${+most}` : ''}\r\n`;
      return (this._hint = { timeout, most, line: timeout ? line : '' }).line;
    }

    /** @param {(error?: Error) => void} [callback] */
    close(callback) {
      this.closeIdleConnections();
      return super.close(callback);
    }

    closeAllConnections() {
      for (const peer of this._peers) peer.socket.destroy();
    }

    closeIdleConnections() {
      for (const peer of this._peers) peer.closeIfIdle();
    }

    /** @param {number} delay @param {(socket: Socket) => void} [callback] */
    setTimeout(delay, callback) {
      this.timeout = delay;
      return callback ? this.on('timeout', callback) : this;
    }

    /** @param {Error} error @param {string} rejected @param {unknown} _request @param {any} response */
    [Symbol.for('nodejs.rejection')](error, rejected, _request, response) {
      if (rejected !== 'request') return void this.emit('error', error);
      if (response.headersSent) return void response.destroy();
      for (const name of response.getHeaderNames()) response.removeHeader(name);
      response.statusCode = 500;
      response.end('Internal Server Error');
    }
  }
  return callable(Server);
}

module.exports = { Server: serverOver(net.Server, 'connection'), serverOver };
