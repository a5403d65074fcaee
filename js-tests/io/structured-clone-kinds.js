// structuredClone of views, wrappers, errors and odd properties, and what it refuses.
// gc-stress: 500000
const show = (...probes) => probes.forEach((probe) => {
  try { console.log(JSON.stringify(probe())); } catch (e) { console.log(e.name, e.code, e.message); }
});
const memory = new ArrayBuffer(8, { maxByteLength: 16 });
show(
  () => { const [a, b, c] = structuredClone([new Uint16Array(memory, 2), new DataView(memory, 1, 2), Buffer.of(1)]); a.buffer.resize(16); return [a.length, a.buffer === b.buffer, b.byteOffset, c.constructor.name, memory.byteLength]; },
  () => { const shared = new Int8Array(new SharedArrayBuffer(1)); structuredClone(shared)[0] = 5; return shared[0]; },
  () => structuredClone([Object(1), Object('é€'), Object(2n), Object(false)]).map((it) => typeof it + it),
  () => { const it = structuredClone(Object.assign([1], { length: 1e9, name: 'x' })); return [it.length, Object.keys(it)]; },
  () => Object.keys(structuredClone(JSON.parse('{"__proto__":1,"2":2}'))),
  () => structuredClone({ get a() { delete this.b; return -0; }, b: 1, [Symbol()]: 2 }),
  () => { const it = new AggregateError([], 'm'); it.cause = it; it.code = 1; const copy = structuredClone(it); return [copy.name, copy.cause === copy, copy.code, copy.stack === it.stack]; },
  () => { const it = structuredClone(new DOMException('m', 'AbortError')); return [it instanceof DOMException, it instanceof Error, it.code, `${it}`]; },
  () => { const set = new Set(); set.add(set); const copy = structuredClone(set); return copy.has(copy); },
  () => structuredClone(() => 1), () => structuredClone(Symbol('a')), () => structuredClone(new WeakMap()), () => structuredClone(Promise.resolve()),
  () => structuredClone(memory, { transfer: [memory, memory] }), () => structuredClone(1, { transfer: [{}] }),
  () => structuredClone(Symbol(), { transfer: [memory] }), () => memory.detached,
  () => structuredClone(new Uint8Array(memory), { transfer: [memory] }).length, () => structuredClone(memory),
  () => { let deep = []; for (let i = 0; i < 2e6; i++) deep = [deep]; return structuredClone(deep).length; },
);
