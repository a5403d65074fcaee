'use strict';
// `node:dns`: the system's resolver. Queries for particular records are missing.

const { invalidValue, requireFunction, requireString } = require('pancake:checks');
const { addressFamily, lookup: resolve } = require('pancake:net');

/** @typedef {{ address: string, family: number }} Address */
/** @typedef {{ family?: number | string, all?: boolean, order?: string, verbatim?: boolean, hints?: number }} Options */

/** @type {Record<string, number | undefined>} */
const FAMILIES = { 0: 0, 4: 4, 6: 6, IPv4: 4, IPv6: 6 };
/** @type {Record<string, number | undefined>} */
const FIRST_FAMILY = { verbatim: 0, ipv4first: 4, ipv6first: 6 };

const HINTS = { ADDRCONFIG: 32, ALL: 16, V4MAPPED: 8 };

let defaultOrder = 'verbatim';

/** @param {string} name @param {string} order */
function requireOrder(name, order) {
  if (!Object.hasOwn(FIRST_FAMILY, order)) {
    throw invalidValue(name, "must be one of: 'verbatim', 'ipv4first', 'ipv6first'", order);
  }
  return order;
}

/**
 * @param {string} hostname
 * @param {Options | number | undefined} given
 * @param {(error: Error | null, addresses: Address[]) => void} done
 */
function find(hostname, given, done) {
  const options = typeof given === 'number' ? { family: given } : (given ?? {});
  const family = FAMILIES[options.family ?? 0];
  if (family === undefined) throw invalidValue('options.family', 'must be one of: 0, 4, 6', options.family);
  if ((options.hints ?? 0) & ~(HINTS.ADDRCONFIG | HINTS.ALL | HINTS.V4MAPPED))
    throw invalidValue('hints', 'is invalid', options.hints);
  const order = options.order ?? (options.verbatim === false ? 'ipv4first' : defaultOrder);
  const first = FIRST_FAMILY[requireOrder('options.order', order)];
  const literal = addressFamily(requireString('hostname', hostname));
  if (literal !== 0) return process.nextTick(done, null, [{ address: hostname, family: literal }]);
  resolve(hostname, family, (error, addresses = []) => {
    const found = addresses.map((address) => ({ address, family: addressFamily(address) }));
    found.sort((a, b) => Number(b.family === first) - Number(a.family === first));
    done(error, found);
  });
}

/** @param {string} hostname @param {any} options @param {Function} [callback] */
function lookup(hostname, options, callback) {
  if (typeof options === 'function') return lookup(hostname, undefined, options);
  const done = requireFunction('callback', callback);
  find(hostname, options, (error, addresses) => {
    if (error) done(error);
    else if (options?.all) done(null, addresses);
    else done(null, addresses[0].address, addresses[0].family);
  });
}

/** @param {string} hostname @param {any} [options] @returns {Promise<Address | Address[]>} */
function lookupAsPromise(hostname, options) {
  return new Promise((resolve, reject) => {
    find(hostname, options, (error, addresses) => {
      if (error) reject(error);
      else resolve(options?.all ? addresses : addresses[0]);
    });
  });
}

Object.defineProperty(lookup, Symbol.for('nodejs.util.promisify.custom'), { value: lookupAsPromise });

const shared = {
  getDefaultResultOrder: () => defaultOrder,
  /** @param {string} order */
  setDefaultResultOrder(order) {
    defaultOrder = requireOrder('dnsOrder', order);
  },
  NOTFOUND: 'ENOTFOUND',
};

module.exports = {
  lookup,
  ...shared,
  ...HINTS,
  promises: { lookup: lookupAsPromise, ...shared },
};
