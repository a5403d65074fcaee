// gc-stress: 500
// What fetch sends, how it follows redirects, and how it meets a server that fails or never stops.
import { createServer } from 'node:http';
import { once } from 'node:events';
import { createHash } from 'node:crypto';
const log = console.log;
const failure = ({ name, message, cause }) => `${name}: ${message}: ${cause?.code ?? cause?.message}`;
let endless;
async function serve(req, res) {
  const { pathname, searchParams } = new URL(req.url, 'http://127.0.0.1');
  const body = Buffer.concat(await req.toArray().catch(() => [])).toString();
  if (pathname === '/loop') return res.writeHead(302, { location: '/loop' }).end();
  if (pathname === '/go') return res.writeHead(+searchParams.get('status'), { location: searchParams.get('to') ?? '/' }).end('moved');
  if (pathname === '/drop') return req.socket.end();
  if (pathname === '/cut') return res.writeHead(200, { 'content-length': 9 }).write('half', () => req.socket.end());
  if (pathname === '/text') return res.end('text');
  if (pathname === '/endless') {
    const fill = () => {
      while (res.write(Buffer.alloc(65536)));
    };
    endless = res.on('drain', fill);
    return fill();
  }
  res.end(JSON.stringify({ method: req.method, body, raw: req.rawHeaders.slice(2).join('|'), headers: req.headers }));
}
const servers = [createServer(serve), createServer(serve)];
await Promise.all(servers.map((server) => once(server.listen(0, '127.0.0.1'), 'listening')));
const [base, other] = servers.map((server) => `http://127.0.0.1:${server.address().port}`);
const echo = async (path, init) => (await fetch(base + path, init)).json();

for (const init of [
  undefined,
  { method: 'POST' },
  { method: 'PUT', body: 'é', headers: { 'X-Mixed': 'a', Accept: 'b', 'User-Agent': 'c' } },
  { method: 'DELETE', body: new Blob(['a', 'b'], { type: 'x/y' }), cache: 'no-store' },
  { method: 'POST', body: ReadableStream.from([Buffer.from('a'), Buffer.from('b')]), duplex: 'half' },
]) {
  const { raw, body } = await echo('/', init);
  log(raw, body);
}
for (const status of [301, 302, 303, 307, 308]) {
  const { method, body, headers } = await echo(`/go?status=${status}`, { method: 'POST', body: 'kept' });
  log(status, method, body, headers['content-type']);
}
const secrets = { authorization: 'a', cookie: 'b', 'proxy-authorization': 'c', 'x-plain': 'd' };
for (const to of [base, other, encodeURIComponent(`${other}/go?status=302&to=${base}`)]) {
  const { headers } = await echo(`/go?status=302&to=${to}`, { headers: secrets });
  log(Object.keys(secrets).filter((name) => name in headers));
}
const [followed, manual] = await Promise.all(['follow', 'manual'].map((redirect) => fetch(`${base}/go?status=302&to=/text#a`, { redirect })));
log(followed.redirected, followed.url.slice(base.length), await followed.clone().text(), await followed.text());
log(manual.status, manual.type, manual.headers.get('location'), await manual.text());
log((await fetch(`${base}/text`, { method: 'HEAD' })).body);
const integrity = `sha256-${createHash('sha256').update('text').digest('base64')}`;
log(await (await fetch(`${base}/text`, { integrity })).text());
for (const [path, init] of [
  ['/loop'],
  ['/go?status=302', { redirect: 'error' }],
  ['/go?status=302&to=data:,x'],
  ['/drop'],
  ['/cut'],
  ['/', { integrity }],
  ['/', { method: 'POST', duplex: 'half', body: ReadableStream.from([Buffer.from('long')]), headers: { 'content-length': '1' } }],
  ['/', { headers: { 'transfer-encoding': 'chunked' } }],
]) log(await echo(path, init).catch(failure));

const reader = (await fetch(`${base}/endless`)).body.getReader({ mode: 'byob' });
log(await reader.read(new Uint8Array(2)));
await Promise.all([reader.cancel(), once(endless, 'close')]);
log('cancelling closed the connection');
for (const server of servers) server.close().closeAllConnections();
