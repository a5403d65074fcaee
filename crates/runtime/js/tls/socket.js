'use strict';
// `TLSSocket`: a socket whose connection, its own or another socket's, gains TLS once it is open.
//
// Until the peer has been accepted, writes wait and nothing is read.

const { Buffer } = require('node:buffer');
const { codedError, unsupported } = require('pancake:checks');
const { secure } = require('pancake:tls');
const { bytesOf } = require('../bytes.js');
const { Socket } = require('../net/socket.js');
const { SecureContext } = require('./context.js');

/** @import { Connection } from 'pancake:net' */

/** A list of names, or the same with each after a byte of its length. @param {unknown} given @returns {(string | Uint8Array)[]} */
function protocolsOf(given) {
  const bytes = bytesOf(given);
  if (!bytes) return /** @type {string[] | undefined} */ (given) ?? [];
  const names = [];
  for (let at = 0; at < bytes.length; at += 1 + bytes[at])
    names.push(bytes.subarray(at + 1, at + 1 + bytes[at]));
  return names;
}

class TLSSocket extends Socket {
  /** @param {Network.Socket} [plain] @param {Record<string, any>} [options] */
  constructor(plain, options = {}) {
    const { highWaterMark, noDelay, keepAlive, keepAliveInitialDelay, onread, signal } = options;
    const { allowHalfOpen } = plain ?? options;
    super({ allowHalfOpen, highWaterMark, noDelay, keepAlive, keepAliveInitialDelay, onread, signal });
    if (plain && !(plain instanceof Socket)) throw unsupported('TLS over a stream that is no net.Socket');
    this.encrypted = true;
    this.authorized = false;
    /** @type {string | null} */
    this.authorizationError = null;
    /** @type {string | false | null} */
    this.alpnProtocol = null;
    /** @type {string | false | null} */
    this.servername = options.servername ?? null;
    this._isSecuring = true;
    this._options = options;
    /** @type {import('pancake:tls').Context} */
    this._context = (options.secureContext ?? new SecureContext(options)).context;
    /** @type {import('pancake:tls').Session | null} */
    this._session = null;
    this._parent = plain ?? null;
    if (plain) this._takeOver(plain);
  }

  /** @param {Network.Socket} plain */
  _takeOver(plain) {
    const start = () => {
      if (this.destroyed || plain.destroyed) return;
      // What was written in the clear goes first.
      if (plain.writableLength > 0) return void plain.write('', start);
      if (plain._handle === null || plain.connecting || plain._isSecuring) {
        return void plain.once(plain._isSecuring ? 'secure' : 'connect', start);
      }
      const side = plain._readableState;
      const received = Buffer.concat(side.buffer.splice(0).slice(side.bufferIndex));
      side.length = side.bufferIndex = 0;
      this._handle = plain._handle;
      this._onOpen(received);
    };
    this.connecting = plain.connecting || plain._handle === null;
    plain.on('error', (error) => this.destroy(error)).on('close', () => this.destroy());
    if (plain.destroyed) process.nextTick(() => this.destroy());
    start();
  }

  _onConnect() {
    if (this._session === null) this._onOpen(Buffer.alloc(0));
    else this._onHandshake(this._session);
  }

  /** @param {Buffer} received */
  _onOpen(received) {
    const { isServer, requestCert, ALPNProtocols } = this._options;
    const handle = /** @type {Connection} */ (this._handle);
    const wasConnecting = this.connecting;
    const protocols = protocolsOf(ALPNProtocols);
    this.connecting = false;
    this._dialler = null;
    try {
      const servername = this.servername || '';
      this._session = secure(handle, this._context, {
        isServer,
        requestCert,
        servername,
        protocols,
        received,
      });
    } catch (error) {
      return void this.destroy(/** @type {Error} */ (error));
    }
    this._adopt(handle);
    if (wasConnecting) this.emit('connect');
  }

  /** @param {import('pancake:tls').Session} session */
  _onHandshake(session) {
    const { isServer, requestCert, rejectUnauthorized, checkServerIdentity, host } = this._options;
    const agreement = session.agreement();
    this.alpnProtocol = agreement.protocol;
    this.servername = (isServer ? agreement.servername : this.servername) || false;
    if (!isServer || requestCert) {
      let error = session.judge(this._context);
      try {
        error ??= checkServerIdentity?.(this.servername || host, this.getPeerCertificate(true));
      } catch (thrown) {
        this.destroy();
        throw thrown;
      }
      this.authorized = !error;
      if (error) this.authorizationError = error.code || error.message;
      if (error && rejectUnauthorized !== false) return void this.destroy(error);
    }
    const held = this._held;
    this._isSecuring = false;
    this._held = null;
    // A listener may still refuse the peer, by destroying the socket before any write has gone.
    this.emit('secure');
    if (!isServer) this.emit('secureConnect');
    if (!this.destroyed) held?.();
  }

  /** @param {Buffer} bytes */
  _onData(bytes) {
    this._parent?._idleTimer?.refresh();
    super._onData(bytes);
  }

  /** @param {Error & { code?: string }} error */
  _onError(error) {
    if (this._isSecuring && error.code === 'ECONNRESET') {
      const message = 'Client network socket disconnected before secure TLS connection was established';
      error = codedError('ECONNRESET', this._options.isServer ? 'socket hang up' : message);
    }
    const cause = this._session?.error();
    // Node blames the write that was waiting, and programs know that code.
    if (cause && this._held !== null) Object.assign(cause, { code: 'EPROTO', syscall: 'write' });
    this.destroy(cause ?? error);
  }

  /** @param {Error | null} error @param {(error?: Error | null) => void} callback */
  _destroy(error, callback) {
    super._destroy(error, callback);
    this._parent?.destroy();
  }

  /** @param {boolean} [withIssuers] */
  getPeerCertificate(withIssuers) {
    const own = this._session?.peerCertificate(0);
    for (let last = own, index = 1; last && withIssuers; index++) {
      const isRoot = JSON.stringify(last.subject) === JSON.stringify(last.issuer);
      const issuer = isRoot ? last : this._session?.peerCertificate(index);
      if (issuer) last.issuerCertificate = issuer;
      last = isRoot ? undefined : issuer;
    }
    return own ?? {};
  }

  getProtocol() {
    return this.destroyed ? null : (this._session?.agreement().version ?? null);
  }

  getCipher() {
    const { cipher, version } = this._session?.agreement() ?? {};
    if (!cipher) return undefined;
    // OpenSSL has names of its own for the suites of TLS 1.2.
    const own = cipher
      .replace(/^TLS_|WITH_|(?<=POLY1305).*/g, '')
      .replace('AES_', 'AES')
      .replaceAll('_', '-');
    return { name: version === 'TLSv1.2' ? own : cipher, standardName: cipher, version };
  }

  isSessionReused() {
    return false;
  }

  get secureConnecting() {
    return this._isSecuring;
  }
}

module.exports = { TLSSocket };
