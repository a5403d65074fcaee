'use strict';
// Binary data in any of its forms, as a `Uint8Array`.

const { isAnyArrayBuffer } = require('node:util/types');

/** The bytes of a buffer or a view, not copied. @param {unknown} value */
function bytesOf(value) {
  if (ArrayBuffer.isView(value)) return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  return isAnyArrayBuffer(value) ? new Uint8Array(value) : undefined;
}

/** A copy that is no `Buffer`. @param {Uint8Array[]} chunks */
function joinBytes(chunks) {
  const bytes = new Uint8Array(chunks.reduce((length, chunk) => length + chunk.length, 0));
  let offset = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, offset);
    offset += chunk.length;
  }
  return bytes;
}

module.exports = { bytesOf, joinBytes };
