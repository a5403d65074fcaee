// What a client makes of each kind of response, whole or broken, and what it refuses to send.
import http from 'node:http';
import net from 'node:net';
import { once } from 'node:events';
let reply;
const server = net.createServer((socket) => socket.on('error', () => {}).once('data', () => socket.end(reply, 'latin1')));
await once(server.listen(0, '127.0.0.1'), 'listening');
const place = { host: '127.0.0.1', port: server.address().port, agent: false };
const ok = 'HTTP/1.1 200 OK\r\n';
for (const [label, text] of Object.entries({
  'until close': 'HTTP/1.0 200 Très bien\r\n\r\nall of it',
  interim: `HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Hints\r\nLink: x\r\n\r\n${ok}Content-Length: 1\r\n\r\na`,
  'no content': 'HTTP/1.1 304\r\nContent-Length: 5\r\n\r\n',
  trailers: `${ok}Transfer-Encoding: chunked\r\n\r\n1\r\na\r\n0\r\nSum: 1\r\n\r\n`,
  silence: '',
  'cut head': `${ok}A: b`,
  'cut body': `${ok}Content-Length: 5\r\n\r\nab`,
  'cut chunks': `${ok}Transfer-Encoding: chunked\r\n\r\n1\r\na\r\n`,
  'not HTTP': '220 mail\r\n',
  'two ways': `${ok}Content-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n`,
  large: `${ok}A: ${'b'.repeat(17000)}\r\n\r\n`,
})) {
  reply = text;
  const seen = [];
  const req = http.get(place, (res) => {
    seen.push(res.statusCode, res.statusMessage, res.httpVersion);
    res.on('data', (data) => seen.push(`${data}`)).on('end', () => seen.push(res.rawTrailers));
    res.on('error', (error) => seen.push(error.code, error.message, res.complete));
  });
  req.on('information', (it) => seen.push(it.statusCode)).on('error', (error) => seen.push(error.code));
  await new Promise((resolve) => req.on('close', () => setImmediate(resolve)));
  console.log(label, JSON.stringify(seen));
}
server.close();

const response = () => new http.ServerResponse({ method: 'GET' });
for (const misuse of [
  () => http.get({ ...place, path: '/a HTTP/1.1\r\nB: c' }),
  () => http.get({ ...place, method: 'GET /' }),
  () => http.get({ ...place, headers: { A: 'b\r\nC: d' } }),
  () => http.get({ ...place, headers: ['A', '\u010a'] }),
  () => response().setHeader('A\nB', 'c'),
  () => response().setHeader('A', ['b', 'c\n']),
  () => response().setHeader('A'),
  () => response().writeHead(200, 'OK\r\nA: b'),
  () => response().writeHead(200, { A: 'b\r' }),
  () => response().writeHead(99),
  () => response().writeHead(200).setHeader('A', 'b'),
  () => response().end(1),
]) {
  try {
    misuse();
  } catch (error) {
    console.log(error.name, error.code, error.message);
  }
}
