// gc-stress: 1000
// Events, backpressure and the agent's queue, between a real client and server.
import http from 'node:http';
import net from 'node:net';
import { AsyncLocalStorage } from 'node:async_hooks';
import { once } from 'node:events';
import { pipeline } from 'node:stream/promises';
const server = http.Server().listen(0, '127.0.0.1');
await once(server, 'listening');
const place = { host: '127.0.0.1', port: server.address().port };
const closed = (stream) => new Promise((resolve) => stream.on('close', resolve));
const record = (stream, events, seen = []) => {
  for (const event of events.split(' ')) stream.on(event, (it) => seen.push(it?.code ?? event));
  return closed(stream).then(() => seen.join(' '));
};
async function exchange(options, use) {
  const request = http.request({ ...place, ...options }, (response) => response.resume());
  const sent = record(request, 'socket finish response error close');
  const [req, res] = await once(server, 'request', void (options.open ? request.write('a') : request.end()));
  const records = [sent, record(req, 'aborted end error close'), record(res, 'finish close')];
  await use(request, req, res);
  console.log(await Promise.all(records), req.complete, res.writableFinished);
}
await exchange({}, (request, req, res) => res.end('unread'));
await exchange({ method: 'POST', open: true }, (request) => request.destroy());
await exchange({}, (request, req, res) => void req.resume().on('end', () => res.destroy()));
const controller = new AbortController();
await exchange({ method: 'PUT', open: true, signal: controller.signal }, () => controller.abort());

// Neither side takes more than the other reads.
const piece = Buffer.alloc(1 << 16);
const request = http.request({ ...place, method: 'POST' });
server.once('request', (req, res) => req.pipe(res));
let made = 0;
const upload = pipeline(function* () {
  while (made++ < 1000) yield piece;
}, request);
const [response] = await once(request, 'response');
for (let turn = 0; turn < 2000; turn++) await new Promise(setImmediate);
console.log('held back:', made < 1000);
let size = 0;
for await (const data of response) size += data.length;
await upload;
console.log('echoed:', size);

// Nor does a server answer without end a client that never reads.
let answered = 0;
server.on('request', (req, res) => res.end(req.url === '/large' ? (answered++, piece) : req.url));
const deaf = net.connect(place).on('error', () => {});
deaf.write('GET /large HTTP/1.1\r\nHost: a\r\n\r\n'.repeat(20000));
await once(server, 'request');
for (let turn = 0; turn < 200; turn++) await new Promise(setImmediate);
console.log('stopped answering:', answered < 10000);
deaf.destroy();

const [agent, storage, sockets] = [new http.Agent({ keepAlive: true, maxSockets: 2 }), new AsyncLocalStorage(), new Set()];
const get = (path) =>
  new Promise((resolve) => {
    http.get({ ...place, path, agent }, (res) => {
      sockets.add(res.socket);
      res.on('data', (data) => resolve(`${data}=${storage.getStore()}`));
    });
  });
console.log(await Promise.all([1, 2, 3, 4, 5].map((n) => storage.run(n, get, `/${n}`))), sockets.size);

server.on('connect', (req, socket) => socket.end(`HTTP/1.1 200 Open\r\n\r\n${req.url}`));
const [, tunnel, head] = await once(http.request({ ...place, method: 'CONNECT', path: 'a.test:1' }).end(), 'connect');
console.log('tunnel to', head + (await tunnel.toArray()).join(''));

// An idle connection is closed for the client.
const brief = http.createServer({ keepAliveTimeout: 10, keepAliveTimeoutBuffer: 0 }, (req, res) => res.end());
await once(brief.listen(0, '127.0.0.1'), 'listening');
const idle = net.connect(brief.address().port, '127.0.0.1');
idle.write('GET / HTTP/1.1\r\nHost: a\r\n\r\n');
console.log((await idle.toArray()).join('').split('\r\n')[0]);
brief.close();
server.close().closeAllConnections();
