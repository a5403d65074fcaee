'use strict';
// One request and its response, over `node:http`.

const { headerList } = require('pancake:web');

/** @import { Agent, ClientRequest } from 'node:http' */

/** How long a server may be silent, and how long an unused connection is kept. */
const PATIENCE = 300_000;
const IDLE_LIFE = 4000;

/** @type {Record<string, { request: typeof import('node:http').request, agent: Agent }>} */
const clients = {};

/** @param {string} protocol */
function clientFor(protocol) {
  if (clients[protocol]) return clients[protocol];
  const { Agent, request } = protocol === 'https:' ? require('node:https') : require('node:http');
  return (clients[protocol] = { request, agent: new Agent({ keepAlive: true, timeout: IDLE_LIFE }) });
}

/** Programs tell the causes of a failed `fetch` apart by Node's names and codes. @param {string} name @param {string} code @param {string} message */
const clientError = (name, code, message) =>
  Object.assign(new Error(message), { name, code: `UND_ERR_${code}` });

const lengthMismatch = () =>
  clientError(
    'RequestContentLengthMismatchError',
    'REQ_CONTENT_LENGTH_MISMATCH',
    'Request body length does not match content-length header',
  );

/** @param {Fetch.Request} request */
function headersFor({ url, method, headers, body, settings }) {
  /** @type {Record<string, string | number>} */
  const fields = { host: url.host, connection: 'keep-alive' };
  for (const [name, value] of headers ? headerList(headers) : []) {
    const lower = name.toLowerCase();
    if (['transfer-encoding', 'keep-alive', 'upgrade', 'expect'].includes(lower)) {
      throw clientError('InvalidArgumentError', 'INVALID_ARG', `invalid ${lower} header`);
    }
    if (lower === 'connection') fields.connection = value;
    else if (!['host', 'content-length', 'sec-fetch-mode'].includes(lower)) fields[name] = value;
  }
  const { cache, mode, referrer, referrerPolicy } = settings;
  if (!headers?.has('accept')) fields.accept = '*/*';
  if (!headers?.has('accept-language')) fields['accept-language'] = '*';
  if (`${referrer}`.startsWith('http') && referrerPolicy !== 'no-referrer' && !headers?.has('referer')) {
    const { origin, pathname, search, protocol } = new URL(`${referrer}`);
    const isWhole =
      referrerPolicy === 'unsafe-url' ||
      (origin === url.origin && !/^(strict-)?origin$/.test(`${referrerPolicy}`));
    const isWithheld =
      (protocol === 'https:' && url.protocol === 'http:') || referrerPolicy === 'same-origin';
    if (isWhole || !isWithheld) fields.referer = isWhole ? origin + pathname + search : `${origin}/`;
  }
  fields['sec-fetch-mode'] = `${mode}`;
  if (!headers?.has('user-agent')) fields['user-agent'] = 'node';
  const isFresh = cache === 'no-store' || cache === 'reload';
  if (isFresh && !headers?.has('pragma')) fields.pragma = 'no-cache';
  if ((isFresh || cache === 'no-cache') && !headers?.has('cache-control')) {
    fields['cache-control'] = isFresh ? 'no-cache' : 'max-age=0';
  }
  if (!headers?.has('accept-encoding'))
    fields['accept-encoding'] = headers?.has('range') ? 'identity' : 'gzip, deflate';
  const stated = body && headers?.get('content-length');
  if (body?.chunks) {
    fields['content-length'] = body.chunks.reduce((length, chunk) => length + chunk.length, 0);
    if (stated && Number(stated) !== fields['content-length']) throw lengthMismatch();
  } else if (stated) {
    if (!/^\d+$/.test(stated))
      throw clientError('InvalidArgumentError', 'INVALID_ARG', 'invalid content-length header');
    fields['content-length'] = Number(stated);
  } else if (body) {
    fields['transfer-encoding'] = 'chunked';
  } else if (['POST', 'PUT', 'PATCH'].includes(method)) {
    fields['content-length'] = 0;
  }
  return fields;
}

/** @param {Fetch.Body} body @param {ClientRequest} outgoing @param {number | undefined} length */
async function upload(body, outgoing, length) {
  const reader = new (require('../web/readable.js').ReadableStreamDefaultReader)(body.toStream());
  let resume = () => {};
  let sent = 0;
  outgoing.on('drain', () => resume());
  outgoing.on('close', () => {
    reader.cancel().catch(() => {});
    resume();
  });
  for (let next; !(next = await reader.read()).done;) {
    const chunk = typeof next.value === 'string' ? Buffer.from(next.value) : next.value;
    // A byte too many would be read as the start of another request.
    if ((sent += chunk?.length) > (length ?? Infinity)) throw lengthMismatch();
    if (!outgoing.write(chunk) && !outgoing.destroyed)
      await new Promise((resolve) => (resume = () => resolve(undefined)));
  }
  if (sent < (length ?? 0)) throw lengthMismatch();
  outgoing.end();
}

/** @param {Fetch.Request} request @param {(error: unknown) => void} onUploadError */
function send(request, onUploadError) {
  const { url, method, body } = request;
  const { request: open, agent } = clientFor(url.protocol);
  const { hostname } = url;
  const headers = headersFor(request);
  const outgoing = open({
    agent,
    host: hostname[0] === '[' ? hostname.slice(1, -1) : hostname,
    port: url.port || (url.protocol === 'https:' ? 443 : 80),
    path: url.pathname + url.search,
    method,
    headers,
    timeout: PATIENCE,
  });
  if (body && !body.chunks) {
    upload(body, outgoing, /** @type {number | undefined} */ (headers['content-length'])).catch(
      onUploadError,
    );
  } else {
    const chunks = body?.chunks ?? [];
    for (let index = 0; index < chunks.length - 1; index++) outgoing.write(chunks[index]);
    outgoing.end(chunks.at(-1));
  }
  return outgoing;
}

module.exports = { clientError, send };
