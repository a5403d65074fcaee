'use strict';
// `tls.createSecureContext`

const { codedTypeError, invalidType, unsupported } = require('pancake:checks');
const { createContext } = require('pancake:tls');

const VERSIONS = ['TLSv1', 'TLSv1.1', 'TLSv1.2', 'TLSv1.3'];
const MISSING_OPTIONS =
  'ALPNCallback SNICallback ciphers crl dhparam ecdhCurve pfx pskCallback secureOptions sigalgs'.split(' ');

/** @param {string} name @param {any} value @returns {string} */
function pem(name, value) {
  if (Array.isArray(value)) return value.map((item) => pem(name, item?.pem ?? item)).join('\n');
  if (!value || typeof value === 'string') return value || '';
  if (ArrayBuffer.isView(value)) return new TextDecoder().decode(/** @type {Uint8Array} */ (value));
  throw invalidType(
    `options.${name}`,
    'of type string or an instance of Buffer, TypedArray, or DataView',
    value,
  );
}

/** @param {string} which @param {string} version */
function rankOf(which, version) {
  if (VERSIONS.includes(version)) return VERSIONS.indexOf(version);
  const message = `${JSON.stringify(version)} is not a valid ${which} TLS protocol version`;
  throw codedTypeError('ERR_TLS_INVALID_PROTOCOL_VERSION', message);
}

/** @type {string | undefined} */
let extraRoots;

function readExtraRoots() {
  const path = process.env.NODE_EXTRA_CA_CERTS;
  try {
    return path ? require('node:fs').readFileSync(path, 'utf8') : '';
  } catch (error) {
    process.emitWarning(`Ignoring extra certs from \`${path}\`, load failed: ${error}`);
    return '';
  }
}

/** Those without a key or authorities of their own, by their versions. @type {Record<string, import('pancake:tls').Context>} */
const plainContexts = {};

class SecureContext {
  /** @param {Record<string, any>} [options] */
  constructor(options = {}) {
    const missing = MISSING_OPTIONS.find((name) => options[name]);
    if (missing) throw unsupported(`the TLS option ${missing}`);
    const defaults = require('./index.js');
    const method = options.secureProtocol ?? 'TLS_method';
    if (!/^(TLS|SSLv23|TLSv1_2)_/.test(method)) throw unsupported(`the secureProtocol ${method}`);
    const least = rankOf('minimum', options.minVersion ?? defaults.DEFAULT_MIN_VERSION);
    const most = method.startsWith('TLSv1_2')
      ? 2
      : rankOf('maximum', options.maxVersion ?? defaults.DEFAULT_MAX_VERSION);
    if (most < 2) throw unsupported('TLS before version 1.2');
    const [cert, key] = [pem('cert', options.cert), pem('key', options.key)];
    const ca = options.ca ? pem('ca', options.ca) : (extraRoots ??= readExtraRoots());
    const create = () => createContext(cert, key, ca, !options.ca, least <= 2, most === 3);
    this.context = cert || options.ca ? create() : (plainContexts[`${least}${most}`] ??= create());
  }
}

module.exports = { SecureContext };
