const { randomBytes } = require('node:crypto');
const { once } = require('node:events');
const { WebSocket, WebSocketServer } = require('ws');

async function echo(perMessageDeflate) {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0, perMessageDeflate });
  server.on('connection', (peer) => peer.on('message', (data, binary) => peer.send(data, { binary })));
  await once(server, 'listening');
  const client = new WebSocket(`ws://127.0.0.1:${server.address().port}`);
  await once(client, 'open');
  for (const message of ['crêpe', 'pancake'.repeat(10_000), randomBytes(3e6)]) {
    client.send(message);
    const [data, isBinary] = await once(client, 'message');
    console.log(client.extensions, data.length, isBinary, data.equals(Buffer.from(message)));
  }
  client.ping('there?');
  console.log(String(await once(client, 'pong')));
  client.close(1000, 'full');
  console.log(String(await once(client, 'close')));
  server.close();
}

echo(false).then(() => echo(true));
