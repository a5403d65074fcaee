import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';

const folder = mkdtempSync(join(tmpdir(), 'options-'));
process.umask(0o077);
for (const options of [{}, { readableAll: true }, { writableAll: true }]) {
  const path = join(folder, 'socket');
  const server = createServer().listen({ path, ...options });
  await once(server, 'listening');
  console.log(options, (statSync(path).mode & 0o077).toString(8));
  await once(server.close(), 'close');
}
rmSync(folder, { recursive: true });

console.log(await buffer(Readable.from([new Blob(['a']), new File(['b'], 'f'), new SharedArrayBuffer(1), 'c', 1])));

console.log(await lookup('127.0.0.1', { hints: 32 }));
try {
  await lookup('127.0.0.1', { hints: 1 });
} catch (error) {
  console.log(error.code);
}

const file = await open(import.meta.filename);
const reader = file.readableWebStream().getReader({ mode: 'byob' });
console.log(Buffer.from((await reader.read(new Uint8Array(6))).value).toString());
await reader.cancel();
await file.close();
