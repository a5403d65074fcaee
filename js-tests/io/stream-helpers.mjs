import stream, { Readable, Writable, Duplex, Transform, PassThrough, compose, duplexPair } from 'node:stream';
import { pipeline, finished } from 'node:stream/promises';
import { text, json, buffer } from 'node:stream/consumers';
import { inherits } from 'node:util';

const show = async (name, work) => console.log(name, await work().catch((error) => `! ${error.code ?? error.message}`));
const numbers = () => Readable.from([1, 2, 3, 4, 5]);
const upper = () => new Transform({ transform: (chunk, _, done) => done(null, `${chunk}`.toUpperCase()) });

await show('operators', () => numbers().map(async (n) => n * 2, { concurrency: 2 }).filter((n) => n > 2).drop(1).take(2).toArray());
await show('flatMap', () => numbers().flatMap((n) => [n, n]).reduce((a, b) => a + b));
await show('tests', async () => [await numbers().some((n) => n > 4), await numbers().every((n) => n > 4), await numbers().find((n) => n > 2)]);
await show('throwing', () => numbers().forEach(() => Promise.reject(new Error('no'))));
await show('empty', () => Readable.from([]).reduce((a) => a));
await show('split character', () => text(Readable.from([Buffer.of(0xe2, 0x82), Buffer.of(0xac)])));
await show('json', () => json(Readable.from(['{"a"', ':1}'])));
await show('compose', () => text(compose(upper(), async function* (all) { for await (const c of all) yield `<${c}>`; }).end('a')));
await show('method', () => text(Readable.from(['x', 'y']).compose(upper())));
await show('sink', async () => {
  let seen = '';
  await finished(compose(upper(), async (all) => { for await (const c of all) seen += c; }).end('sunk'));
  return seen;
});
await show('closed circuit', () => finished(compose(async function* () { yield 'a'; }(), new Writable({ write: (c, e, done) => done() }))));
await show('from', () => buffer(Duplex.from({ readable: Readable.from(['r']), writable: new PassThrough() }).end()));
await show('promise', () => text(Duplex.from(Promise.resolve('later'))));
await show('pair', () => { const [a, b] = duplexPair(); a.end('across'); return text(b); });
await show('result', () => pipeline(['a', 'b'], upper(), text));
await show('abort', () => pipeline(new PassThrough(), new PassThrough(), { signal: AbortSignal.abort() }));
await show('signal', () => new Readable({ read() {}, signal: AbortSignal.abort() }).toArray());
await show('premature', () => finished(new PassThrough().destroy()));
await show('left open', async () => {
  const target = new PassThrough();
  await pipeline(Readable.from(['a']), target, { end: false });
  return target.writableEnded;
});
await show('old style', () => {
  function Old() { Readable.call(this, { encoding: 'hex' }); }
  inherits(Old, Readable);
  Old.prototype._read = function () { this.push('hi'); this.push(null); };
  return new Old().toArray();
});
await show('wrap', () => {
  const old = new stream();
  setImmediate(() => { old.emit('data', 'old'); old.emit('end'); });
  return text(new Readable().wrap(old));
});
console.log(upper() instanceof Writable, numbers() instanceof Writable, stream.isReadable(numbers()), stream.getDefaultHighWaterMark(false));
