'use strict';
// `Request`: <https://fetch.spec.whatwg.org/#request-class>

const { unsupported } = require('pancake:checks');
const { copyHeaders, isToken } = require('pancake:web');
const { CORE, UNSET, dictionary } = require('../web/interface.js');
const { defineMessage, extractBody } = require('./body.js');

/** The options that are one of a few words. The first is the usual one. @type {Record<string, string[]>} */
const CHOICES = {
  mode: ['cors', 'navigate', 'same-origin', 'no-cors'],
  credentials: ['same-origin', 'omit', 'include'],
  cache: ['default', 'no-store', 'reload', 'no-cache', 'force-cache', 'only-if-cached'],
  redirect: ['follow', 'manual', 'error'],
  duplex: ['half'],
};

/** @type {Fetch.Settings} */
const USUAL = {
  ...Object.fromEntries(Object.entries(CHOICES).map(([name, [usual]]) => [name, usual])),
  referrer: 'about:client',
  referrerPolicy: '',
  integrity: '',
  keepalive: false,
};
const SETTINGS = Object.keys(USUAL);

/** @param {unknown} text */
function parseUrl(text) {
  try {
    return new URL(`${text}`);
  } catch (cause) {
    throw new TypeError(`Failed to parse URL from ${text}`, { cause });
  }
}

/** @param {unknown} given */
function readMethod(given) {
  const method = `${given}`;
  const upper = method.toUpperCase();
  if (!isToken(method)) throw new TypeError(`'${method}' is not a valid HTTP method.`);
  if (['CONNECT', 'TRACE', 'TRACK'].includes(upper))
    throw new TypeError(`'${method}' HTTP method is unsupported.`);
  return ['GET', 'POST', 'PUT', 'DELETE', 'HEAD', 'OPTIONS'].includes(upper) ? upper : method;
}

/** @param {string} name @param {unknown} given */
function readSetting(name, given) {
  if (name === 'keepalive') return Boolean(given);
  const word = `${given}`;
  if (CHOICES[name]?.includes(word) === false) {
    throw new TypeError(
      `Request constructor: ${word} is not an accepted type. Expected one of ${CHOICES[name].join(', ')}.`,
    );
  }
  return name === 'referrer' && word !== '' ? parseUrl(word).href : word;
}

/** @param {Fetch.Request} request @param {Record<string, any>} init */
function applyOptions(request, init) {
  const { method, headers, signal, body, dispatcher } = init;
  if (dispatcher != null) throw unsupported('dispatchers for fetch');
  for (const name of SETTINGS) {
    if (init[name] !== undefined)
      request.settings = { ...request.settings, [name]: readSetting(name, init[name]) };
  }
  if (method !== undefined) request.method = readMethod(method);
  if (headers !== undefined) request.headers = new Headers(headers);
  if (signal != null && typeof signal.aborted !== 'boolean') {
    throw new TypeError(`RequestInit: Expected signal ("${signal}") to be an instance of AbortSignal.`);
  }
  if (signal !== undefined) request.signal = signal;
  if (body == null) return;
  request.body = extractBody(body);
  if (!request.body.chunks && init.duplex === undefined && request.method !== 'GET') {
    throw new TypeError('RequestInit: duplex option is required when sending a body.');
  }
  if (request.body.type && !(request.headers ??= new Headers()).has('content-type')) {
    request.headers.set('content-type', request.body.type);
  }
}

/** What `new Request` and `fetch` make of their arguments. @param {unknown} input @param {Record<string, any> | undefined} init */
function readRequest(input, init) {
  const model = input instanceof Request ? input[CORE] : undefined;
  /** @type {Fetch.Request} */
  const request = model
    ? { ...model, headers: model.headers && copyHeaders(model.headers) }
    : { url: parseUrl(input), method: 'GET', headers: null, body: null, signal: null, settings: USUAL };
  if (request.url.username || request.url.password) {
    throw new TypeError(`Request cannot be constructed from a URL that includes credentials: ${input}`);
  }
  if (init !== undefined) applyOptions(request, dictionary('init', init));
  if (request.body && (request.method === 'GET' || request.method === 'HEAD')) {
    throw new TypeError('Request with GET/HEAD method cannot have body.');
  }
  if (request.body && request.body === model?.body) {
    if (request.body.isUnusable)
      throw new TypeError('Cannot construct a Request with a Request object that has already been used.');
    request.body = request.body.take();
  }
  return request;
}

class Request {
  /** @type {Fetch.Request} */
  [CORE] = UNSET;
  /** @type {AbortSignal | undefined} */
  #signal;

  /** @param {unknown} input @param {Record<string, any>} [init] */
  constructor(input, init = undefined) {
    this[CORE] = readRequest(input, init);
  }

  get method() {
    return this[CORE].method;
  }

  get url() {
    return this[CORE].url.href;
  }

  get headers() {
    return (this[CORE].headers ??= new Headers());
  }

  get signal() {
    const { signal } = this[CORE];
    return (this.#signal ??= AbortSignal.any(signal ? [signal] : []));
  }

  get destination() {
    return '';
  }

  get isReloadNavigation() {
    return false;
  }

  get isHistoryNavigation() {
    return false;
  }

  clone() {
    const { url, headers, body } = this[CORE];
    if (body?.isUnusable) throw new TypeError('unusable');
    const copy = new Request(url);
    copy[CORE] = { ...this[CORE], headers: headers && copyHeaders(headers), body: body && body.clone() };
    return copy;
  }
}

for (const name of SETTINGS) {
  Object.defineProperty(Request.prototype, name, {
    configurable: true,
    /** @this {Request} */
    get() {
      return this[CORE].settings[name];
    },
  });
}

defineMessage(
  Request,
  `method url headers destination referrer referrerPolicy mode credentials cache redirect integrity keepalive
  isReloadNavigation isHistoryNavigation signal`.split(/\s+/),
);

module.exports = { Request, parseUrl, readRequest };
