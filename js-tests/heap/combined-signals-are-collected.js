// flags: --expose-gc
// A source keeps a signal of AbortSignal.any alive only while that has listeners.
const controller = new AbortController();
const unheard = new WeakRef(AbortSignal.any([controller.signal]));
AbortSignal.any([AbortSignal.any([controller.signal])]).addEventListener('abort', () => console.log('heard'));
setTimeout(() => {
  gc();
  console.log(unheard.deref());
  controller.abort();
}, 1);
