// A kept socket passes from request to request with no more listeners, and with each one's own time-out.
import { once } from 'node:events';
import { Agent, createServer, get } from 'node:http';

const server = createServer((request, response) => request.url === '/silent' || response.end('ok'));
await once(server.listen(0, '127.0.0.1'), 'listening');
const place = { host: '127.0.0.1', port: server.address().port };

async function ask(agent, options) {
  const request = get({ ...place, agent, ...options });
  const [response] = await once(request, 'response');
  const { socket } = request;
  const timeout = socket.timeout || 0;
  await Promise.all([once(socket, 'free'), response.toArray()]);
  const listeners = socket.eventNames().reduce((sum, name) => sum + socket.listenerCount(name), 0);
  return { socket, timeout, listeners };
}

for (const timeout of ['1', -1, null]) {
  try {
    get({ ...place, timeout });
  } catch (error) {
    console.log(error.code, error.message);
  }
}

const agent = new Agent({ keepAlive: true, timeout: 60_000 });
const uses = [];
for (const timeout of [undefined, 70_000, undefined, 0, undefined]) uses.push(await ask(agent, { timeout }));
console.log('sockets:', new Set(uses.map((use) => use.socket)).size);
console.log('listeners grew:', uses.at(-1).listeners > uses[0].listeners);
console.log('own time-out:', uses[1].timeout, uses[3].timeout);

uses[0].socket.removeAllListeners('timeout');
const silent = get({ ...place, agent, path: '/silent', timeout: 1 }).on('error', () => {});
await once(silent, 'timeout');
console.log('timed out on a kept socket:', silent.reusedSocket);
silent.destroy();

const { socket } = await ask(agent);
socket.destroy(new Error('broke while idle'));
await new Promise((resolve) => socket.on('close', resolve));
console.log('idle sockets:', Object.keys(agent.freeSockets).length);

console.log('no time-out:', (await ask(new Agent({ keepAlive: true, timeout: null }))).timeout);
server.close();
server.closeAllConnections();
