// gc-stress: 200
// Ports cross threads with their unread messages, and broadcasts reach every other channel of a name.
import { Worker, markAsUntransferable, markAsUncloneable, receiveMessageOnPort } from 'node:worker_threads';
import { once } from 'node:events';
const attempt = (work) => {
  try {
    work();
  } catch (error) {
    console.log(error.name, error.message);
  }
};
const { port1, port2 } = new MessageChannel();
port1.postMessage('early');
const bytes = Uint8Array.of(1, 2);
const echo = `const { port, bytes } = require('worker_threads').workerData;
  port.on('message', (text) => text === 'bye' ? port.close() : port.postMessage(text + bytes.join()));
  const channel = new BroadcastChannel('news');
  channel.postMessage({ from: 'worker' });
  channel.close();`;
const news = new BroadcastChannel('news');
const heard = once(news, 'message');
new Worker(echo, { eval: true, workerData: { port: port2, bytes }, transferList: [port2, bytes.buffer] });
console.log(bytes.length, await once(port1, 'message'));
console.log((await heard)[0].data, news);
port1.on('message', () => {}).postMessage('bye');
await once(port1, 'close');

const [same, other] = [new BroadcastChannel('news'), new BroadcastChannel('other')];
news.postMessage(1);
console.log([news, same, other].map(receiveMessageOnPort));
for (const channel of [news, same, other]) channel.close();
attempt(() => news.postMessage(1));

const [a, b] = [new MessageChannel(), new MessageChannel()];
attempt(() => a.port1.postMessage(b.port1));
attempt(() => a.port1.postMessage(0, [a.port1]));
attempt(() => a.port1.postMessage(0, [b.port1, b.port1]));
attempt(() => a.port1.postMessage(0, [port2]));
const [kept, secret] = [new ArrayBuffer(1), {}];
markAsUntransferable(kept);
markAsUncloneable(secret);
attempt(() => a.port1.postMessage(kept, [kept]));
attempt(() => a.port1.postMessage(secret));
a.port1.postMessage({ port: b.port1 }, { transfer: [b.port1] });
const event = await new Promise((resolve) => (a.port2.onmessage = resolve));
console.log(event instanceof MessageEvent, event.ports[0] === event.data.port, a.port2.hasRef(), a.port1.hasRef());
event.data.port.postMessage('through');
console.log(receiveMessageOnPort(b.port2), receiveMessageOnPort(b.port2));
const made = new MessageEvent('x', { data: 0, origin: 'o' });
console.log(made.data, made.origin, made.lastEventId, made.source, made.ports);
a.port2.onmessage = ({ data }) => console.log('before the close', data);
a.port2.on('close', () => console.log('closed'));
for (const n of [1, 2]) a.port1.postMessage(n);
a.port1.close();
