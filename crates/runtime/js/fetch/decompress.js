'use strict';
// Undoing a response's `Content-Encoding`.

const { PassThrough } = require('node:stream');
const zlib = require('node:zlib');

/** @import { Readable } from 'node:stream' */

/** @param {string} coding @param {Uint8Array} start @returns {import('node:stream').Transform} */
function decoderFor(coding, start) {
  // As browsers do, take a stream that lacks its trailer.
  const lenient = { finishFlush: zlib.constants.Z_SYNC_FLUSH };
  if (coding === 'br') return zlib.createBrotliDecompress();
  if (coding !== 'deflate') return zlib.createGunzip(lenient);
  // Some servers leave out the zlib wrapper, whose first byte names its method.
  return (start[0] & 15) === 8 ? zlib.createInflate(lenient) : zlib.createInflateRaw(lenient);
}

/** @param {Readable} stream @param {string} coding @param {(error: Error) => void} fail @returns {Readable} */
function decode(stream, coding, fail) {
  const output = new PassThrough();
  const onEmpty = () => output.end();
  stream.once('end', onEmpty).once('data', (start) => {
    const decoder = decoderFor(coding, start).on('error', fail);
    output.on('close', () => (decoder.destroy(), stream.destroy()));
    decoder.write(start);
    // What follows the compressed data is dropped, so that the connection is freed.
    decoder.on('end', () => stream.unpipe(decoder).resume());
    stream.off('end', onEmpty).pipe(decoder).pipe(output);
  });
  return output;
}

const MOST_CODINGS = 5;

/** Undoes a `Content-Encoding`, unless some of it is unknown. @param {Readable} stream @param {string} header @param {(error: Error) => void} fail */
function decompress(stream, header, fail) {
  const codings = header
    .toLowerCase()
    .split(',')
    .map((coding) => coding.trim());
  if (codings.length > MOST_CODINGS) {
    throw new Error(
      `too many content-encodings in response: ${codings.length}, maximum allowed is ${MOST_CODINGS}`,
    );
  }
  if (!codings.every((coding) => ['gzip', 'x-gzip', 'deflate', 'br'].includes(coding))) return stream;
  return codings.reduceRight((input, coding) => decode(input, coding, fail), stream);
}

module.exports = { decompress };
