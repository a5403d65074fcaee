import zlib, { constants } from 'node:zlib';
import { once } from 'node:events';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';

const data = Buffer.from(Array.from({ length: 30000 }, (_, index) => index * index).join());
const pieces = (bytes) => Readable.from([bytes.subarray(0, 1), bytes.subarray(1, 999), bytes.subarray(999)]);
const quick = { params: { [constants.BROTLI_PARAM_QUALITY]: 4 } };
for (const [pack, unpack] of [['Gzip', 'Gunzip'], ['Deflate', 'Inflate'], ['DeflateRaw', 'InflateRaw'], ['Gzip', 'Unzip'], ['Deflate', 'Unzip'], ['BrotliCompress', 'BrotliDecompress']]) {
  const [there, back] = [pack, unpack].map((name) => name[0].toLowerCase() + name.slice(1));
  const packed = zlib[`${there}Sync`](data, quick);
  const results = [
    zlib[`${back}Sync`](packed),
    await promisify(zlib[back])(await promisify(zlib[there])(data, quick)),
    await buffer(pieces(data).pipe(new zlib[pack](quick)).pipe(zlib[`create${unpack}`]())),
  ];
  const cut = await buffer(pieces(packed.subarray(0, -5)).pipe(new zlib[unpack]())).catch((error) => error.code);
  console.log(pack, unpack, results.map((result) => result.equals(data)), cut);
}

function attempt(name, work) {
  try {
    console.log(name, `${work()}`);
  } catch ({ code, errno, message }) {
    console.log(name, code, errno, message);
  }
}
const [hello, dictionary] = [zlib.gzipSync('hello'), Buffer.from('hello world')];
attempt('bytes', () => zlib.deflateSync('hello').toString('hex'));
attempt('members', () => zlib.gunzipSync(Buffer.concat([hello, hello, Buffer.alloc(3)])));
attempt('garbage after', () => zlib.gunzipSync(Buffer.concat([hello, Buffer.from('garbage')])));
attempt('garbage', () => zlib.inflateSync('garbage'));
attempt('brotli garbage', () => zlib.brotliDecompressSync('this is garbage'));
attempt('empty', () => zlib.gunzipSync(''));
attempt('checksum', () => zlib.gunzipSync(Buffer.from(hello).fill(0, hello.length - 8)));
attempt('partial', () => zlib.gunzipSync(hello.subarray(0, -8), { finishFlush: constants.Z_SYNC_FLUSH }));
attempt('limit', () => zlib.gunzipSync(hello, { maxOutputLength: 4 }));
attempt('at the limit', () => zlib.gunzipSync(hello, { maxOutputLength: 5 }));
attempt('level', () => zlib.gzipSync('', { level: 10 }));
attempt('type', () => zlib.gzipSync(1));
attempt('dictionary', () => zlib.inflateSync(zlib.deflateSync('hello', { dictionary }), { dictionary }));
attempt('raw dictionary', () => zlib.inflateRawSync(zlib.deflateRawSync('hello', { dictionary }), { dictionary }));
attempt('no dictionary', () => zlib.inflateSync(zlib.deflateSync('hello', { dictionary })));
attempt('crc32', () => zlib.crc32('world', zlib.crc32('hello ')));

// One message at a time, as WebSocket compression does it.
const [deflate, inflate] = [zlib.createDeflateRaw({ windowBits: 8 }), zlib.createInflateRaw()];
for (const message of ['first', 'second']) {
  deflate.write(message);
  await new Promise((resolve) => deflate.flush(constants.Z_SYNC_FLUSH, resolve));
  const frame = deflate.read();
  inflate.write(frame);
  await new Promise((resolve) => inflate.flush(resolve));
  console.log(frame.subarray(-4), `${inflate.read()}`, deflate.bytesWritten);
  await new Promise((resolve) => deflate.params(0, constants.Z_DEFAULT_STRATEGY, resolve));
}

const bomb = zlib.createGunzip().end(zlib.gzipSync(Buffer.alloc(1 << 24)));
await once(bomb, 'readable');
await promisify(zlib.gzip)(data);
console.log(bomb.readableLength < 1 << 20, (await buffer(bomb)).length);
