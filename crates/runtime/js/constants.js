'use strict';
// `node:constants`: the constants of `os` and `fs` in one object, which graceful-fs still reads.

const { errno, signals } = require('node:os').constants;

module.exports = Object.freeze({ ...errno, ...signals, ...require('node:fs').constants });
