'use strict';
// `BroadcastChannel`: <https://html.spec.whatwg.org/#broadcasting-to-other-browsing-contexts>

const { broadcast, subscribe } = require('pancake:worker');
const { missingArgument } = require('../errors.js');

/** @typedef {((event: Event) => void) | null} Handler */

/** The port of a channel, or else the value itself. @type {(value: unknown) => unknown} */
let portOf = (value) => value;

class BroadcastChannel extends EventTarget {
  #name;
  #port;
  #isOpen = true;
  /** @type {Record<string, Handler>} */
  #handlers = {};

  /** @param {string} name */
  constructor(name) {
    if (arguments.length === 0) throw missingArgument('name');
    super();
    this.#name = `${name}`;
    this.#port = subscribe(this.#name);
    for (const type of ['message', 'messageerror']) {
      this.#port.on(type, (data) => this.dispatchEvent(new MessageEvent(type, { data })));
    }
  }

  get name() {
    return this.#name;
  }

  get onmessage() {
    return this.#handlers.message ?? null;
  }

  set onmessage(handler) {
    this.#setHandler('message', handler);
  }

  get onmessageerror() {
    return this.#handlers.messageerror ?? null;
  }

  set onmessageerror(handler) {
    this.#setHandler('messageerror', handler);
  }

  /** @param {string} type @param {Handler} handler */
  #setHandler(type, handler) {
    if (!(type in this.#handlers))
      this.addEventListener(type, (event) => this.#handlers[type]?.call(this, event));
    this.#handlers[type] = typeof handler === 'function' ? handler : null;
  }

  /** @param {unknown} message */
  postMessage(message) {
    if (arguments.length === 0) throw missingArgument('message');
    if (!this.#isOpen) throw new DOMException('BroadcastChannel is closed.', 'InvalidStateError');
    broadcast(this.#name, this.#port, message);
  }

  close() {
    this.#isOpen = false;
    this.#port.close();
  }

  ref() {
    this.#port.ref();
    return this;
  }

  unref() {
    this.#port.unref();
    return this;
  }

  /** @param {number} _depth @param {object} options @param {Function} inspect */
  [Symbol.for('nodejs.util.inspect.custom')](_depth, options, inspect) {
    return `BroadcastChannel ${inspect({ name: this.#name, active: this.#isOpen }, options)}`;
  }

  static {
    portOf = (value) => (value instanceof BroadcastChannel ? value.#port : value);
  }
}

module.exports = { BroadcastChannel, portOf };
