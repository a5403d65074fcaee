'use strict';
// `fetch`: <https://fetch.spec.whatwg.org/#fetch-method>. As in Node, there is no cache, cookie jar or CORS.

const { readDataUrl } = require('pancake:web');
const { Body, wholeBody } = require('./body.js');
const { Download, READ_AHEAD, abandoned } = require('./download.js');
const { clientError, send } = require('./exchange.js');
const { readRequest } = require('./request.js');
const { BODILESS, REDIRECTS, wrapResponse } = require('./response.js');

/** @import { ClientRequest, IncomingMessage } from 'node:http' */

const MOST_REDIRECTS = 20;
const CREDENTIALS = ['authorization', 'cookie', 'proxy-authorization'];
const ABOUT_BODY = [
  'content-encoding',
  'content-language',
  'content-location',
  'content-type',
  'content-length',
];

/** Those of other protocols, whose servers might take a request for commands: <https://fetch.spec.whatwg.org/#port-blocking> */
const BAD_PORTS = new Set(
  `1 7 9 11 13 15 17 19 20 21 22 23 25 37 42 43 53 69 77 79 87 95 101 102 103 104 109 110 111 113 115 117 119
  123 135 137 139 143 161 179 389 427 465 512 513 514 515 526 530 531 532 540 548 554 556 563 587 601 636 989
  990 993 995 1719 1720 1723 2049 3659 4045 4190 5060 5061 6000 6566 6665 6666 6667 6668 6669 6679 6697
  10080`.split(/\s+/),
);

/** @param {URL} url */
const isHttp = ({ protocol }) => protocol === 'http:' || protocol === 'https:';

/** @param {URL} url */
const withoutFragment = ({ href }) => href.split('#', 1)[0];

/** One call of `fetch`, from its first request to the end of its last response. */
class Fetching {
  #request;
  #resolve;
  #reject;
  #redirects = 0;
  /** The events of an earlier one no longer matter. @type {ClientRequest | undefined} */
  #outgoing;
  /** @type {InstanceType<typeof Download> | undefined} */
  #download;

  /** @param {Fetch.Request} request @param {(response: unknown) => void} resolve @param {(error: unknown) => void} reject */
  constructor(request, resolve, reject) {
    this.#request = request;
    this.#resolve = resolve;
    this.#reject = reject;
  }

  start() {
    const { signal } = this.#request;
    if (signal?.aborted) return this.#reject(signal.reason);
    if (signal) {
      // Many requests may share a signal, and that is no leak.
      const events = require('node:events');
      if (signal instanceof AbortSignal && events.getMaxListeners(signal) === events.defaultMaxListeners)
        events.setMaxListeners(0, signal);
      signal.addEventListener('abort', this);
    }
    this.#attempt(() => this.#send());
  }

  /** The signal has aborted. */
  handleEvent() {
    this.#stop(this.#request.signal?.reason);
  }

  /** @param {() => void} step */
  #attempt(step) {
    try {
      step();
    } catch (error) {
      this.#fail(error);
    }
  }

  /** @param {any} error */
  #fail(error) {
    const isHangUp = error?.code === 'ECONNRESET' && !error.syscall;
    const cause = isHangUp ? clientError('SocketError', 'SOCKET', 'other side closed') : error;
    this.#stop(new TypeError(this.#download ? 'terminated' : 'fetch failed', { cause }));
  }

  /** @param {unknown} error */
  #stop(error) {
    if (this.#download) return this.#download.fail(error);
    this.#release(false);
    this.#reject(error);
  }

  /** @param {boolean} isComplete */
  #release(isComplete) {
    this.#request.signal?.removeEventListener('abort', this);
    if (!isComplete) this.#outgoing?.destroy();
    this.#outgoing = undefined;
  }

  #send() {
    const { url } = this.#request;
    if (url.protocol === 'data:') return this.#answerFromUrl();
    if (!isHttp(url))
      throw new Error(url.protocol === 'file:' ? 'not implemented... yet...' : 'unknown scheme');
    if (BAD_PORTS.has(url.port)) throw new Error('bad port');
    const fail = (/** @type {unknown} */ error) => void (this.#outgoing === outgoing && this.#fail(error));
    const outgoing = (this.#outgoing = send(this.#request, fail));
    outgoing.on('error', fail);
    outgoing.on('response', (incoming) =>
      this.#attempt(() => this.#receive(incoming.on('error', fail), fail)),
    );
    outgoing.on('timeout', () => {
      if (!this.#download)
        fail(clientError('HeadersTimeoutError', 'HEADERS_TIMEOUT', 'Headers Timeout Error'));
      else if (!this.#download.isWaitingForReader)
        fail(clientError('BodyTimeoutError', 'BODY_TIMEOUT', 'Body Timeout Error'));
    });
  }

  #answerFromUrl() {
    const found = readDataUrl(this.#request.url.href);
    if (!found) throw new Error('failed to fetch the data URL');
    this.#release(true);
    this.#answer(200, 'OK', ['content-type', found.type], wholeBody([found.bytes], ''));
  }

  /** @param {IncomingMessage} incoming @param {(error: unknown) => void} fail */
  #receive(incoming, fail) {
    const { statusCode: status = 0, statusMessage = '', rawHeaders, headers } = incoming;
    const { method, settings } = this.#request;
    if (REDIRECTS.includes(status) && settings.redirect !== 'manual') {
      if (settings.redirect === 'error') throw new Error('unexpected redirect');
      if (headers.location !== undefined) return this.#follow(incoming, status, headers.location);
    }
    if (method === 'HEAD' || BODILESS.includes(status)) {
      incoming.resume();
      this.#release(true);
      return this.#answer(status, statusMessage, rawHeaders, null);
    }
    const coding = headers['content-encoding'];
    const body = new Body();
    const stream = coding ? require('./decompress.js').decompress(incoming, coding, fail) : incoming;
    body.download = this.#download = new Download(stream, (isComplete) => this.#release(isComplete));
    const isShort = !coding && Number(headers['content-length']) < READ_AHEAD;
    if (!isShort || this.#request.signal) abandoned.register(body, this.#download);
    this.#answer(status, statusMessage, rawHeaders, body);
  }

  /** @param {number} status @param {string} statusText @param {string[]} headers @param {Fetch.Body | null} body */
  #answer(status, statusText, headers, body) {
    const { url, settings } = this.#request;
    const redirected = this.#redirects > 0;
    const response = wrapResponse({
      type: 'basic',
      url: withoutFragment(url),
      redirected,
      status,
      statusText,
      headers,
      body,
    });
    const [resolve, reject] = [this.#resolve, this.#reject];
    // The connection leads here, and must not keep the response from being collected.
    this.#resolve = this.#reject = () => {};
    if (!settings.integrity) return resolve(response);
    verify(`${settings.integrity}`, body?.clone()).then(() => resolve(response), reject);
  }

  /** @param {IncomingMessage} incoming @param {number} status @param {string} location */
  #follow(incoming, status, location) {
    const request = this.#request;
    const url = new URL(Buffer.from(location, 'latin1').toString(), request.url);
    if (!isHttp(url)) throw new Error('URL scheme must be a HTTP(S) scheme');
    if (this.#redirects++ === MOST_REDIRECTS) throw new Error('redirect count exceeded');
    if (url.username || url.password) throw new Error('cross origin not allowed for request mode "cors"');
    if (status !== 303 && request.body && !request.body.chunks)
      throw new Error('a streamed body cannot be sent again');
    if (status === 303 ? request.method !== 'HEAD' : status < 303 && request.method === 'POST') {
      Object.assign(request, { method: 'GET', body: null });
      for (const name of ABOUT_BODY) request.headers?.delete(name);
    }
    if (url.origin !== request.url.origin) for (const name of CREDENTIALS) request.headers?.delete(name);
    request.url = url;
    // A body that is here already costs nothing to skip. One that is not might never end.
    const outgoing = this.#outgoing;
    incoming.resume();
    require('node:timers').setImmediate(() => incoming.complete || outgoing?.destroy());
    this.#send();
  }
}

/** <https://w3c.github.io/webappsec-subresource-integrity/#does-response-match-metadatalist> @param {string} integrity @param {Fetch.Body | undefined} body */
async function verify(integrity, body) {
  const digests = [...integrity.matchAll(/\b(sha(?:256|384|512))-([\w+/-]*)/gi)];
  const strongest = digests
    .map(([, name]) => name.toLowerCase())
    .sort()
    .at(-1);
  if (!strongest) return;
  const hash = require('node:crypto').createHash(strongest);
  for (const chunk of (await body?.readAll()) ?? []) hash.update(chunk);
  const actual = hash.digest();
  if (digests.some(([, , digest]) => actual.equals(Buffer.from(digest, 'base64')))) return;
  throw new TypeError('fetch failed', { cause: new Error('integrity mismatch') });
}

/** @param {unknown} input @param {Record<string, unknown>} [init] */
function fetch(input, init = undefined) {
  return new Promise((resolve, reject) => new Fetching(readRequest(input, init), resolve, reject).start());
}

module.exports = { fetch };
