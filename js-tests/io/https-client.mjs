// https reuses a socket only for requests that would have accepted its certificate.
import http from 'node:http';
import https from 'node:https';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
const [key, ca, cert] = ['key', 'ca', 'signed'].map((name) => readFileSync(`fixtures/tls/${name}.pem`));
const server = https.createServer({ key, cert }, (req, res) => res.end(`${req.url} ${req.socket.encrypted}`));
const plain = http.createServer();
await Promise.all([server, plain].map((it) => once(it.listen(0, '127.0.0.1'), 'listening')));
const url = `https://127.0.0.1:${server.address().port}/menu?n=1`;
for (const options of [{ rejectUnauthorized: false }, {}, { ca }, { ca }, { ca, headers: { host: 'other.test' } }]) {
  const req = https.get(url, options);
  const text = await once(req, 'response').then(([res]) => res.toArray(), (error) => error.code);
  console.log(String(text), req.reusedSocket);
}
const [error] = await once(https.get({ host: '127.0.0.1', port: plain.address().port }), 'error');
console.log('to a plain server:', error.code);
try {
  http.get(url);
} catch (error) {
  console.log(error.code, error.message);
}
server.close();
plain.close();
