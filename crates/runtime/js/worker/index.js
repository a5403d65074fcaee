'use strict';
// `node:worker_threads`

const EventEmitter = require('node:events');
const { codedTypeError, invalidType, unsupported } = require('pancake:checks');
const binding = require('pancake:worker');
const { BroadcastChannel, portOf } = require('./broadcast.js');
const { self } = require('./inside.js');

/** @import { MessagePort, Transferable, WorkerOptions } from 'node:worker_threads' */
/** @import { Readable } from 'node:stream' */

const SHARE_ENV = Symbol.for('nodejs.worker_threads.SHARE_ENV');

/** @param {unknown} given @param {unknown} isCode @returns {Pick<binding.Setup, 'kind' | 'source'>} */
function locate(given, isCode) {
  if (given instanceof URL && !isCode) {
    if (given.protocol === 'data:') return { kind: 'module', source: `import ${JSON.stringify(given.href)}` };
    return { kind: 'file', source: require('node:url').fileURLToPath(given) };
  }
  if (typeof given !== 'string') throw invalidType('filename', 'of type string or an instance of URL', given);
  if (isCode) return { kind: 'script', source: given };
  if (!/^\.{0,2}\//.test(given)) {
    const hint = /^(file|data):/.test(given) ? ' Wrap URLs with `new URL`.' : '';
    const rule = "must be an absolute path or a relative path starting with './' or '../'.";
    throw codedTypeError(
      'ERR_WORKER_PATH',
      `The worker script or module filename ${rule}${hint} Received "${given}"`,
    );
  }
  return { kind: 'file', source: require('node:path').resolve(given) };
}

/** @param {WorkerOptions} options */
function checkOptions({ argv, execArgv, env, resourceLimits }) {
  if (argv && !Array.isArray(argv)) throw invalidType('options.argv', 'an instance of Array', argv);
  if (execArgv && !Array.isArray(execArgv))
    throw invalidType('options.execArgv', 'an instance of Array', execArgv);
  if (/** @type {unknown} */ (env) === SHARE_ENV) throw unsupported('SHARE_ENV');
  if (env != null && typeof env !== 'object') {
    throw invalidType(
      'options.env',
      'of type object or one of undefined, null, or worker_threads.SHARE_ENV',
      env,
    );
  }
  if (Object.values(resourceLimits ?? {}).some(Number.isFinite))
    throw unsupported('resourceLimits for workers');
}

/** A chunk is done with when the worker asks for the next. @param {MessagePort} port */
function openInput(port) {
  const { Writable } = require('node:stream');
  return new Writable({
    write(chunk, _encoding, done) {
      port.once('message', () => done());
      port.postMessage(chunk);
    },
    destroy(error, done) {
      port.close();
      done(error);
    },
  });
}

class Worker extends EventEmitter {
  #thread;
  #port;
  #name;
  #exitCode = 1;
  #isOnline = false;
  #hasExited = false;
  /** @type {{ stdout?: Readable, stderr?: Readable }} */
  #output = {};
  #stdin;

  /** @param {string | URL} filename @param {WorkerOptions} options */
  constructor(filename, options = {}) {
    super();
    checkOptions(options);
    const entry = locate(filename, options.eval);
    const { port1, port2: parentPort } = new MessageChannel();
    const input = options.stdin ? new MessageChannel() : undefined;
    const script = entry.kind === 'file' ? entry.source : '[worker eval]';
    const { environmentData } = self;
    this.#name = options.name ?? '';
    this.#thread = binding.start(
      {
        argv: [process.execPath, script, ...(options.argv ?? [])],
        execArgv: options.execArgv ?? process.execArgv,
        env: Object(options.env ?? process.env),
        stdout: Boolean(options.stdout),
        stderr: Boolean(options.stderr),
      },
      {
        ...entry,
        name: this.#name,
        workerData: options.workerData,
        environmentData,
        parentPort,
        stdin: input?.port2,
      },
      [parentPort, ...(input ? [input.port2] : []), ...(options.transferList ?? [])],
    );
    this.#stdin = input ? openInput(input.port1) : null;
    this.#port = port1;
    this.#thread.reports.on('message', ([kind, value]) => this.#onReport(kind, value));
    this.#thread.reports.on('close', () => this.#onExit());
    port1.on('messageerror', (error) => this.emit('messageerror', error));
    // Messages wait in the port until somebody listens for them.
    const forward = (/** @type {unknown} */ message) => this.#onMessage(message);
    this.on('newListener', (name) => name === 'message' && port1.on(name, forward));
    this.on(
      'removeListener',
      (name) => name === 'message' && !this.listenerCount(name) && port1.off(name, forward),
    );
    process.nextTick(() => process.emit('worker', /** @type {any} */ (this)));
  }

  /** @param {'online' | 'stdout' | 'stderr' | 'error' | 'code'} kind @param {any} value */
  #onReport(kind, value) {
    if (kind === 'online') this.#comeOnline();
    else if (kind === 'code') this.#exitCode = Number(value);
    else if (kind !== 'error') this.#stream(kind).push(Buffer.from(value, 'latin1'));
    else {
      this.#deliverWaiting();
      this.emit('error', require('./errors.js').unpack(value));
    }
  }

  #comeOnline() {
    if (this.#isOnline) return;
    this.#isOnline = true;
    this.emit('online');
  }

  /** It may have overtaken the report that the worker is online. @param {unknown} message */
  #onMessage(message) {
    this.#comeOnline();
    this.emit('message', message);
  }

  #deliverWaiting() {
    for (let next; (next = binding.receiveMessageOnPort(this.#port));) this.emit('message', next.message);
  }

  #onExit() {
    this.#deliverWaiting();
    this.#port.close();
    this.#stdin?.destroy();
    this.#hasExited = true;
    for (const stream of Object.values(this.#output)) stream.push(null);
    this.emit('exit', this.#exitCode);
    this.removeAllListeners();
  }

  /** @param {'stdout' | 'stderr'} name */
  #stream(name) {
    if (!this.#output[name]) {
      this.#output[name] = new (require('node:stream').Readable)({ read() {} });
      if (this.#hasExited) this.#output[name].push(null);
    }
    return this.#output[name];
  }

  get threadId() {
    return this.#hasExited ? -1 : this.#thread.id;
  }

  get threadName() {
    return this.#hasExited ? null : this.#name;
  }

  get stdin() {
    return this.#stdin;
  }

  get stdout() {
    return this.#stream('stdout');
  }

  get stderr() {
    return this.#stream('stderr');
  }

  /** @param {unknown} value @param {Transferable[]} [transferList] */
  postMessage(value, transferList) {
    if (!this.#hasExited) this.#port.postMessage(value, transferList);
  }

  /** @returns {Promise<number | void>} */
  terminate() {
    if (this.#hasExited) return Promise.resolve();
    this.ref();
    this.#thread.stop();
    return new Promise((resolve) => this.once('exit', resolve));
  }

  async [Symbol.asyncDispose]() {
    await this.terminate();
  }

  ref() {
    this.#thread.reports.ref();
    this.#port.ref();
  }

  unref() {
    this.#thread.reports.unref();
    this.#port.unref();
  }
}

module.exports = {
  isInternalThread: false,
  isMainThread: self.threadId === 0,
  MessagePort: globalThis.MessagePort,
  MessageChannel,
  BroadcastChannel,
  Worker,
  SHARE_ENV,
  threadId: self.threadId,
  threadName: self.threadName,
  parentPort: self.parentPort,
  workerData: self.workerData,
  resourceLimits: {},
  markAsUncloneable: binding.markAsUncloneable,
  markAsUntransferable: binding.markAsUntransferable,
  isMarkedAsUntransferable: binding.isMarkedAsUntransferable,
  /** @param {unknown} port */
  receiveMessageOnPort: (port) => binding.receiveMessageOnPort(portOf(port)),
  /** @param {unknown} key */
  getEnvironmentData: (key) => self.environmentData.get(key),
  /** @param {unknown} key @param {unknown} value */
  setEnvironmentData(key, value) {
    if (value === undefined) self.environmentData.delete(key);
    else self.environmentData.set(key, value);
  },
};
