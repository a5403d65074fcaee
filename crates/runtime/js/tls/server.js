'use strict';
// `tls.Server`

const { clearTimeout, setTimeout } = require('node:timers');
const { codedError } = require('pancake:checks');
const net = require('../net/server.js');
const { SecureContext } = require('./context.js');
const { TLSSocket } = require('./socket.js');

class Server extends net.Server {
  /** @param {any} [options] @param {(socket: Network.TLSSocket) => void} [listener] */
  constructor(options, listener) {
    if (typeof options === 'function') [options, listener] = [{}, options];
    super((options ??= {}));
    this.requestCert = options.requestCert === true;
    this.rejectUnauthorized = options.rejectUnauthorized !== false;
    this.ALPNProtocols = options.ALPNProtocols;
    this._handshakeTimeout = options.handshakeTimeout || 120_000;
    this._secureContext = new SecureContext(options);
    this.on('connection', this._secure);
    if (listener) this.on('secureConnection', listener);
  }

  /** @param {Record<string, any>} options */
  setSecureContext(options) {
    this._secureContext = new SecureContext(options);
  }

  /** @param {Network.Socket} plain */
  _secure(plain) {
    const { requestCert, rejectUnauthorized, ALPNProtocols, _secureContext: secureContext } = this;
    const socket = new TLSSocket(plain, {
      isServer: true,
      requestCert,
      rejectUnauthorized,
      ALPNProtocols,
      secureContext,
    });
    const expire = () => socket.destroy(codedError('ERR_TLS_HANDSHAKE_TIMEOUT', 'TLS handshake timeout'));
    const timer = setTimeout(expire, this._handshakeTimeout).unref();
    const stopTimer = () => clearTimeout(timer);
    /** @param {Error} error */
    const onError = (error) => this.emit('tlsClientError', error, socket);
    socket.server = this;
    socket.on('error', onError).on('close', stopTimer);
    socket.once('secure', () => {
      stopTimer();
      socket.removeListener('error', onError).removeListener('close', stopTimer);
      this.emit('secureConnection', socket);
    });
  }
}

module.exports = { Server };
