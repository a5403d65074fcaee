'use strict';
// What the web's classes share: their shape, their printed form and their errors.

const { codedTypeError, invalidType } = require('pancake:checks');

/** The key under which an object keeps the state that its class's files share. Its type is a name,
 * because a symbol loses its identity for the type checker when it is exported. */
const CORE = /** @type {'#core'} */ (/** @type {unknown} */ (Symbol('core')));

/** A field's value until the constructor sets it, which the type checker cannot see under a computed key. */
const UNSET = /** @type {never} */ (undefined);

/**
 * Gives a class the tag and the enumerable members of a web interface, and a form that prints these fields.
 * @template {Function & { prototype: any }} Class
 * @param {Class} Class @param {(self: Class['prototype']) => object} [describe]
 */
function defineInterface(Class, describe) {
  const { name, prototype } = Class;
  for (const key of Object.getOwnPropertyNames(prototype)) {
    if (key !== 'constructor') Object.defineProperty(prototype, key, { enumerable: true });
  }
  Object.defineProperty(prototype, Symbol.toStringTag, { value: name, configurable: true });
  if (!describe) return;
  Object.defineProperty(prototype, Symbol.for('nodejs.util.inspect.custom'), {
    configurable: true,
    writable: true,
    /** @param {number} depth @param {{ depth: number | null }} options @param {Function} inspect */
    value(depth, options, inspect) {
      if (depth < 0) return `[${name}]`;
      return `${name} ${inspect(describe(this), { ...options, depth: options.depth === null ? null : depth })}`;
    },
  });
}

/** @template {object} Options @param {string} name @param {Options | null | undefined} value @returns {Partial<Options>} */
function dictionary(name, value) {
  if (value != null && Object(value) !== value) throw invalidType(name, 'of type object', value);
  return value ?? {};
}

/** @param {string} problem */
const invalidState = (problem) => codedTypeError('ERR_INVALID_STATE', `Invalid state: ${problem}`);

module.exports = { CORE, UNSET, defineInterface, dictionary, invalidState };
