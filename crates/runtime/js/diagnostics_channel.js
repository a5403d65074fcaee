'use strict';
// `node:diagnostics_channel`. Pancake's own modules publish nothing.

const { invalidType, requireFunction } = require('pancake:checks');

/** @typedef {string | symbol} Name */
/** @typedef {(message: any, name: Name) => void} Subscriber */
/** @typedef {import('node:async_hooks').AsyncLocalStorage<unknown>} Store */
/** @typedef {{ result?: unknown, error?: unknown }} Trace */

/** An observer's fault must not reach what it observes. @param {unknown} error */
function throwLater(error) {
  process.nextTick(() => {
    throw error;
  });
}

/** Those that something observes, which must not be collected. @type {Set<Channel>} */
const observed = new Set();

class Channel {
  /** Replaced and never changed, so that a subscriber may unsubscribe. @type {Subscriber[]} */
  #subscribers = [];
  /** @type {Map<Store, (message: any) => unknown>} */
  #stores = new Map();

  /** @param {Name} name */
  constructor(name) {
    this.name = name;
  }

  get hasSubscribers() {
    return this.#subscribers.length + this.#stores.size > 0;
  }

  /** @param {Subscriber} subscriber */
  subscribe(subscriber) {
    this.#subscribers = [...this.#subscribers, requireFunction('subscription', subscriber)];
    observed.add(this);
  }

  /** @param {Subscriber} subscriber */
  unsubscribe(subscriber) {
    const at = this.#subscribers.indexOf(subscriber);
    if (at >= 0) this.#subscribers = this.#subscribers.toSpliced(at, 1);
    if (!this.hasSubscribers) observed.delete(this);
    return at >= 0;
  }

  /** @param {Store} store @param {(message: any) => unknown} [transform] */
  bindStore(store, transform = (message) => message) {
    this.#stores.set(store, transform);
    observed.add(this);
  }

  /** @param {Store} store */
  unbindStore(store) {
    const wasBound = this.#stores.delete(store);
    if (!this.hasSubscribers) observed.delete(this);
    return wasBound;
  }

  /** @param {unknown} message */
  publish(message) {
    for (const subscriber of this.#subscribers) {
      try {
        subscriber(message, this.name);
      } catch (error) {
        throwLater(error);
      }
    }
  }

  /** @param {unknown} message @param {Function} work @param {unknown} [self] @param {unknown[]} args @returns {any} */
  runStores(message, work, self, ...args) {
    let run = () => (this.publish(message), Reflect.apply(work, self, args));
    for (const [store, transform] of this.#stores) {
      try {
        const [inner, value] = [run, transform(message)];
        run = () => store.run(value, inner);
      } catch (error) {
        throwLater(error);
      }
    }
    return run();
  }
}

/** Weak, since a program may make a name for each request. @type {Map<Name, WeakRef<Channel>>} */
const channels = new Map();
/** @type {FinalizationRegistry<Name>} */
const collected = new FinalizationRegistry((name) => channels.get(name)?.deref() ?? channels.delete(name));

/** @param {Name} name */
function channel(name) {
  if (typeof name !== 'string' && typeof name !== 'symbol')
    throw invalidType('channel', 'one of type string or symbol', name);
  const known = channels.get(name)?.deref();
  if (known) return known;
  const made = new Channel(name);
  channels.set(name, new WeakRef(made));
  collected.register(made, name);
  return made;
}

const STAGES = /** @type {const} */ (['start', 'end', 'asyncStart', 'asyncEnd', 'error']);

class TracingChannel {
  /** @param {string | Record<string, Channel>} given */
  constructor(given) {
    /** @param {string} stage */
    const find = (stage) => (typeof given === 'string' ? channel(`tracing:${given}:${stage}`) : given[stage]);
    this.start = find('start');
    this.end = find('end');
    this.asyncStart = find('asyncStart');
    this.asyncEnd = find('asyncEnd');
    this.error = find('error');
  }

  get hasSubscribers() {
    return STAGES.some((stage) => this[stage].hasSubscribers);
  }

  /** @param {Record<string, Subscriber>} subscribers */
  subscribe(subscribers) {
    for (const stage of STAGES) if (subscribers[stage]) this[stage].subscribe(subscribers[stage]);
  }

  /** @param {Record<string, Subscriber>} subscribers */
  unsubscribe(subscribers) {
    return !STAGES.map((stage) => subscribers[stage] && this[stage].unsubscribe(subscribers[stage])).includes(
      false,
    );
  }

  /** @param {Trace} trace @param {unknown} error */
  #fail(trace, error) {
    trace.error = error;
    this.error.publish(trace);
  }

  /** Runs the work between `start` and `end`. @param {Trace} trace @param {() => unknown} work */
  #span(trace, work) {
    return this.start.runStores(trace, () => {
      try {
        return work();
      } catch (error) {
        this.#fail(trace, error);
        throw error;
      } finally {
        this.end.publish(trace);
      }
    });
  }

  /** @param {Function} work @param {Trace} [trace] @param {unknown} [self] @param {unknown[]} args */
  traceSync(work, trace = {}, self, ...args) {
    const call = () => Reflect.apply(work, self, args);
    return this.hasSubscribers ? this.#span(trace, () => (trace.result = call())) : call();
  }

  /** @param {Function} work @param {Trace} [trace] @param {unknown} [self] @param {unknown[]} args */
  tracePromise(work, trace = {}, self, ...args) {
    if (!this.hasSubscribers) return Reflect.apply(work, self, args);
    /** @param {unknown} outcome */
    const settle = async (outcome) => {
      try {
        return (trace.result = await outcome);
      } catch (error) {
        this.#fail(trace, error);
        throw error;
      } finally {
        this.asyncStart.publish(trace);
        this.asyncEnd.publish(trace);
      }
    };
    return this.#span(trace, () => settle(Reflect.apply(work, self, args)));
  }

  /** @param {Function} work @param {number} [position] @param {Trace} [trace] @param {unknown} [self] @param {any[]} args */
  traceCallback(work, position = -1, trace = {}, self, ...args) {
    if (!this.hasSubscribers) return Reflect.apply(work, self, args);
    const callback = requireFunction('callback', args.at(position));
    /** @param {unknown} receiver @param {unknown[]} outcome */
    const finish = (receiver, outcome) => {
      if (outcome[0]) this.#fail(trace, outcome[0]);
      else trace.result = outcome[1];
      return this.asyncStart.runStores(trace, () => {
        try {
          return Reflect.apply(callback, receiver, outcome);
        } finally {
          this.asyncEnd.publish(trace);
        }
      });
    };
    /** @this {unknown} @param {unknown[]} outcome */
    function traced(...outcome) {
      return finish(this, outcome);
    }
    return this.#span(trace, () => Reflect.apply(work, self, args.with(position, traced)));
  }
}

module.exports = {
  channel,
  /** @param {Name} name */
  hasSubscribers: (name) => channels.get(name)?.deref()?.hasSubscribers ?? false,
  /** @param {Name} name @param {Subscriber} subscriber */
  subscribe: (name, subscriber) => channel(name).subscribe(subscriber),
  /** @param {string | Record<string, Channel>} given */
  tracingChannel: (given) => new TracingChannel(given),
  /** @param {Name} name @param {Subscriber} subscriber */
  unsubscribe: (name, subscriber) => channel(name).unsubscribe(subscriber),
  Channel,
};
