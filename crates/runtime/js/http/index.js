'use strict';
// `node:http`. The server and the client each load when first named.

const { METHODS, validateHeaderName, validateHeaderValue } = require('pancake:http');
const { exportLazily } = require('./lazy.js');

module.exports = {
  METHODS: METHODS.split(' ').sort(),
  /** @param {any} [options] @param {any} [listener] */
  createServer: (options, listener) => new (require('./server.js').Server)(options, listener),
  /** @param {any[]} args */
  request: (...args) => new (require('./request.js').ClientRequest)(...args),
  /** @param {any[]} args */
  get: (...args) => new (require('./request.js').ClientRequest)(...args).end(),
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
