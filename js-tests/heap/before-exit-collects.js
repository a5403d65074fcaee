// flags: --expose-gc
// A collection during `beforeExit` gives the loop no more to do, though a registry exists.
globalThis.registry = new FinalizationRegistry(() => {});
process.on('beforeExit', () => {
  gc();
  console.log('beforeExit');
});
