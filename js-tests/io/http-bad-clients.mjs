// A request that is broken, too large or ambiguous is refused, and the server goes on.
import http from 'node:http';
import net from 'node:net';
import { once } from 'node:events';
const server = http.createServer({ headersTimeout: 0, requestTimeout: 0 }, (req, res) => {
  res.sendDate = false;
  req.toArray().then((body) => res.end(JSON.stringify([body.join(''), req.headers, req.trailers])), () => {});
});
await once(server.listen(0, '127.0.0.1'), 'listening');
let code;
const { emit } = server;
server.emit = (event, ...args) => (event === 'clientError' && (code = args[0].code), emit.call(server, event, ...args));

async function send(label, text, to = server) {
  code = '';
  const socket = net.connect(to.address().port, '127.0.0.1');
  socket.write(text, 'latin1');
  const [reply] = await once(socket, 'data');
  socket.destroy();
  console.log(`${label}:`, String(reply).split('\r\n')[0], code, String(reply).split('\r\n\r\n')[1].trim());
}
const post = (headers, body = '') => `POST / HTTP/1.1\r\nHost: a\r\n${headers}\r\n\r\n${body}`;
const chunked = (body) => post('Transfer-Encoding: chunked', body);
for (const [label, text] of Object.entries({
  'another protocol': '\x16\x03\x01\x02',
  method: 'FOO / HTTP/1.1\r\n\r\n',
  target: 'GET /\xe9 HTTP/1.1\r\n\r\n',
  version: 'GET / HTTP/1.7\r\n\r\n',
  'no host': 'GET / HTTP/1.1\r\n\r\n',
  'bare LF': post('A: b\nC: d'),
  'space in name': post('A b: c'),
  folded: post('A: b\r\n c'),
  NUL: post('A: \0'),
  large: post(`A: ${'b'.repeat(17000)}`),
  'length, coding': post('Content-Length: 3\r\nTransfer-Encoding: chunked'),
  'coding, length': post('Transfer-Encoding: chunked\r\nContent-Length: 3'),
  'two lengths': post('Content-Length: 3\r\nContent-Length: 3'),
  'signed length': post('Content-Length: +3'),
  'huge length': post(`Content-Length: ${'9'.repeat(30)}`),
  'chunked not last': post('Transfer-Encoding: chunked, gzip'),
  'chunk size': chunked('0x1\r\n'),
  'no chunk size': chunked('\r\n'),
  'huge chunk': chunked(`${'f'.repeat(17)}\r\n`),
  'chunk LF': chunked('1\na'),
  'long chunk': chunked('1\r\nab\r\n'),
  extensions: chunked(`1;${'a'.repeat(17000)}\r\n`),
  expectation: post('Expect: miracles'),
  trailers: chunked('2;a=b\r\nab\r\n1\r\nc\r\n0\r\nSum: 1\r\nsum: 2\r\n\r\n'),
  duplicates: post('Host: b\r\nCookie: a\r\ncookie: b\r\nSet-Cookie: c\r\nX: 1\r\nx:  2 \r\n__proto__: z'),
})) {
  await send(label, text);
}
server.close();

const impatient = http.createServer({ requestTimeout: 40, headersTimeout: 20, connectionsCheckingInterval: 10 });
await once(impatient.listen(0, '127.0.0.1'), 'listening');
await send('stalled head', 'GET / HT', impatient);
await send('stalled body', post('Content-Length: 9', 'a'), impatient);
impatient.close();
