'use strict';
// What this thread knows of itself, and how a worker's `process` differs from the main one.

const { codedTypeError } = require('pancake:checks');

/** @import { MessagePort } from 'node:worker_threads' */

const self = {
  threadId: 0,
  threadName: '',
  /** @type {MessagePort | null} */
  parentPort: null,
  /** @type {unknown} */
  workerData: null,
  /** @type {Map<unknown, unknown>} */
  environmentData: new Map(),
};

/** @param {MessagePort | undefined} port */
function openInput(port) {
  const { Readable } = require('node:stream');
  /** @type {import('node:stream').Readable} */
  const input = new Readable({ read: () => (port ? port.postMessage('more') : input.push(null)) });
  port?.on('message', (chunk) => input.push(chunk)).on('close', () => input.push(null));
  return input;
}

/** Runs before a worker's program. @param {import('pancake:worker').Setup} setup @param {number} threadId */
function enter({ name, parentPort, workerData, environmentData, stdin }, threadId) {
  Object.assign(self, { threadId, threadName: name, parentPort, workerData, environmentData });
  /** @type {import('node:stream').Readable | undefined} */
  let input;
  Object.defineProperty(process, 'stdin', { configurable: true, get: () => (input ??= openInput(stdin)) });
  process.chdir = () => {
    throw codedTypeError('ERR_WORKER_UNSUPPORTED_OPERATION', 'process.chdir() is not supported in workers');
  };
}

module.exports = { self, enter };
