'use strict';
// `util.aborted`

const { invalidType } = require('pancake:checks');
const { onAbort, requireSignal } = require('./abort.js');

/** @param {AbortSignal} signal @param {object} resource */
async function aborted(signal, resource) {
  requireSignal('signal', signal);
  if (Object(resource) !== resource) throw invalidType('resource', 'of type object', resource);
  if (signal.aborted) return;
  const { promise, resolve } = Promise.withResolvers();
  collected.register(resource, onAbort(signal, /** @type {() => void} */ (resolve)));
  return promise;
}

/** A signal can outlive many resources, whose listeners must go with them. @type {FinalizationRegistry<() => void>} */
const collected = new FinalizationRegistry((stopListening) => stopListening());

module.exports = { aborted };
