// flags: --expose-gc
import { AsyncLocalStorage } from 'node:async_hooks';
import { channel, hasSubscribers, subscribe, unsubscribe } from 'node:diagnostics_channel';
import { setImmediate } from 'node:timers/promises';

const names = ['unused', 'subscribed', 'bound', 'left'];
const references = names.map((name) => new WeakRef(channel(name)));
subscribe('subscribed', console.log);
channel('bound').bindStore(new AsyncLocalStorage());
subscribe('left', console.log);
unsubscribe('left', console.log);
await setImmediate();
gc();
await setImmediate();
names.forEach((name, index) => console.log(name, references[index].deref() !== undefined, hasSubscribers(name)));
channel('subscribed').publish('still heard on');
