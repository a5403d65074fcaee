// gc-stress: 100
// Web streams: backpressure, errors, teeing, piping and buffers that a reader brings.
import { Duplex, PassThrough, Readable, Writable } from 'node:stream';
import { finished, pipeline } from 'node:stream/promises';
import * as web from 'node:stream/web';
const log = console.log;
const failure = (error) => `${error.name} ${error.code} ${error.message}`;
const settle = () => new Promise(setImmediate);
const collect = (stream) => Array.fromAsync(stream);
const from = (...chunks) => ReadableStream.from(chunks);
log(Object.keys(web).every((name) => web[name] === globalThis[name]), new TransformStream());

let pulls = 0;
const counter = new ReadableStream({ pull: (c) => c.enqueue(++pulls), cancel: (why) => log('cancel', why) }, new CountQueuingStrategy({ highWaterMark: 3 }));
await settle();
const reader = counter.getReader();
log(pulls, await reader.read(), pulls, await counter.cancel().catch(failure));
reader.releaseLock();
log(await reader.closed.catch(failure), await reader.read().catch(failure));
for await (const n of counter.values({ preventCancel: true })) if (n === 3) break;
for await (const n of counter) if (n === 5) break;
log(counter);

const [left, right] = from('a', Promise.resolve('b')).tee();
log(await collect(left), await collect(right));
await Promise.all(new ReadableStream({ cancel: (why) => log('both', why) }).tee().map((it, index) => it.cancel(index)));

const sink = (more) => new WritableStream({ write: (it) => log('write', it), close: () => log('close'), abort: (why) => log('abort', why), ...more });
const writer = sink().getWriter();
const writes = [writer.write(1), writer.write(2)];
log(writer.desiredSize, await writer.ready, await Promise.all(writes), await writer.close(), writer.desiredSize);
log(await writer.write(3).catch(failure));
const stopped = sink({ write: (_, { signal }) => new Promise((resolve) => (signal.onabort = resolve)) }).getWriter();
await settle();
log(await Promise.allSettled([stopped.write(1), stopped.write(2), stopped.abort('enough'), stopped.closed]));

const doubled = new TransformStream({ transform: (n, c) => c.enqueue(n * 2), flush: (c) => c.enqueue('last') });
await from(1, 2).pipeThrough(doubled).pipeTo(sink());
log(await new ReadableStream({ pull: () => Promise.reject('bad source') }).pipeTo(sink()).catch(String));
log(await from(1).pipeTo(sink({ write: () => settle().then(() => Promise.reject('last write')) }), { preventClose: true }).catch(String));
const endless = () => new ReadableStream({ pull: (c) => c.enqueue(0), cancel: (why) => log('cancel', why) });
log(await endless().pipeTo(sink({ write: () => Promise.reject('bad sink') })).catch(String));
log(await endless().pipeTo(sink(), { signal: AbortSignal.abort('signal') }).catch(String));
const refusing = new TransformStream({ transform: () => Promise.reject('bad transform') });
log(await collect(endless().pipeThrough(refusing)).catch((error) => settle().then(() => error)));
log(await collect(from(1, 2).pipeThrough(new TransformStream({ transform: (n, c) => (c.enqueue(n), c.terminate()) }))));
pulls = 0;
new ReadableStream({ pull: (c) => c.enqueue(++pulls) }).pipeThrough(new TransformStream());
await settle();
log('pulled with no reader', pulls);

const bytes = (...chunks) => new ReadableStream({ type: 'bytes', pull(c) {
  if (chunks.length) return c.enqueue(Uint8Array.from(chunks.shift()));
  c.close();
  c.byobRequest?.respond(0);
} });
const byob = bytes([1], [0, 2, 0, 3], [0, 4, 5]).getReader({ mode: 'byob' });
const given = new Uint16Array(4);
log(await byob.read(given, { min: 2 }), given.length, await byob.read(new Uint16Array(1)));
log(await byob.read(new Uint8Array(8), { min: 4 }), await byob.read(new Uint8Array(1)));
const filler = new ReadableStream({ type: 'bytes', autoAllocateChunkSize: 4, pull: ({ byobRequest: it }) => (it.view.fill(7), it.respond(2)) });
log(await filler.getReader().read());
const [one, two] = bytes([1, 2], [3]).tee();
log(await one.getReader({ mode: 'byob' }).read(new Uint8Array(9), { min: 3 }), await collect(two));
log(await collect(from('a\ud83d', '\ude00', '\ud83d').pipeThrough(new TextEncoderStream())));
log(await collect(bytes([0xc3], [0xa9, 0xc3]).pipeThrough(new TextDecoderStream())));

log(await collect(Readable.toWeb(Readable.from([Buffer.from('ab')], { objectMode: false }))), await Readable.fromWeb(from('x', 'y'), { objectMode: true }).toArray());
await from('to node').pipeTo(Writable.toWeb(new Writable({ write: (chunk, _, done) => (log(`${chunk}`), done()) })));
await pipeline(['to web'], Writable.fromWeb(sink(), { objectMode: true }));
log(await collect(from('both').pipeThrough(Duplex.toWeb(new PassThrough({ objectMode: true })))));
log(await Readable.from(['pair']).pipe(Duplex.fromWeb(new TransformStream(), { objectMode: true })).toArray());
log(await collect(Readable.toWeb(new Readable({ read() { this.destroy(new Error('broken')); } }))).catch(failure));
log(await finished(Readable.fromWeb(new ReadableStream({ pull: (c) => c.error(new Error('broken')) })).resume()).catch(failure));
