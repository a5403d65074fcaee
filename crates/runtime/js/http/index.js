'use strict';
// `node:http`. The server and the client each load when first named.

const { METHODS, validateHeaderName, validateHeaderValue } = require('pancake:http');
const { exportLazily } = require('../lazy.js');

/** @type {typeof import('./request.js').Request | undefined} */
let Request;

/** @param {unknown[]} args */
const request = (...args) => new (Request ??= require('./request.js').Request)(...args);

module.exports = {
  METHODS: METHODS.split(' ').sort(),
  /** @param {any} [options] @param {any} [listener] */
  createServer: (options, listener) => new (require('./server.js').Server)(options, listener),
  request,
  /** @param {unknown[]} args */
  get: (...args) => request(...args).end(),
  validateHeaderName,
  validateHeaderValue,
  maxHeaderSize: 16384,
};

exportLazily(module.exports, {
  STATUS_CODES: () => require('./status.js').STATUS_CODES,
  Agent: () => require('./agent.js').Agent,
  ClientRequest: () => require('./request.js').ClientRequest,
  IncomingMessage: () => require('./incoming.js').IncomingMessage,
  OutgoingMessage: () => require('./outgoing.js').OutgoingMessage,
  Server: () => require('./server.js').Server,
  ServerResponse: () => require('./response.js').ServerResponse,
  globalAgent: () =>
    new (require('./agent.js').Agent)({ keepAlive: true, scheduling: 'lifo', timeout: 5000 }),
});
