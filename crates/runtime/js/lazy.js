'use strict';
// Exports that load their file only when a program names them.

/**
 * Adds properties whose values are made when they are first read.
 * @param {object} exports
 * @param {Record<string, () => unknown>} makers
 */
function exportLazily(exports, makers) {
  for (const [name, make] of Object.entries(makers)) {
    /** @param {unknown} value */
    const set = (value) => (Reflect.defineProperty(exports, name, { value, writable: true }), value);
    Object.defineProperty(exports, name, {
      configurable: true,
      enumerable: true,
      get: () => set(make()),
      set,
    });
  }
}

module.exports = { exportLazily };
