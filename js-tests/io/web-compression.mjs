// gc-stress: 500
// Compression streams, and fetch undoing a Content-Encoding.
import { createServer } from 'node:http';
import { once } from 'node:events';
import { deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
const plain = 'pancake é '.repeat(30_000);
for (const format of ['gzip', 'deflate', 'deflate-raw']) {
  const packed = await new Response(new Blob([plain]).stream().pipeThrough(new CompressionStream(format))).blob();
  const back = await new Response(packed.stream().pipeThrough(new DecompressionStream(format))).text();
  console.log(format, packed.size < 2000, back === plain);
}
await Array.fromAsync(new Blob(['not gzip']).stream().pipeThrough(new DecompressionStream('gzip'))).catch((e) => console.log(e.name, e.code));
const bodies = [
  ['gzip', gzipSync(plain)],
  ['deflate', deflateSync(plain)],
  ['deflate', deflateRawSync(plain)],
  ['deflate, GZIP', gzipSync(deflateSync(plain))],
  ['gzip', gzipSync(plain).subarray(0, -8)],
  ['unknown', plain],
  ['gzip', ''],
  ['gzip', 'not gzip'],
];
const server = createServer((req, res) => {
  const [coding, body] = bodies[req.url.slice(1)];
  res.setHeader('content-encoding', coding).end(body);
});
await once(server.listen(0, '127.0.0.1'), 'listening');
for (const index in bodies) {
  const response = await fetch(`http://127.0.0.1:${server.address().port}/${index}`);
  console.log(bodies[index][0], await response.text().then((text) => text.length, (e) => `${e.name} ${e.cause?.code}`));
}
server.close();
