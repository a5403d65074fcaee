// gc-stress: 200
// A worker's standard streams can be its parent's to write and read.
import { Worker } from 'node:worker_threads';
import { text } from 'node:stream/consumers';
const shout = `process.stdin.on('data', (chunk) => process.stdout.write(String(chunk).toUpperCase()));
  process.stdin.on('end', () => (console.log('!'), console.error('é')))`;
const worker = new Worker(shout, { eval: true, stdin: true, stdout: true, stderr: true });
worker.stdin.write('one ');
worker.stdin.end('two');
console.log(await Promise.all([text(worker.stdout), text(worker.stderr)]));
const deaf = new Worker(shout, { eval: true, stdout: true, stderr: true });
console.log(deaf.stdin, [await text(deaf.stdout)]);
