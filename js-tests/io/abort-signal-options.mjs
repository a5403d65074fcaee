// Each API checks its signal, hears it whatever other listeners do, and lets go of it when done.
import { spawn } from 'node:child_process';
import { getEventListeners, once } from 'node:events';
import { get } from 'node:http';
import { createServer } from 'node:net';
import { createInterface } from 'node:readline';
import { PassThrough } from 'node:stream';
import { aborted } from 'node:util';

const listen = (signal) => createServer().listen({ port: 0, host: '127.0.0.1', signal });
const lines = (signal) => createInterface({ input: new PassThrough(), signal });

function guarded() {
  const controller = new AbortController();
  controller.signal.addEventListener('abort', (event) => event.stopImmediatePropagation());
  return controller;
}

for (const start of [listen, lines, (signal) => spawn('true', { signal }), (signal) => get({ host: '127.0.0.1', signal })]) {
  try {
    start(1);
  } catch (error) {
    console.log(error.code);
  }
}

const { signal } = new AbortController();
const closed = listen(signal);
await once(closed, 'listening');
await once(closed.close(), 'close');
await once(spawn('true', { signal }), 'close');
lines(signal).close();
await ReadableStream.from([]).pipeTo(new WritableStream(), { signal });
console.log('listeners left:', getEventListeners(signal, 'abort').length);

const controller = guarded();
const server = listen(controller.signal);
await once(server, 'listening');
const child = spawn('cat', { signal: controller.signal });
const outcomes = [
  once(child, 'error').then(([error]) => `${error.name} ${error.code} ${error.cause}`),
  new ReadableStream().pipeTo(new WritableStream(), { signal: controller.signal }).catch((reason) => reason),
  aborted(controller.signal, server).then(() => 'heard'),
];
controller.abort('enough');
console.log(server.listening, child.killed, await Promise.all(outcomes));
