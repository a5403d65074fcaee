'use strict';
// `node:stream/consumers`

const { bytesOf } = require('../bytes.js');

/** @typedef {AsyncIterable<Streams.Chunk>} Source */

/** @param {Source} source */
async function buffer(source) {
  const chunks = [];
  for await (const chunk of source) {
    const isBlob = chunk?.[Symbol.toStringTag] === 'Blob' || chunk?.[Symbol.toStringTag] === 'File';
    chunks.push(isBlob ? await chunk.bytes() : (bytesOf(chunk) ?? Buffer.from(`${chunk}`)));
  }
  return Buffer.concat(chunks);
}

/** @param {Source} source */
async function text(source) {
  const decoder = new TextDecoder();
  let all = '';
  for await (const chunk of source)
    all += typeof chunk === 'string' ? chunk : decoder.decode(chunk, { stream: true });
  return all + decoder.decode();
}

/** @param {Source} source */
const bytes = async (source) => new Uint8Array(await buffer(source));
/** @param {Source} source */
const arrayBuffer = async (source) => (await bytes(source)).buffer;
/** @param {Source} source */
const blob = async (source) => new Blob([await buffer(source)]);
/** @param {Source} source */
const json = async (source) => JSON.parse(await text(source));

module.exports = { arrayBuffer, blob, buffer, bytes, json, text };
