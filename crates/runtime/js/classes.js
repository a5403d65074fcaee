'use strict';
// Classes that old packages can call without `new`, to make one or to inherit by `Base.call(this)`.
//
// There are two ways. Where construction must be cheapest, the class is a plain function, which `inherit`
// completes. Otherwise it has class syntax, and `callable` wraps it.
//
// A constructor's `this` is whatever `super()` returns. So the root of a wrapped class returns the
// caller's object, when there is one, and the constructors above it set that object up.

/** @typedef {new (...args: any[]) => any} Class */

/**
 * Completes a class that is a plain function. Its methods are enumerable, for mixins.
 * @param {Function} child @param {Function} parent @param {object} members
 */
function inherit(child, parent, members) {
  Object.setPrototypeOf(child, parent);
  Object.setPrototypeOf(child.prototype, parent.prototype);
  const descriptors = Object.getOwnPropertyDescriptors(members);
  for (const name in descriptors) if (descriptors[name].get) descriptors[name].enumerable = false;
  Object.defineProperties(child.prototype, descriptors);
}

/** The object of a `Base.call(this)` in progress. @type {object | null} */
let adoptee = null;

/** @param {object} fresh */
function adopt(fresh) {
  const chosen = adoptee ?? fresh;
  adoptee = null;
  return chosen;
}

/** @template {Class} T @param {Function} Root @param {T} Base @returns {T} */
function standingFor(Root, Base) {
  Root.prototype = Base.prototype;
  return Object.setPrototypeOf(Root, Base);
}

/** To extend in place of `Base`, which must be a function. @template {Class} T @param {T} Base */
function root(Base) {
  /** @this {object} @param {unknown} options */
  function Root(options) {
    const self = adopt(this);
    Reflect.apply(Base, self, [options]);
    return self;
  }
  return standingFor(Root, Base);
}

/** Likewise, but `Base` is not called. @template {Class} T @param {T} Base */
function withoutConstructor(Base) {
  /** @this {object} */
  function Root() {
    return adoptee === null ? this : adopt(this);
  }
  return standingFor(Root, Base);
}

/** The form for programs of a class that descends from one of the above. @template {Class} T @param {T} Class */
function callable(Class) {
  /** @this {any} @param {unknown[]} args */
  function Callable(...args) {
    if (new.target) return Reflect.construct(Class, args, new.target === Callable ? Class : new.target);
    adoptee = this instanceof Class ? this : null;
    try {
      return new Class(...args);
    } finally {
      adoptee = null;
    }
  }
  Class.prototype.constructor = Object.defineProperty(Callable, 'name', { value: Class.name });
  return standingFor(Callable, Class);
}

module.exports = { callable, inherit, root, withoutConstructor };
