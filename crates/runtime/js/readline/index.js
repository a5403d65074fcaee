'use strict';
// `node:readline`

const { Interface } = require('./interface.js');

module.exports = {
  Interface,
  ...require('./cursor.js'),
  /** @param {unknown[]} args */
  createInterface: (...args) => Reflect.construct(Interface, args),
  /** @param {NodeJS.ReadableStream} stream @param {object} [owner] */
  emitKeypressEvents: (stream, owner) => require('./keys.js').emitKeypressEvents(stream, owner),
  get promises() {
    return require('./promises.js');
  },
};
