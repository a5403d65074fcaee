'use strict';
// Errors that several modules throw, and that `pancake:checks` does not make.

const { codedTypeError } = require('pancake:checks');

const illegalConstructor = () => codedTypeError('ERR_ILLEGAL_CONSTRUCTOR', 'Illegal constructor');

/** @param {string} name */
const missingArgument = (name) =>
  codedTypeError('ERR_MISSING_ARGS', `The "${name}" argument must be specified`);

module.exports = { illegalConstructor, missingArgument };
