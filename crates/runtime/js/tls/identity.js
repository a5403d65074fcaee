'use strict';
// Whether a certificate is one for the host that was asked for: <https://www.rfc-editor.org/rfc/rfc6125#section-6>

const { codedError } = require('pancake:checks');
const { addressFamily } = require('pancake:net');

/** @param {string} name */
const labelsOf = (name) =>
  name
    .replace(/\.$/, '')
    .replace(/[A-Z]/g, (letter) => letter.toLowerCase())
    .split('.');

/** A wildcard stands for part or all of the first label, under a name of at least two. @param {string} host @param {string} pattern */
function matches(host, pattern) {
  const [[first, ...rest], [wanted, ...others]] = [labelsOf(host), labelsOf(pattern)];
  if (!/^[!#-~]+$/.test(pattern) || first === '' || rest.join('.') !== others.join('.')) return false;
  const parts = wanted.split('*');
  if (parts.length !== 2 || others.length < 2 || wanted.includes('xn--'))
    return parts.length === 1 && first === wanted;
  return first.length >= wanted.length - 1 && first.startsWith(parts[0]) && first.endsWith(parts[1]);
}

/** One spelling for each address. @param {string} address */
const canonical = (address) =>
  addressFamily(address) === 6
    ? (require('node:url').URL.parse(`http://[${address}]`)?.hostname ?? address)
    : address;

/** @param {string} hostname @param {Record<string, any>} cert */
function mismatch(hostname, { subject, subjectaltname }) {
  /** @param {string} kind @returns {string[]} */
  const namesOf = (kind) =>
    String(subjectaltname ?? '')
      .split(', ')
      .flatMap((it) => (it.startsWith(kind) ? it.slice(kind.length) : []));
  if (addressFamily(hostname) !== 0) {
    const addresses = namesOf('IP Address:');
    if (addresses.map(canonical).includes(canonical(hostname))) return undefined;
    return `IP: ${hostname} is not in the cert's list: ${addresses.join(', ')}`;
  }
  const listed = namesOf('DNS:');
  const names = listed.length > 0 ? listed : [subject?.CN ?? []].flat();
  if (names.some((name) => matches(hostname, name))) return undefined;
  if (listed.length > 0) return `Host: ${hostname}. is not in the cert's altnames: ${subjectaltname}`;
  return names.length > 0
    ? `Host: ${hostname}. is not cert's CN: ${subject.CN}`
    : 'Cert does not contain a DNS name';
}

/** @param {string} host @param {Record<string, any>} cert */
function checkServerIdentity(host, cert) {
  const reason = mismatch(String(host), cert);
  if (reason === undefined) return undefined;
  const message = `Hostname/IP does not match certificate's altnames: ${reason}`;
  return Object.assign(codedError('ERR_TLS_CERT_ALTNAME_INVALID', message), { reason, host, cert });
}

module.exports = { checkServerIdentity };
