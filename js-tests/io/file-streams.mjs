import fs, { ReadStream } from 'node:fs';
import { createHash, createHmac } from 'node:crypto';
import { once } from 'node:events';
import { tmpdir } from 'node:os';
import { Readable, Transform, Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';

const folder = fs.mkdtempSync(`${tmpdir()}/streams-`);
const path = `${folder}/a`;
async function events(stream) {
  const seen = [];
  for (const name of ['open', 'ready', 'data', 'end', 'finish', 'error']) stream.on(name, (it) => seen.push(it?.code ?? name));
  await new Promise((resolve) => stream.on('close', resolve));
  console.log(seen.join(), stream.bytesRead ?? stream.bytesWritten, stream.fd);
}

const out = fs.createWriteStream(path);
out.write('one\n');
await events(out.end('two\nthree'));
await events(fs.createWriteStream(path, { flags: 'r+', start: 4 }).end('TWO'));
await events(new ReadStream(path, { highWaterMark: 5 }));
await events(fs.createReadStream(`${folder}/absent`));
await events(fs.createReadStream(folder));
await events(fs.createReadStream(path).destroy());
console.log(await text(fs.createReadStream(path, { start: 4, end: 6 })));

// As graceful-fs does it.
function Patched(...args) { ReadStream.apply(this, args); }
Patched.prototype = Object.create(ReadStream.prototype);
Patched.prototype.open = function () {
  fs.open(this.path, this.flags, (error, fd) => {
    if (error) return this.destroy(), this.emit('error', error);
    this.fd = fd;
    this.emit('open', fd);
    this.read();
  });
};
await events(new Patched(path));
await events(new Patched(`${folder}/absent`));

let handle = await fs.promises.open(path);
for await (const line of handle.readLines()) console.log(line);
handle = await fs.promises.open(`${folder}/b`, 'w+');
console.log((await handle.writev([Buffer.from('ab'), Buffer.from('cde')])).bytesWritten);
console.log((await handle.readv([Buffer.alloc(3), Buffer.alloc(3)], 0)).buffers);
await once(handle.createWriteStream().end('f'), 'close');
await fs.promises.appendFile(`${folder}/b`, Readable.from(['g', 'h']));
console.log(handle.fd, fs.readFileSync(`${folder}/b`, 'utf8'));

const names = [];
for await (const entry of await fs.promises.opendir(folder)) names.push(entry.name);
console.log(names.sort(), await fs.promises.opendir(path).catch((error) => [error.code, error.syscall]));

const hash = createHash('md5');
await pipeline(fs.createReadStream(path), hash);
console.log(hash.digest('hex'), hash instanceof Transform);
console.log(await text(fs.createReadStream(path).pipe(createHmac('sha1', 'key')).setEncoding('hex')));
console.log(createHash('md5').end('a').read().length);

console.log(process.stdout instanceof Writable, process.stdin instanceof Readable, process.stdout.writable);
await pipeline(fs.createReadStream(path), process.stdout);
console.log('\nstill open');
fs.rmSync(folder, { recursive: true });
