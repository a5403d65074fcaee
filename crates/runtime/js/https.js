'use strict';
// `node:https`: HTTP's server and client, over TLS.

const { exportLazily } = require('./lazy.js');
const { callable } = require('./classes.js');

/** A socket must serve only requests that would have accepted its peer, and shown it the same identity. */
const TLS_OPTIONS =
  'ca cert key pfx servername rejectUnauthorized minVersion maxVersion secureProtocol ALPNProtocols'.split(
    ' ',
  );

/** @type {WeakMap<object, number>} */
const numbers = new WeakMap();
let count = 0;

/** Tells objects apart within a name. @param {object | undefined} object */
function numberOf(object) {
  if (!object) return '';
  if (!numbers.has(object)) numbers.set(object, ++count);
  return numbers.get(object);
}

function defineAgent() {
  class Agent extends require('./http/agent.js').Agent {
    /** @param {Record<string, any>} [options] */
    constructor(options) {
      super({ defaultPort: 443, protocol: 'https:', ...options });
    }

    /** @param {any[]} args */
    createConnection(...args) {
      return require('./tls/index.js').connect(...args.filter((it) => typeof it !== 'function'));
    }

    /** @param {Record<string, any>} [options] */
    getName(options = {}) {
      const objects = [options.secureContext, options.checkServerIdentity].map(numberOf);
      return [super.getName(options), ...TLS_OPTIONS.map((name) => options[name]), ...objects].join(':');
    }
  }
  return callable(Agent);
}

function defineServer() {
  class Server extends require('./http/server.js').serverOver(
    require('./tls/server.js').Server,
    'secureConnection',
  ) {
    /** @param {any} [options] @param {any} [listener] */
    constructor(options, listener) {
      super(options, listener);
      this.on('tlsClientError', (error, socket) => this.emit('clientError', error, socket));
    }
  }
  return callable(Server);
}

/** @param {any[]} args */
function request(...args) {
  const { Request, readArguments } = require('./http/request.js');
  const [options, callback] = readArguments(args);
  return new Request({ ...options, _defaultAgent: https.globalAgent }, callback);
}

/** @type {Record<string, any>} */
const https = {
  /** @param {any} [options] @param {any} [listener] */
  createServer: (options, listener) => new https.Server(options, listener),
  request,
  /** @param {any[]} args */
  get: (...args) => request(...args).end(),
};

exportLazily(https, {
  Agent: defineAgent,
  Server: defineServer,
  globalAgent: () => new https.Agent({ keepAlive: true, scheduling: 'lifo', timeout: 5000 }),
});

module.exports = https;
