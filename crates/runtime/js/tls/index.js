'use strict';
// `node:tls`

const { systemRoots } = require('pancake:tls');
const { addressFamily } = require('pancake:net');
const { exportLazily } = require('../lazy.js');
const { callable } = require('../classes.js');
const { readArguments } = require('../net/options.js');
const { SecureContext } = require('./context.js');
const { checkServerIdentity } = require('./identity.js');
const { TLSSocket } = require('./socket.js');

let hasWarned = false;

function rejectsByDefault() {
  if (process.env.NODE_TLS_REJECT_UNAUTHORIZED !== '0') return true;
  if (!hasWarned)
    process.emitWarning('NODE_TLS_REJECT_UNAUTHORIZED is 0, so TLS connections are not verified.');
  hasWarned = true;
  return false;
}

/** @param {any[]} args */
function connect(...args) {
  const [place, callback] = readArguments(args);
  const options = { ...place, ...args.slice(1).find((it) => typeof it === 'object') };
  const host = options.host || options.socket?._host || 'localhost';
  const socket = new TLSSocket(options.socket, {
    ...options,
    host,
    isServer: false,
    servername: options.servername ?? (addressFamily(host) === 0 ? host : ''),
    checkServerIdentity: options.checkServerIdentity ?? module.exports.checkServerIdentity,
    rejectUnauthorized: options.rejectUnauthorized ?? rejectsByDefault(),
  });
  if (callback) socket.once('secureConnect', callback);
  if (options.socket) return socket;
  if (options.timeout) socket.setTimeout(options.timeout);
  return socket.connect(options);
}

/** @param {string} base64 */
const toPem = (base64) =>
  `-----BEGIN CERTIFICATE-----\n${base64.replace(/.{1,64}/g, '$&\n')}-----END CERTIFICATE-----`;

module.exports = {
  connect,
  checkServerIdentity,
  /** @param {Record<string, any>} [options] */
  createSecureContext: (options) => new SecureContext(options),
  /** @param {any} [options] @param {any} [listener] */
  createServer: (options, listener) => new (require('./server.js').Server)(options, listener),
  SecureContext,
  TLSSocket: callable(TLSSocket),
  DEFAULT_MIN_VERSION: 'TLSv1.2',
  DEFAULT_MAX_VERSION: 'TLSv1.3',
};

exportLazily(module.exports, {
  Server: () => callable(require('./server.js').Server),
  rootCertificates: () => Object.freeze(systemRoots().map(toPem)),
});
