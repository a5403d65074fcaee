'use strict';
// The body of a request or a response: <https://fetch.spec.whatwg.org/#body-mixin>
//
// A body becomes a web stream only when a program asks for one. Until then it is bytes at hand, or a
// download, and reading it whole does not even load the streams.

const { parseMediaType } = require('pancake:web');
const { bytesOf, joinBytes } = require('../bytes.js');
const { CORE, defineInterface } = require('../web/interface.js');

/** @typedef {InstanceType<typeof import('../web/readable.js').ReadableStream>} Stream */

const decoder = new TextDecoder();

class Body {
  /** All of it, if it can be sent again. These are never changed. @type {Uint8Array[] | null} */
  chunks = null;
  /** @type {Fetch.Download | null} */
  download = null;
  /** Once there is one, it alone is read. @type {Stream | null} */
  stream = null;
  /** The `Content-Type` that it implies. */
  type = '';
  /** It has been read, or taken by a request, with no stream. */
  #isTaken = false;

  get isUsed() {
    return this.#isTaken || Boolean(this.stream?.[CORE].isDisturbed);
  }

  get isUnusable() {
    return this.isUsed || Boolean(this.stream?.locked);
  }

  toStream() {
    if (this.stream) return this.stream;
    const chunks = (this.chunks ?? []).values();
    const download = this.#isTaken ? null : this.download;
    const stream = require('../web/readable.js').byteStream(
      download ?? { next: () => chunks.next().value ?? null },
    );
    download?.claim((error) => stream[CORE].fail(error));
    if (this.#isTaken) stream.getReader().cancel();
    return (this.stream = stream);
  }

  /** @returns {Body} */
  clone() {
    const copy = new Body();
    if (this.stream || !this.chunks) [this.stream, copy.stream] = this.toStream().tee();
    copy.chunks = this.chunks;
    return copy;
  }

  /** Moves it to a new body, and leaves this one used. @returns {Body} */
  take() {
    const moved = new Body();
    moved.chunks = this.chunks;
    if (!this.chunks) {
      const { TransformStream } = require('../web/transform.js');
      moved.stream = /** @type {Stream} */ (this.toStream().pipeThrough(new TransformStream()));
    }
    this.#isTaken = true;
    return moved;
  }

  /** @returns {Uint8Array[] | Promise<Uint8Array[]>} */
  readAll() {
    if (this.isUnusable) throw new TypeError('Body is unusable: Body has already been read');
    if (this.stream) return drain(this.stream);
    this.#isTaken = true;
    return this.download?.readAll() ?? this.chunks ?? [];
  }
}

/** @param {Stream} stream */
async function drain(stream) {
  const reader = new (require('../web/readable.js').ReadableStreamDefaultReader)(stream);
  const chunks = [];
  for (let next; !(next = await reader.read()).done;) {
    if (!(next.value instanceof Uint8Array)) throw new TypeError('Received non-Uint8Array chunk');
    chunks.push(next.value);
  }
  return chunks;
}

/** @param {Uint8Array[]} chunks @param {string} type */
function wholeBody(chunks, type) {
  const body = new Body();
  body.chunks = chunks;
  body.type = type;
  return body;
}

/** @param {any} iterable */
async function* asBytes(iterable) {
  for await (const chunk of iterable) yield bytesOf(chunk) ?? Buffer.from(chunk);
}

/** @param {any} value @returns {Body} */
function extractBody(value) {
  if (typeof value !== 'object') return wholeBody([Buffer.from(`${value}`)], 'text/plain;charset=UTF-8');
  const bytes = bytesOf(value);
  if (bytes) return wholeBody([bytes.slice()], '');
  if (value instanceof URLSearchParams) {
    return wholeBody([Buffer.from(`${value}`)], 'application/x-www-form-urlencoded;charset=UTF-8');
  }
  if (value[Symbol.asyncIterator]) {
    const { ReadableStream } = require('../web/readable.js');
    const body = new Body();
    body.stream = value instanceof ReadableStream ? value : ReadableStream.from(asBytes(value));
    if (body.isUnusable) throw new TypeError('Response body object should not be disturbed or locked');
    return body;
  }
  const { FormData, encodeMultipart } = require('../web/form_data.js');
  const blob = value instanceof FormData ? encodeMultipart(value) : value;
  return blob instanceof require('../web/blob.js').Blob
    ? wholeBody(blob[CORE].chunks, blob.type)
    : extractBody(`${value}`);
}

/** @param {Uint8Array[]} chunks */
const decode = (chunks) => decoder.decode(chunks.length === 1 ? chunks[0] : Buffer.concat(chunks));

/** @param {Headers} headers */
const mediaTypeOf = (headers) => parseMediaType(headers.get('content-type') ?? '');

/** What `Request` and `Response` both have. Each gets a copy of these members. */
class BodyReaders {
  /** @type {{ body: Body | null }} */
  [CORE] = { body: null };
  headers = new Headers();

  get body() {
    return this[CORE].body?.toStream() ?? null;
  }

  get bodyUsed() {
    return this[CORE].body?.isUsed ?? false;
  }

  async blob() {
    const chunks = [joinBytes(await read(this))];
    return require('../web/blob.js').revive({ chunks, type: mediaTypeOf(this.headers)?.text ?? '' });
  }

  async arrayBuffer() {
    return joinBytes(await read(this)).buffer;
  }

  async bytes() {
    return joinBytes(await read(this));
  }

  async text() {
    return decode(await read(this));
  }

  async json() {
    return JSON.parse(decode(await read(this)));
  }

  async formData() {
    const chunks = await read(this);
    const { FormData, decodeMultipart } = require('../web/form_data.js');
    const type = mediaTypeOf(this.headers);
    if (type?.essence === 'multipart/form-data') return decodeMultipart(joinBytes(chunks), type.boundary);
    if (type?.essence !== 'application/x-www-form-urlencoded') {
      throw new TypeError(
        'Content-Type was not one of "multipart/form-data" or "application/x-www-form-urlencoded".',
      );
    }
    const form = new FormData();
    for (const [name, value] of new URLSearchParams(decode(chunks))) form.append(name, value);
    return form;
  }
}

/** @param {BodyReaders} owner */
const read = (owner) => owner[CORE].body?.readAll() ?? [];

/** @param {Function} Class @param {string[]} printed */
function defineMessage(Class, printed) {
  const { constructor: _, ...members } = Object.getOwnPropertyDescriptors(BodyReaders.prototype);
  Object.defineProperties(Class.prototype, members);
  defineInterface(Class, (self) => Object.fromEntries(printed.map((name) => [name, self[name]])));
}

module.exports = { Body, defineMessage, extractBody, wholeBody };
