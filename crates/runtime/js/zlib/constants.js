'use strict';
// `zlib.constants` and `zlib.codes`.

/** @type {Record<string, number>} */
const constants = Object.create(null);
/** @type {Record<string, number | string>} */
const codes = {};

/** Names that count up from `first`. @param {string} prefix @param {string} names */
function enumerate(prefix, names, first = 0) {
  return names.split(' ').map((name, index) => ((constants[prefix + name] = first + index), prefix + name));
}

enumerate('Z_', 'NO_FLUSH PARTIAL_FLUSH SYNC_FLUSH FULL_FLUSH FINISH BLOCK');
enumerate('Z_', 'DEFAULT_STRATEGY FILTERED HUFFMAN_ONLY RLE FIXED');
enumerate('Z_', 'DEFAULT_COMPRESSION NO_COMPRESSION BEST_SPEED', -1);
enumerate('', 'DEFLATE INFLATE GZIP GUNZIP DEFLATERAW INFLATERAW UNZIP BROTLI_DECODE BROTLI_ENCODE', 1);
enumerate('BROTLI_OPERATION_', 'PROCESS FLUSH FINISH EMIT_METADATA');
enumerate('BROTLI_MODE_', 'GENERIC TEXT FONT');
enumerate(
  'BROTLI_PARAM_',
  'MODE QUALITY LGWIN LGBLOCK DISABLE_LITERAL_CONTEXT_MODELING SIZE_HINT LARGE_WINDOW NPOSTFIX NDIRECT',
);
enumerate('BROTLI_DECODER_PARAM_', 'DISABLE_RING_BUFFER_REALLOCATION LARGE_WINDOW');
for (const name of enumerate(
  'Z_',
  'VERSION_ERROR BUF_ERROR MEM_ERROR DATA_ERROR STREAM_ERROR ERRNO OK STREAM_END NEED_DICT',
  -6,
)) {
  codes[(codes[name] = constants[name])] = name;
}

/** @type {[prefix: string, name: string, least: number, most: number, usual: number][]} */
const RANGES = [
  ['Z', 'WINDOWBITS', 8, 15, 15],
  ['Z', 'CHUNK', 64, Infinity, 16384],
  ['Z', 'MEMLEVEL', 1, 9, 8],
  ['Z', 'LEVEL', -1, 9, -1],
  ['BROTLI', 'QUALITY', 0, 11, 11],
];
for (const [prefix, name, ...values] of RANGES) {
  ['MIN', 'MAX', 'DEFAULT'].forEach(
    (which, index) => (constants[`${prefix}_${which}_${name}`] = values[index]),
  );
}

Object.assign(constants, {
  Z_BEST_COMPRESSION: 9,
  BROTLI_DEFAULT_MODE: 0,
  BROTLI_DEFAULT_WINDOW: 22,
  BROTLI_MIN_WINDOW_BITS: 10,
  BROTLI_MAX_WINDOW_BITS: 24,
  BROTLI_LARGE_MAX_WINDOW_BITS: 30,
  BROTLI_MIN_INPUT_BLOCK_BITS: 16,
  BROTLI_MAX_INPUT_BLOCK_BITS: 24,
});

module.exports = { codes: Object.freeze(codes), constants: Object.freeze(constants) };
