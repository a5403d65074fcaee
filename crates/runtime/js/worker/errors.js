'use strict';
// Carries a worker's uncaught error to its parent. A plain clone would lose its name and properties.

const { inspect, types } = require('node:util');

/** @typedef {{ value: unknown, name?: string, kind?: number, properties?: [string, unknown][] }} Packed */

const KINDS = [EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError, AggregateError];

/** A copy, or else a description. @param {unknown} value */
function portable(value) {
  try {
    return structuredClone(value);
  } catch {
    return inspect(value);
  }
}

/** @param {unknown} error @returns {Packed} */
function pack(error) {
  const value = portable(error);
  if (!types.isNativeError(error) || typeof value === 'string') return { value };
  const properties = Object.entries(error).filter((entry) => typeof entry[1] !== 'function');
  const kind = KINDS.findIndex((Kind) => error instanceof Kind);
  return {
    value,
    kind,
    name: String(error.name),
    properties: properties.map(([key, it]) => [key, portable(it)]),
  };
}

/** @param {Packed} packed */
function unpack({ value, kind = -1, name, properties = [] }) {
  if (!types.isNativeError(value)) return value;
  if (kind >= 0) Object.setPrototypeOf(value, KINDS[kind].prototype);
  const open = { configurable: true, writable: true };
  if (value.name !== name) Object.defineProperty(value, 'name', { ...open, value: name });
  for (const [key, it] of properties)
    Object.defineProperty(value, key, { ...open, enumerable: true, value: it });
  return value;
}

module.exports = { pack, unpack };
