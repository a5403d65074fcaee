'use strict';
// Mock functions, methods and properties.

const {
  codedError,
  invalidType,
  invalidValue,
  requireFunction,
  requireInteger,
  unsupported,
} = require('pancake:checks');

/** @typedef {{ times?: number, getter?: boolean, setter?: boolean }} Options */

/** What a mock does on each use, and the record of its uses. @template T */
class Script {
  /** @type {object[]} */ uses = [];
  /** @type {Map<number, T>} */ once = new Map();

  /** @param {T} usual */
  constructor(usual) {
    this.usual = usual;
  }

  /** @param {T} step @param {string} name */
  setOnce(step, name, at = this.uses.length) {
    this.once.set(requireInteger(name, at, this.uses.length), step);
  }

  next() {
    const at = this.uses.length;
    const step = this.once.has(at) ? /** @type {T} */ (this.once.get(at)) : this.usual;
    this.once.delete(at);
    return step;
  }
}

/** @param {Function} original @param {Function} implementation @param {Options} options @param {() => void} [putBack] */
function createMock(original, implementation, { times = Infinity }, putBack) {
  if (times !== Infinity) requireInteger('options.times', times, 1);
  const script = new Script(requireFunction('implementation', implementation));
  const mock = {
    get calls() {
      return [...script.uses];
    },
    callCount: () => script.uses.length,
    /** @param {Function} next */
    mockImplementation(next) {
      script.usual = requireFunction('implementation', next);
    },
    /** @param {Function} next @param {number} [onCall] */
    mockImplementationOnce(next, onCall) {
      script.setOnce(requireFunction('implementation', next), 'onCall', onCall);
    },
    resetCalls() {
      script.uses = [];
    },
    restore() {
      if (putBack) putBack();
      else script.usual = original;
    },
  };
  /** @param {unknown[]} given @param {unknown} receiver @param {Function} [target] */
  const use = (given, receiver, target) => {
    const step = script.next();
    if (script.uses.length + 1 === times) mock.restore();
    let result, error;
    try {
      return (result = target
        ? Reflect.construct(step, given, target)
        : Reflect.apply(step, receiver, given));
    } catch (thrown) {
      throw (error = thrown);
    } finally {
      const [stack, self] = [new Error(), target ? result : receiver];
      script.uses.push({ arguments: given, error, result, stack, target: target && original, this: self });
    }
  };
  const proxy = new Proxy(original, {
    apply: (_, receiver, given) => use(given, receiver),
    construct: (_, given, target) => use(given, undefined, target),
    get: (target, key, receiver) => (key === 'mock' ? mock : Reflect.get(target, key, receiver)),
  });
  return { proxy, restore: mock.restore };
}

/** The property, wherever it is inherited from, and how to undo replacing it. @param {object} object @param {PropertyKey} key */
function locate(object, key) {
  if (Object(object) !== object) throw invalidType('object', 'of type object', object);
  let holder = object;
  while (holder && !Object.hasOwn(holder, key)) holder = Object.getPrototypeOf(holder);
  const found = holder ? Object.getOwnPropertyDescriptor(holder, key) : undefined;
  const putBack = () =>
    void (found && holder === object
      ? Object.defineProperty(object, key, found)
      : Reflect.deleteProperty(object, key));
  return { found: found && holder !== object ? { ...found, configurable: true } : found, putBack };
}

/** Options may take the place of any function before them. @param {any[]} given @returns {[Function[], Options]} */
function split(given) {
  const at = given.findIndex((it) => typeof it === 'object' && it !== null);
  return at < 0 ? [given, {}] : [given.slice(0, at), given[at]];
}

class MockTracker {
  /** @type {(() => void)[]} */ #restorers = [];
  /** @type {InstanceType<typeof import('./timers.js').MockTimers> | undefined} */ #timers;

  get timers() {
    return (this.#timers ??= new (require('./timers.js').MockTimers)());
  }

  /** @param {unknown[]} given */
  fn(...given) {
    const [[original = function () {}, implementation = original], options] = split(given);
    const { proxy, restore } = createMock(requireFunction('original', original), implementation, options);
    this.#restorers.push(restore);
    return proxy;
  }

  /** @param {object} object @param {PropertyKey} key @param {unknown[]} given */
  method(object, key, ...given) {
    const [[implementation], options] = split(given);
    if (options.getter && options.setter)
      throw invalidValue('options.setter', "cannot be used with 'options.getter'", true);
    const part = options.getter ? 'get' : options.setter ? 'set' : 'value';
    // Reading a member that is loaded on first use makes it a plain property.
    if (part === 'value' && object) Reflect.get(Object(object), key);
    const { found, putBack } = locate(object, key);
    const original = found?.[part];
    if (typeof original !== 'function') throw invalidValue('methodName', 'must be a method', original);
    const { proxy, restore } = createMock(original, implementation ?? original, options, putBack);
    Object.defineProperty(object, key, { ...found, [part]: proxy });
    this.#restorers.push(restore);
    return proxy;
  }

  /** @param {object} object @param {PropertyKey} key @param {unknown[]} given */
  getter(object, key, ...given) {
    const [[implementation], options] = split(given);
    return this.method(object, key, implementation, { ...options, getter: true });
  }

  /** @param {object} object @param {PropertyKey} key @param {unknown[]} given */
  setter(object, key, ...given) {
    const [[implementation], options] = split(given);
    return this.method(object, key, implementation, { ...options, setter: true });
  }

  /** @param {object} object @param {PropertyKey} key @param {unknown[]} given */
  property(object, key, ...given) {
    const { found, putBack } = locate(object, key);
    if (!found) throw invalidValue('propertyName', 'is not a property of the object', key);
    const script = new Script(given.length > 0 ? given[0] : Reflect.get(object, key));
    /** @param {string} type @param {unknown} value */
    const note = (type, value) => (script.uses.push({ type, value, stack: new Error() }), value);
    const set = (/** @type {unknown} */ value) => {
      if (found.writable === false) throw codedError('ERR_INVALID_STATE', `${String(key)} cannot be set`);
      script.usual = note('set', value);
    };
    Object.defineProperty(object, key, {
      configurable: true,
      enumerable: found.enumerable,
      get: () => note('get', script.next()),
      set,
    });
    const mock = {
      get accesses() {
        return [...script.uses];
      },
      accessCount: () => script.uses.length,
      mockImplementation: set,
      /** @param {unknown} value @param {number} [onAccess] */
      mockImplementationOnce: (value, onAccess) => script.setOnce(value, 'onAccess', onAccess),
      resetAccesses() {
        script.uses = [];
      },
      restore: putBack,
    };
    this.#restorers.push(putBack);
    return new Proxy(object, { get: (target, name) => (name === 'mock' ? mock : Reflect.get(target, name)) });
  }

  module() {
    throw unsupported('mock.module()');
  }

  /** The latest first, so that a method that was mocked twice gets its original back. */
  restoreAll() {
    for (const restore of this.#restorers.toReversed()) restore();
  }

  reset() {
    this.restoreAll();
    this.#timers?.reset();
    this.#restorers = [];
  }
}

module.exports = { MockTracker };
