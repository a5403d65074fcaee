'use strict';
// `util.aborted`

const { invalidType } = require('pancake:checks');

/** @param {AbortSignal} signal @param {object} resource */
async function aborted(signal, resource) {
  if (typeof signal?.aborted !== 'boolean') throw invalidType('signal', 'an instance of AbortSignal', signal);
  if (Object(resource) !== resource) throw invalidType('resource', 'of type object', resource);
  if (signal.aborted) return;
  const { promise, resolve } = Promise.withResolvers();
  signal.addEventListener('abort', resolve, { once: true });
  collected.register(resource, signal.removeEventListener.bind(signal, 'abort', resolve));
  return promise;
}

/** A signal can outlive many resources, whose listeners must go with them. @type {FinalizationRegistry<() => void>} */
const collected = new FinalizationRegistry((stopListening) => stopListening());

module.exports = { aborted };
