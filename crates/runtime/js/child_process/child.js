'use strict';
// `ChildProcess`: a running program, with its pipes as sockets.

const EventEmitter = require('node:events');
const { clearTimeout, setTimeout } = require('node:timers');
const binding = require('pancake:child_process');
const { AbortError, checkSignalOption, obeyUntil } = require('../abort.js');
const { launchError } = require('./plan.js');

/** @import { Duplex } from 'node:stream' */
/** @import { FullPlan, Options } from './plan.js' */

/** The failures that are `error` events. The rest are thrown. */
const LATE_FAILURES = ['EACCES', 'EAGAIN', 'EMFILE', 'ENFILE', 'ENOENT'];

/** @type {(child: ChildProcess, plan: FullPlan) => void} */
let launch;

class ChildProcess extends EventEmitter {
  connected = false;
  /** @type {string | null} */
  signalCode = null;
  /** @type {number | null} */
  exitCode = null;
  killed = false;
  /** @type {string | null} */
  spawnfile = null;
  /** @type {string[]} */
  spawnargs = [];
  /** @type {number | undefined} */
  pid;
  /** @type {Duplex | null} */
  stdin = null;
  /** @type {Duplex | null} */
  stdout = null;
  /** @type {Duplex | null} */
  stderr = null;
  /** @type {(Duplex | null)[]} */
  stdio = [];

  /** Until it exits. @type {binding.Process | undefined} */
  #process;
  /** What `close` waits for: the exit, and the end of each pipe that we read. */
  #unfinished = 1;

  static {
    launch = (child, plan) => child.#launch(plan);
  }

  /** @param {FullPlan} plan */
  #launch(plan) {
    const { pipes, pid, process: started, failure } = binding.spawn(plan);
    if (failure && !LATE_FAILURES.includes(failure.code)) {
      for (const pipe of pipes) pipe?.close();
      throw Object.assign(new Error(`spawn ${failure.code}`), failure, { syscall: 'spawn' });
    }
    Object.assign(this, { spawnfile: plan.file, spawnargs: plan.args, pid });
    this.#process = started;
    this.ref();
    if (failure)
      process.nextTick(() => this.#onExit(failure.errno, null, launchError('spawn', plan, failure)));
    else process.nextTick(() => this.emit('spawn'));
    this.stdio = plan.stdio.map((_, index) => (pipes[index] ? this.#open(plan, index, pipes[index]) : null));
    [this.stdin, this.stdout, this.stderr] = this.stdio;
  }

  /** @param {FullPlan} plan @param {number} index @param {import('pancake:net').Connection} handle */
  #open({ channel, relays }, index, handle) {
    const socket =
      index === channel
        ? require('./channel.js').attachChannel(this, handle)
        : new (require('../net/socket.js').Socket)({ handle, readable: index > 0 });
    if (index > 0) {
      this.#unfinished++;
      socket.on('close', () => this.#finishOne());
    }
    const relay = relays[index];
    if (!relay) return index === channel ? null : socket;
    socket.on('error', () => {});
    if (index !== 1 && index !== 2) relay.pipe(socket);
    if (index > 0) socket.pipe(relay, { end: false });
    return null;
  }

  #finishOne() {
    if (--this.#unfinished === 0) this.emit('close', this.exitCode, this.signalCode);
  }

  /** @param {number | null} code @param {string | null} signal @param {Error} [error] */
  #onExit(code, signal, error) {
    this.#process = undefined;
    this.exitCode = code;
    this.signalCode = signal;
    this.stdin?.destroy();
    if (error) this.emit('error', error);
    else this.emit('exit', code, signal);
    // Output that nobody reads must not hold back `close`.
    process.nextTick(() => {
      for (const pipe of this.stdio) if (pipe?.readable && pipe.readableFlowing === null) pipe.resume();
    });
    this.#finishOne();
  }

  /** @param {boolean} keepsAlive */
  #watch(keepsAlive) {
    this.#process?.watch(keepsAlive, (code, signal) => this.#process && this.#onExit(code, signal));
  }

  ref() {
    this.#watch(true);
  }

  unref() {
    this.#watch(false);
  }

  /** @param {binding.Signal} [signal] */
  kill(signal) {
    binding.checkSignal(signal);
    if (!this.#process) return false;
    const failure = this.#process.kill(signal);
    if (failure)
      this.emit('error', Object.assign(new Error(`kill ${failure.code}`), failure, { syscall: 'kill' }));
    else this.killed = true;
    return !failure;
  }

  [Symbol.dispose]() {
    if (!this.killed) this.kill();
  }
}

/** @param {FullPlan} plan @param {Options} options */
function start(plan, { timeout, signal, killSignal }) {
  checkSignalOption(signal);
  const child = new ChildProcess();
  launch(child, plan);
  if (child.pid === undefined) return child;
  if (timeout) {
    const timer = setTimeout(() => child.kill(killSignal), timeout);
    child.once('exit', () => clearTimeout(timer));
  }
  obeyUntil(signal, child, 'exit', () => {
    if (child.kill(killSignal)) child.emit('error', new AbortError(signal));
  });
  return child;
}

module.exports = { ChildProcess, start };
