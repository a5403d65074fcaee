'use strict';
// `node:net`

const { requireInteger } = require('pancake:checks');
const { addressFamily } = require('pancake:net');
const { callable } = require('../classes.js');
const { defaults, readArguments } = require('./options.js');
const { Server } = require('./server.js');
const { Socket } = require('./socket.js');

/** @param {any[]} args */
function connect(...args) {
  const [options, callback] = readArguments(args);
  const socket = new Socket(options);
  if (options.timeout) socket.setTimeout(options.timeout);
  return socket.connect(options, callback);
}

const CallableSocket = callable(Socket);

module.exports = {
  connect,
  createConnection: connect,
  /** @param {any} [options] @param {any} [listener] */
  createServer: (options, listener) => new Server(options, listener),
  isIP: addressFamily,
  /** @param {string} text */
  isIPv4: (text) => addressFamily(text) === 4,
  /** @param {string} text */
  isIPv6: (text) => addressFamily(text) === 6,
  Server: callable(Server),
  Socket: CallableSocket,
  Stream: CallableSocket,
  getDefaultAutoSelectFamily: () => defaults.autoSelectFamily,
  /** @param {boolean} on */
  setDefaultAutoSelectFamily(on) {
    defaults.autoSelectFamily = on;
  },
  getDefaultAutoSelectFamilyAttemptTimeout: () => defaults.autoSelectFamilyAttemptTimeout,
  /** @param {number} delay */
  setDefaultAutoSelectFamilyAttemptTimeout(delay) {
    defaults.autoSelectFamilyAttemptTimeout = Math.max(10, requireInteger('value', delay, 1));
  },
};
