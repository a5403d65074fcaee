'use strict';
// The `navigator` global.

const { illegalConstructor } = require('./errors.js');

/** @type {Record<string, string | undefined>} */
const PLATFORMS = { darwin: 'MacIntel', win32: 'Win32' };

class Navigator {
  constructor() {
    throw illegalConstructor();
  }

  get hardwareConcurrency() {
    return require('node:os').availableParallelism();
  }

  /** The only locale that Pancake formats for. */
  get language() {
    return 'en-US';
  }

  get languages() {
    return [this.language];
  }

  get platform() {
    return PLATFORMS[process.platform] ?? `${require('node:os').type()} ${require('node:os').machine()}`;
  }

  /** Packages choose their Node code by this. */
  get userAgent() {
    return `Node.js/${parseInt(process.versions.node)}`;
  }
}

module.exports = { Navigator, navigator: Object.create(Navigator.prototype) };
