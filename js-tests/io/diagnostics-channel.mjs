// Channels reach their subscribers and stores, and a tracing channel tells each stage of a call.
import channels from 'node:diagnostics_channel';
import { AsyncLocalStorage } from 'node:async_hooks';
const [orders, storage] = [channels.channel('orders'), new AsyncLocalStorage()];
const log = (message, name) => console.log(name, message, storage.getStore());
console.log(orders.hasSubscribers, orders === channels.channel('orders'));
channels.subscribe('orders', log);
orders.publish(1);
orders.bindStore(storage, (n) => n * 10);
console.log(orders.runStores(2, (n) => n + storage.getStore(), null, 3));
console.log(orders.unsubscribe(log), orders.unsubscribe(log), orders.unbindStore(storage), orders.hasSubscribers);

const tracer = channels.tracingChannel('job');
tracer.subscribe({ start: log, end: log, asyncStart: log, asyncEnd: log, error: log });
console.log(tracer.traceSync((n) => n + 1, {}, null, 1));
await tracer.tracePromise(() => Promise.reject('burnt')).catch(console.log);
tracer.traceCallback(setImmediate, 0, {}, null, console.log, null, 'late');
console.log(process.features.require_module);
