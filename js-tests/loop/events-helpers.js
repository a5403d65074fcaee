// events.once and events.on with emitters, targets and signals; errorMonitor and captureRejections.
const events = require('node:events');
const failure = (error) => console.log(error.name, error.code, error.message, error.cause);
function Old() { events.call(this); }
Object.setPrototypeOf(Old.prototype, events.prototype);
(async () => {
  const emitter = new Old(), target = new EventTarget(), controller = new AbortController();
  const waits = [events.once(emitter, 'a'), events.once(target, 'b'), events.once(emitter, 'c', { signal: controller.signal }).catch(failure)];
  console.log(emitter.eventNames().join(), events.getEventListeners(target, 'b').length);
  emitter.emit('a', 1, 2);
  target.dispatchEvent(new Event('b'));
  controller.abort('why');
  const [a, b] = await Promise.all(waits);
  console.log(a.join(), b[0].type, emitter.eventNames().length, events.listenerCount(target, 'b'));
  await events.once(emitter, 'a', { signal: controller.signal }).catch(failure);
  await events.once(emitter, 'a', { signal: 1 }).catch(failure);
  await require('node:timers/promises').setTimeout(1e6, 0, { signal: AbortSignal.abort('no') }).catch(failure);

  emitter.pause = () => console.log('pause');
  emitter.resume = () => console.log('resume');
  for (const last of ['end', 'error']) {
    const items = events.on(emitter, 'item', { close: ['end'], highWaterMark: 1 });
    emitter.emit('item', 1);
    emitter.emit('item', 2);
    setImmediate(() => emitter.emit(last, new Error('broken')));
    try { for await (const [item] of items) console.log(last, item); } catch (error) { failure(error); }
  }
  console.log(emitter.eventNames().length);

  const capturing = new events({ captureRejections: true });
  capturing.on(events.errorMonitor, (error) => console.log('monitor', error.message));
  capturing.on('work', async () => { throw new Error('late'); }).emit('work', 7);
  await events.once(capturing, 'error');
  await new Promise((resolve) => {
    capturing[events.captureRejectionSymbol] = (error, ...rest) => resolve(console.log(error.message, rest.join()));
    capturing.emit('work', 7);
  });
  events.setMaxListeners(3, target, emitter);
  console.log([target, emitter, new EventTarget(), controller.signal].map(events.getMaxListeners).join());

  const other = new AbortController();
  other.signal.addEventListener('abort', (event) => event.stopImmediatePropagation());
  events.addAbortListener(other.signal, (event) => console.log('heard', event.isTrusted));
  events.addAbortListener(other.signal, () => console.log('WRONG'))[Symbol.dispose]();
  target.addEventListener('x', () => console.log('WRONG'), { signal: other.signal });
  target.addEventListener('x', () => { throw new Error('from a listener'); });
  target.addEventListener('x', (event) => console.log(event.eventPhase, event.currentTarget === target));
  other.abort();
  process.once('uncaughtException', failure);
  console.log(target.dispatchEvent(new (class extends Event {})('x')));
})();
