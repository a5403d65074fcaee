// The bytes that a server sends, over a stream that is no socket and is fed a byte at a time.
import http from 'node:http';
import { Duplex } from 'node:stream';
import { once } from 'node:events';
let first;
const routes = {
  '/text': (res) => res.setHeader('A', [1, 2]).end('gö'),
  '/pieces': (res) => {
    res.writeHead(201, 'Made', ['Trailer', 'Sum']).write('ab');
    res.addTrailers({ Sum: 3 });
    res.end('63', 'hex');
  },
  '/merged': (res) => res.setHeader('A', 1).setHeader('B', 1).writeHead(200, { a: 2, 'Content-Length': 0 }).end(),
  '/empty': (res) => res.writeHead(204).end('dropped'),
  '/slow': (res) => (first = res),
  '/quick': (res) => res.end('second', null) && first.end('first'),
  '/echo': (res) => res.req.pipe(res),
  '/wrapped': (res) => {
    const { writeHead } = res;
    res.writeHead = (...args) => writeHead.apply(res.setHeader('Late', 'yes'), args);
    res.end();
  },
};
const server = http.createServer((req, res) => routes[req.url](Object.assign(res, { sendDate: false })));
server.on('upgrade', (req, socket) => socket.end(`upgraded to ${req.headers.upgrade}`));

async function talk(...requests) {
  let sent = '';
  const socket = new Duplex({ read() {}, write: (data, _, done) => ((sent += data), done()) });
  server.emit('connection', socket);
  const finished = once(socket, 'finish');
  for (const byte of requests.join('')) socket.push(byte);
  await finished;
  socket.destroy();
  console.log(JSON.stringify(sent).replaceAll('HTTP/', '\n  '));
}
const ask = (line, rest = '\r\n') => `${line} HTTP/1.1\r\nHost: a\r\n${rest}`;
const last = ask('GET /wrapped', 'Connection: close\r\n\r\n');
await talk(...['GET /text', 'HEAD /text', 'GET /pieces', 'GET /merged', 'GET /empty'].map((it) => ask(it)), last);
await talk(ask('GET /slow'), ask('GET /quick'), ask('PUT /text', 'Content-Length: 2\r\n\r\nab'), last);
await talk(ask('POST /echo', 'Expect: 100-continue\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nab\r\n0\r\n\r\n'), last);
await talk('GET /text HTTP/1.0\r\n\r\n');
await talk(ask('GET /', 'Connection: Upgrade\r\nUpgrade: chat\r\n\r\n'));
