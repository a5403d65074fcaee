'use strict';
// From a host name to an open connection: looks it up, and tries each address in turn.

const { clearTimeout, setTimeout } = require('node:timers');
const { codedTypeError, requireFunction, requireString } = require('pancake:checks');
const { addressFamily, connect, lostTime } = require('pancake:net');
const { defaults, requirePort } = require('./options.js');

/** @typedef {Network.Socket} Socket */

/** Owns each attempt until one succeeds. */
class Dialler {
  /** @type {string[]} */
  #addresses = [];
  /** @type {Error[]} */
  #errors = [];
  /** @type {NodeJS.Timeout | undefined} */
  #timer;
  #socket;
  #options;
  /** @type {number | undefined} */
  #port;

  /** @param {Socket} socket @param {Record<string, any>} options */
  constructor(socket, options) {
    this.#socket = socket;
    this.#options = options;
  }

  start() {
    const { path, port, host, lookup, family, hints } = this.#options;
    if (path) return this.#attempt(requireString('options.path', path));
    if (port === undefined && path === undefined) {
      const message = 'The "options" or "port" or "path" argument must be specified';
      throw codedTypeError('ERR_MISSING_ARGS', message);
    }
    this.#port = requirePort('Port', port ?? 0);
    const name = requireString('options.host', host || 'localhost');
    if (addressFamily(name) !== 0) return process.nextTick(() => this.#attempt(name));
    const all = !family && (this.#options.autoSelectFamily ?? defaults.autoSelectFamily);
    const resolve =
      lookup === undefined ? require('node:dns').lookup : requireFunction('options.lookup', lookup);
    this.#socket._host = name;
    resolve(name, all ? { family, hints, all } : { family, hints }, this.#onLookup.bind(this, name));
  }

  cancel() {
    clearTimeout(this.#timer);
  }

  get #isCurrent() {
    return this.#socket._dialler === this;
  }

  /** @param {string} name @param {Error | null} error @param {any} found @param {number} family */
  #onLookup(name, error, found, family) {
    const results = Array.isArray(found) ? found : [{ address: found, family }];
    for (const result of results) {
      if (this.#isCurrent) this.#socket.emit('lookup', error, result.address, result.family, name);
    }
    if (!this.#isCurrent) return;
    this.#addresses = results.map((result) => result.address).filter((ip) => addressFamily(ip) !== 0);
    if (this.#addresses.length === 0) {
      error ??= codedTypeError('ERR_INVALID_IP_ADDRESS', `Invalid IP address: ${results[0]?.address}`);
    }
    if (error) this.#socket.destroy(error);
    else this.#tryNext();
  }

  #tryNext() {
    this.#attempt(/** @type {string} */ (this.#addresses.shift()));
    if (this.#addresses.length === 0 || !this.#isCurrent) return;
    const patience = this.#options.autoSelectFamilyAttemptTimeout ?? defaults.autoSelectFamilyAttemptTimeout;
    const error = () =>
      Object.assign(new Error('connect ETIMEDOUT'), { code: 'ETIMEDOUT', syscall: 'connect' });
    let lost = lostTime();
    const expire = () => {
      if (lost === lostTime()) return this._onError(error());
      lost = lostTime();
      this.#timer?.refresh();
    };
    this.#timer = setTimeout(expire, patience);
  }

  /** @param {string} address */
  #attempt(address) {
    if (!this.#isCurrent) return;
    const { localPort, localAddress = localPort && (addressFamily(address) === 6 ? '::' : '0.0.0.0') } =
      this.#options;
    try {
      this.#socket._handle?.close();
      this.#socket._handle = connect(address, this.#port, localAddress, localPort);
      this.#socket._handle.setOwner(this);
    } catch (error) {
      this.#socket.destroy(/** @type {Error} */ (error));
    }
  }

  _onConnect() {
    this.cancel();
    this.#socket._onConnect();
  }

  /** @param {Error & { code?: string }} error */
  _onError(error) {
    this.cancel();
    if (this.#errors.push(error) === 1 && this.#addresses.length === 0) this.#socket.destroy(error);
    else if (this.#addresses.length > 0) this.#tryNext();
    else {
      const { code } = /** @type {typeof error} */ (this.#errors[0]);
      this.#socket.destroy(Object.assign(new AggregateError(this.#errors), { code }));
    }
  }
}

module.exports = { Dialler };
