'use strict';
// Carries a worker's uncaught error to its parent. A plain clone would lose its name and properties.

const { inspect, types } = require('node:util');

/** @typedef {{ value: unknown, name?: string, properties?: [string, unknown][] }} Packed */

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
  return { value, name: String(error.name), properties: properties.map(([key, it]) => [key, portable(it)]) };
}

/** @param {Packed} packed */
function unpack({ value, name, properties = [] }) {
  if (!types.isNativeError(value)) return value;
  const open = { configurable: true, writable: true };
  if (value.name !== name) Object.defineProperty(value, 'name', { ...open, value: name });
  for (const [key, it] of properties) Object.defineProperty(value, key, { ...open, enumerable: true, value: it });
  return value;
}

module.exports = { pack, unpack };
