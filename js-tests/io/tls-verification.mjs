// A certificate is accepted only from a trusted authority, in date, and for the host that was asked for.
import tls from 'node:tls';
import net from 'node:net';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
const pem = (name) => readFileSync(`fixtures/tls/${name}.pem`);
const [key, ca, signed, own] = ['key', 'ca', 'signed', 'self-signed'].map(pem);

async function attempt(label, serverOptions, options, isEndingFree) {
  let heard = '';
  const server = tls.createServer({ key, ...serverOptions }, (socket) => {
    socket.on('error', () => {}).once('data', (data) => {
      heard += data;
      socket.end(`${socket.servername} ${socket.authorized} ${socket.getPeerCertificate().subject?.CN}`);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const socket = tls.connect({ host: '127.0.0.1', port: server.address().port, ...options });
  socket.write('secret');
  const outcome = await socket.toArray().then(
    (reply) => [socket.authorized, socket.authorizationError, socket.alpnProtocol, reply.join('')],
    (error) => error.code,
  );
  await once(server.close(), 'close');
  // A refused client may see a close, a reset or an alert.
  console.log(label, isEndingFree ? '' : outcome, JSON.stringify(heard));
}
await attempt('trusted', { cert: signed }, { ca });
await attempt('TLS 1.2', { cert: signed, maxVersion: 'TLSv1.2' }, { ca: [own, String(ca)] });
await attempt('unknown issuer', { cert: signed }, {});
await attempt('unknown root', { cert: signed + ca }, { ca: own });
await attempt('self-signed', { cert: own }, {});
await attempt('its own authority', { cert: own }, { ca: own });
await attempt('expired', { cert: pem('expired') }, { ca });
await attempt('overruled', { cert: own }, { rejectUnauthorized: false });
for (const servername of ['other.test', 'a.shop.test', 'a.b.shop.test', 'shop.test']) {
  await attempt(servername, { cert: signed }, { ca, servername });
}
await attempt('pinned', { cert: signed }, { ca, checkServerIdentity: () => Object.assign(Error(), { code: 'PIN' }) });
await attempt('ALPN', { cert: signed, ALPNProtocols: ['b', 'c'] }, { ca, ALPNProtocols: ['a', 'b'] });
const asking = { cert: signed, ca, requestCert: true };
await attempt('known client', asking, { ca, cert: signed, key });
await attempt('refused client', asking, { ca, cert: own, key }, true);
await attempt('no client', asking, { ca }, true);
await attempt('unknown client', { ...asking, rejectUnauthorized: false }, { ca, cert: own, key });

// An open socket gains TLS, as database protocols do.
const server = net.createServer((plain) => {
  plain.once('data', () => {
    plain.write('S');
    const socket = new tls.TLSSocket(plain, { isServer: true, key, cert: signed });
    socket.pipe(socket);
  });
});
await once(server.listen(0, '127.0.0.1'), 'listening');
const plain = net.connect(server.address().port, '127.0.0.1');
plain.write('may we?');
await once(plain, 'data');
const socket = tls.connect({ socket: plain, ca, servername: 'localhost' });
await once(socket, 'secureConnect');
const { subject, issuer, subjectaltname, valid_to, fingerprint, serialNumber } = socket.getPeerCertificate();
console.log(socket.getProtocol(), { subject, issuer, subjectaltname, valid_to, fingerprint, serialNumber });
const [large, closed] = [Buffer.alloc(3e6, 'pancake'), once(plain, 'close')];
console.log('echoed:', Buffer.concat(await socket.end(large).toArray()).equals(large));
await closed;
server.close();
