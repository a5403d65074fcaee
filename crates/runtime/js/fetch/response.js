'use strict';
// `Response`: <https://fetch.spec.whatwg.org/#response-class>

const { copyHeaders, fixedHeaders } = require('pancake:web');
const { CORE, UNSET, dictionary } = require('../web/interface.js');
const { defineMessage, extractBody, wholeBody } = require('./body.js');
const { parseUrl } = require('./request.js');

const REDIRECTS = [301, 302, 303, 307, 308];
const BODILESS = [101, 204, 205, 304];

/** @typedef {{ status?: number, statusText?: string, headers?: ConstructorParameters<typeof Headers>[0] }} Init */

/** @param {Fetch.Response} response @param {Init | undefined} init @param {Fetch.Body | null} body */
function initialize(response, init, body) {
  const { status = 200, statusText = '', headers } = dictionary('init', init);
  response.status = status & 0xffff;
  response.statusText = `${statusText}`;
  if (response.status < 200 || response.status > 599) {
    throw new RangeError('init["status"] must be in the range of 200 to 599, inclusive.');
  }
  if (/[^\t -~\x80-\xff]/.test(response.statusText)) throw new TypeError('Invalid statusText');
  if (body && BODILESS.includes(response.status)) {
    throw new TypeError(`Response constructor: Invalid response status code ${response.status}`);
  }
  response.body = body;
  response.headers = new Headers(headers);
  if (body?.type && !response.headers.has('content-type')) response.headers.set('content-type', body.type);
  return response;
}

/** @returns {Fetch.Response} */
const blank = () => ({
  type: 'default',
  url: '',
  redirected: false,
  status: 0,
  statusText: '',
  headers: [],
  body: null,
});

/** @param {Fetch.Response} state */
const wrapResponse = (state) => new Response(CORE, /** @type {Init} */ (state));

class Response {
  /** @type {Fetch.Response} */
  [CORE] = UNSET;
  /** @param {unknown} [body] @param {Init} [init] */
  constructor(body = null, init = undefined) {
    if (body === CORE) this[CORE] = /** @type {Fetch.Response} */ (init);
    else this[CORE] = initialize(blank(), init, body === null ? null : extractBody(body));
  }

  static error() {
    return wrapResponse({ ...blank(), type: 'error' });
  }

  /** @param {unknown} data @param {Init} [init] */
  static json(data, init = undefined) {
    const text = JSON.stringify(data);
    if (text === undefined) throw new TypeError('Value is not JSON serializable');
    return wrapResponse(initialize(blank(), init, wholeBody([Buffer.from(text)], 'application/json')));
  }

  /** @param {unknown} url */
  static redirect(url, status = 302) {
    const { href } = parseUrl(url);
    if (!REDIRECTS.includes(Number(status))) throw new RangeError(`Invalid status code ${status}`);
    return wrapResponse({ ...blank(), status: Number(status), headers: ['location', href] });
  }

  get type() {
    return this[CORE].type;
  }

  get url() {
    return this[CORE].url;
  }

  get redirected() {
    return this[CORE].redirected;
  }

  get status() {
    return this[CORE].status;
  }

  get ok() {
    return this[CORE].status >= 200 && this[CORE].status < 300;
  }

  get statusText() {
    return this[CORE].statusText;
  }

  get headers() {
    const { headers } = this[CORE];
    return Array.isArray(headers) ? (this[CORE].headers = fixedHeaders(headers)) : headers;
  }

  clone() {
    const { headers, body } = this[CORE];
    if (body?.isUnusable) throw new TypeError('Response.clone: Body has already been consumed.');
    const copy = Array.isArray(headers) ? headers : copyHeaders(headers);
    return wrapResponse({ ...this[CORE], headers: copy, body: body && body.clone() });
  }
}

defineMessage(Response, 'status statusText headers body bodyUsed ok redirected type url'.split(' '));

module.exports = { BODILESS, REDIRECTS, Response, wrapResponse };
