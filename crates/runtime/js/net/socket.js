'use strict';
// `net.Socket`: a duplex stream over a connection.

const { clearTimeout, setTimeout } = require('node:timers');
const { codedError, requireFunction, unsupported } = require('pancake:checks');
const Duplex = require('../stream/duplex.js');
const { root } = require('../classes.js');
const { readArguments, requireTimeout } = require('./options.js');

/** @import { Address, Chunk, Connection } from 'pancake:net' */
/** @typedef {(error?: Error | null) => void} Callback */

const LONGEST_DELAY = 2 ** 31 - 1;

/** @param {Socket} socket */
const expire = (socket) => socket._onTimeout();

class Socket extends root(
  /** @type {new (options: object) => Network.SocketBase} */ (/** @type {unknown} */ (Duplex)),
) {
  /** @param {Record<string, any>} [options] `handle` is a connection that is open already. */
  constructor(options = {}) {
    super({
      ...options,
      allowHalfOpen: Boolean(options.allowHalfOpen),
      autoDestroy: true,
      decodeStrings: false,
      emitClose: false,
    });
    if (options.fd !== undefined) throw unsupported('sockets made from descriptors');
    if (options.onread) throw unsupported('the onread option');
    this.connecting = false;
    /** Writes wait, since TLS has not yet accepted the peer. */
    this._isSecuring = false;
    /** @type {Connection | null} */
    this._handle = null;
    /** @type {Network.Dialler | null} */
    this._dialler = null;
    /** @type {string | null} */
    this._host = null;
    /** @type {any} */
    this.server = null;
    /** @type {any} */
    this._server = null;
    /** @type {number | undefined} */
    this.timeout = undefined;
    /** @type {NodeJS.Timeout | null} */
    this._idleTimer = null;
    /** Waits for the connection to send what it has kept. @type {Callback | null} */
    this._sending = null;
    /** The write or end that waits for the connection to open. @type {(() => void) | null} */
    this._held = null;
    /** @type {Address | undefined} */
    this._peer = undefined;
    this._isReferenced = true;
    this._wantsBytes = !options.pauseOnCreate;
    this._noDelay = Boolean(options.noDelay);
    /** Seconds, or -1 when it is off. */
    this._keepAliveDelay = options.keepAlive ? Math.floor((options.keepAliveInitialDelay ?? 0) / 1000) : -1;
    /** What earlier connections moved. */
    this._bytesRead = 0;
    this._bytesWritten = 0;
    if (options.pauseOnCreate) this.pause();
    if (options.handle) this._adopt(options.handle);
  }

  /** @param {Connection} handle */
  _adopt(handle) {
    this._handle = handle;
    handle.setOwner(this);
    if (this._noDelay) handle.setNoDelay(true);
    if (this._keepAliveDelay >= 0) handle.setKeepAlive(true, this._keepAliveDelay);
    if (!this._isReferenced) handle.keepAlive(false);
    if (this._wantsBytes && this.readable) handle.setReading(true);
  }

  /** @param {any[]} args */
  connect(...args) {
    const [options, callback] = readArguments(args);
    if (this.destroyed) {
      this._undestroy();
      this._peer = undefined;
      this._wantsBytes = true;
    } else if (this._handle !== null || this.connecting) {
      const code = this.connecting ? 'EALREADY' : 'EISCONN';
      process.nextTick(() =>
        this.destroy(Object.assign(codedError(code, `connect ${code}`), { syscall: 'connect' })),
      );
      return this;
    }
    if (callback) this.once('connect', callback);
    const { Dialler } = require('./dial.js');
    this.connecting = true;
    this._dialler = new Dialler(this, options);
    this._idleTimer?.refresh();
    this._dialler.start();
    return this;
  }

  _onConnect() {
    const held = this._held;
    this.connecting = false;
    this._dialler = this._held = null;
    this._adopt(/** @type {Connection} */ (this._handle));
    this._idleTimer?.refresh();
    held?.();
    this.emit('connect');
    this.emit('ready');
  }

  /** @param {Buffer} bytes */
  _onData(bytes) {
    this._idleTimer?.refresh();
    const side = this._readableState;
    // A flowing stream would hand them straight on, and then spend a tick on asking for more.
    const isDirect = side.flowing && side.dataListening && side.length === 0 && side.decoder === null;
    if (isDirect && side.dataEmitted && side.pipes.length === 0) this.emit('data', bytes);
    else if (!this.push(bytes)) this._setReading(false);
  }

  _onEnd() {
    this.push(null);
    // The end is announced even if nobody reads.
    this.read(0);
  }

  _onSent() {
    const callback = this._sending;
    this._sending = null;
    this._idleTimer?.refresh();
    callback?.();
  }

  /** @param {Error} error */
  _onError(error) {
    this.destroy(error);
  }

  /** @param {boolean} on */
  _setReading(on) {
    this._wantsBytes = on;
    if (!this.connecting) this._handle?.setReading(on);
  }

  _read() {
    if (!this._wantsBytes) this._setReading(true);
  }

  /**
   * Sends chunks with their encodings, or with none, the end.
   * @param {(Chunk | undefined)[] | null} parts
   * @param {Callback} callback
   */
  _send(parts, callback) {
    const handle = this._handle;
    this._idleTimer?.refresh();
    if (this.connecting || this._isSecuring) {
      this._held = () => this._send(parts, callback);
    } else if (handle === null) {
      return callback(parts && codedError('ERR_SOCKET_CLOSED', 'Socket is closed'));
    } else if (parts === null) {
      handle.shutdown();
    } else if (handle.write(...parts)) {
      this._sending = null;
      return callback();
    }
    this._sending = callback;
  }

  /** Whether a write would go straight to the connection, so that `_writeNow` may be used. */
  _isIdle() {
    const side = this._writableState;
    const isFree = side.length === 0 && side.corked === 0 && !side.writing && !side.ending;
    return isFree && this._handle !== null && !this.connecting && !this._isSecuring && this.write === write;
  }

  /**
   * Sends a chunk amid Latin-1 texts. If false, some is kept, and the next write waits for it.
   * @param {string} head @param {string} before
   * @param {Chunk} chunk @param {string | undefined} encoding @param {string} after
   */
  _writeNow(head, before, chunk, encoding, after) {
    this._idleTimer?.refresh();
    return /** @type {Connection} */ (this._handle).write(
      head,
      'latin1',
      before,
      'latin1',
      chunk,
      encoding,
      after,
      'latin1',
    );
  }

  /** @param {Chunk} chunk @param {string} encoding @param {Callback} callback */
  _write(chunk, encoding, callback) {
    this._send([chunk, encoding], callback);
  }

  /** @param {{ chunk: Chunk, encoding: string }[]} writes @param {Callback} callback */
  _writev(writes, callback) {
    const parts = [];
    for (const { chunk, encoding } of writes) parts.push(chunk, encoding);
    // A call takes only so many arguments.
    if (parts.length <= 2000) return this._send(parts, callback);
    const buffers = writes.map(({ chunk, encoding }) =>
      typeof chunk === 'string' ? Buffer.from(chunk, /** @type {BufferEncoding} */ (encoding)) : chunk,
    );
    this._send([Buffer.concat(/** @type {Buffer[]} */ (buffers))], callback);
  }

  /** @param {Callback} callback */
  _final(callback) {
    this._send(null, callback);
  }

  /** @param {any} chunk @param {any} [encoding] @param {any} [callback] @returns {boolean} */
  write(chunk, encoding, callback) {
    if (this.allowHalfOpen || !this.writableEnded || !this.readableEnded)
      return super.write(chunk, encoding, callback);
    const error = codedError('EPIPE', 'This socket has been ended by the other party');
    const done = typeof encoding === 'function' ? encoding : callback;
    if (typeof done === 'function') process.nextTick(done, error);
    this.destroy(error);
    return false;
  }

  /** @param {Error | null} error @param {Callback} callback */
  _destroy(error, callback) {
    const { _handle: handle, _sending: sending, _server: server } = this;
    const unsent = this.connecting
      ? () =>
          codedError(
            'ERR_SOCKET_CLOSED_BEFORE_CONNECTION',
            'Socket closed before the connection was established',
          )
      : () => error ?? Object.assign(codedError('ECANCELED', 'write ECANCELED'), { syscall: 'write' });
    this._bytesRead = this.bytesRead;
    this._bytesWritten += handle?.bytesWritten ?? 0;
    this._dialler?.cancel();
    clearTimeout(this._idleTimer ?? undefined);
    this.connecting = false;
    this._handle = this._dialler = this._sending = this._held = this._idleTimer = this._server = null;
    const closed = () => {
      sending?.(unsent());
      this.emit('close', Boolean(error));
    };
    handle?.close(closed);
    callback(error);
    if (handle === null) process.nextTick(closed);
    server?._onConnectionClosed();
  }

  destroySoon() {
    if (this.writable) this.end();
    if (this.writableFinished) this.destroy();
    else this.once('finish', this.destroy);
  }

  /** @returns {this} */
  resetAndDestroy() {
    if (this.connecting) return this.once('connect', this.resetAndDestroy);
    this._handle?.resetOnClose();
    return this.destroy(this._handle ? undefined : codedError('ERR_SOCKET_CLOSED', 'Socket is closed'));
  }

  /** @param {number} delay @param {() => void} [callback] */
  setTimeout(delay, callback) {
    if (this.destroyed) return this;
    requireTimeout('msecs', delay);
    if (callback !== undefined)
      this[delay === 0 ? 'removeListener' : 'once']('timeout', requireFunction('callback', callback));
    if (this._idleTimer !== null) clearTimeout(this._idleTimer);
    this.timeout = delay;
    this._idleTimer =
      delay === 0 ? null : setTimeout(expire, delay < LONGEST_DELAY ? delay : LONGEST_DELAY, this).unref();
    return this;
  }

  _onTimeout() {
    this.emit('timeout');
  }

  setNoDelay(on = true) {
    this._noDelay = Boolean(on);
    this._handle?.setNoDelay(this._noDelay);
    return this;
  }

  setKeepAlive(on = false, delay = 0) {
    const seconds = on ? Math.floor(delay / 1000) : -1;
    if (seconds !== this._keepAliveDelay) this._handle?.setKeepAlive(Boolean(on), seconds);
    this._keepAliveDelay = seconds;
    return this;
  }

  ref() {
    this._handle?.keepAlive(true);
    this._isReferenced = true;
    return this;
  }

  unref() {
    this._isReferenced = false;
    this._handle?.keepAlive(false);
    return this;
  }

  /** @returns {Partial<Address>} */
  address() {
    return this._handle?.localAddress() ?? {};
  }

  /** It is kept, since programs log it after the connection has closed. */
  _remote() {
    return (this._peer ??= this.connecting ? undefined : this._handle?.remoteAddress());
  }

  get remoteAddress() {
    return this._remote()?.address;
  }

  get remoteFamily() {
    return this._remote()?.family;
  }

  get remotePort() {
    return this._remote()?.port;
  }

  get localAddress() {
    return this.address().address;
  }

  get localFamily() {
    return this.address().family;
  }

  get localPort() {
    return this.address().port;
  }

  get bytesRead() {
    return this._bytesRead + (this._handle?.bytesRead ?? 0);
  }

  get bytesWritten() {
    let count = this._bytesWritten + (this._handle?.bytesWritten ?? 0);
    if (this.connecting) return count + this.writableLength;
    for (const { chunk, encoding } of this.writableBuffer) count += Buffer.byteLength(chunk, encoding);
    return count;
  }

  get bufferSize() {
    return this._handle ? this.writableLength : undefined;
  }

  get pending() {
    return this._handle === null || this.connecting;
  }

  get readyState() {
    if (this.connecting) return 'opening';
    if (this.readable) return this.writable ? 'open' : 'readOnly';
    return this.writable ? 'writeOnly' : 'closed';
  }
}

const { write } = Socket.prototype;

module.exports = { Socket };
