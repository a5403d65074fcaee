'use strict';
// Messages between a parent and the child that it forked: one line of JSON each, as in Node.

const { codedError, invalidType, unsupported } = require('pancake:checks');
const { missingArgument } = require('../errors.js');
const { Socket } = require('../net/socket.js');

/** @typedef {NodeJS.EventEmitter & { connected?: boolean, channel?: object | null }} Party */
/** @typedef {(error?: Error | null) => void} Callback */

/** @param {unknown} message */
function encode(message) {
  if (message === undefined) throw missingArgument('message');
  if (!['string', 'object', 'number', 'boolean'].includes(typeof message)) {
    throw invalidType('message', 'one of type string, object, number, or boolean', message);
  }
  return `${JSON.stringify(message)}\n`;
}

/** Gives a party `send`, `disconnect` and their events. @param {Party} party @param {import('pancake:net').Connection} handle */
function attachChannel(party, handle) {
  const socket = new Socket({ handle });
  /** Messages wait here for the first listener. @type {unknown[]} */
  let unheard = [];
  let partial = '';

  /** @param {unknown} message */
  function deliver(message) {
    if (unheard.length > 0 || !party.emit('message', message)) unheard.push(message);
  }

  party.on('newListener', (name) => {
    if (name !== 'message' || unheard.length === 0) return;
    process.nextTick(() => {
      const waiting = unheard;
      unheard = [];
      waiting.forEach(deliver);
    });
  });
  socket.setEncoding('utf8').on('data', (/** @type {string} */ text) => {
    const lines = text.split('\n');
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? '';
    for (const line of lines) process.nextTick(() => deliver(JSON.parse(line)));
  });
  // A peer that dies is a disconnection and no more.
  socket.on('error', () => {});
  socket.on('end', () => (party.connected = false));
  socket.on('close', announceEnd);

  function announceEnd() {
    if (!party.channel) return;
    Object.assign(party, { connected: false, channel: null });
    party.emit('disconnect');
  }

  /** @param {unknown} message @param {unknown[]} rest */
  function send(message, ...rest) {
    const given = /** @type {Callback | undefined} */ (rest.find((it) => typeof it === 'function'));
    if (rest[0] && rest[0] !== given) throw unsupported('sending sockets and servers to another process');
    const line = encode(message);
    /** @type {Callback} */
    const done = (error) => (given ? given(error ?? null) : error && party.emit('error', error));
    if (party.connected) return socket.write(line, done);
    process.nextTick(done, codedError('ERR_IPC_CHANNEL_CLOSED', 'Channel closed'));
    return false;
  }

  function disconnect() {
    if (!party.connected)
      return void party.emit(
        'error',
        codedError('ERR_IPC_DISCONNECTED', 'IPC channel is already disconnected'),
      );
    party.connected = false;
    socket.destroySoon();
    process.nextTick(announceEnd);
  }

  const channel = { ref: () => void socket.ref(), unref: () => void socket.unref() };
  Object.assign(party, { connected: true, channel, send, disconnect });
  return socket;
}

/** A child stays alive for its parent only while it listens. @param {import('pancake:net').Connection} handle */
function connectToParent(handle) {
  delete process.env.NODE_CHANNEL_FD;
  delete process.env.NODE_CHANNEL_SERIALIZATION_MODE;
  const socket = attachChannel(process, handle).unref();
  const events = ['message', 'disconnect'];
  process.on('newListener', (name) => events.includes(name) && socket.ref());
  process.on('removeListener', (name) => {
    if (events.includes(name) && !events.some((event) => process.listenerCount(event))) socket.unref();
  });
}

module.exports = { attachChannel, connectToParent };
