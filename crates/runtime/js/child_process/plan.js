'use strict';
// From the arguments that the functions of `node:child_process` take to what the binding needs.

const { checkSignal } = require('pancake:child_process');
const {
  codedError,
  codedTypeError,
  invalidType,
  invalidValue,
  outOfRange,
  requireInteger,
  requireString,
  unsupported,
} = require('pancake:checks');

/** @import { Failure, Plan } from 'pancake:child_process' */
/** @import { Duplex } from 'node:stream' */
/**
 * @typedef {Omit<import('node:child_process').ForkOptions, 'stdio'> & {
 *   stdio?: unknown, shell?: boolean | string, argv0?: string, maxBuffer?: number, encoding?: string | null,
 *   input?: string | ArrayBufferView }} Options
 */
/** `relays` are sockets that stand behind a pipe. @typedef {Plan & { channel?: number, relays: Duplex[] }} FullPlan */

/** @param {string} name @param {unknown} value */
function requireText(name, value) {
  const text = requireString(name, value);
  if (text.includes('\0')) throw invalidValue(name, 'must be a string without null bytes', text);
  return text;
}

/** @param {string} name @param {unknown} value */
function requirePath(name, value) {
  return requireText(name, value instanceof URL ? require('node:url').fileURLToPath(value) : value);
}

/** Either may be left out. @param {unknown} args @param {unknown} options @returns {[unknown[], Options]} */
function argumentsAndOptions(args, options) {
  if (args != null && !Array.isArray(args)) {
    if (typeof args !== 'object') throw invalidType('args', 'of type object', args);
    return [[], { ...args }];
  }
  if (options != null && typeof options !== 'object') throw invalidType('options', 'of type object', options);
  return [args ?? [], { ...options }];
}

/** @param {FullPlan} plan @param {any} wanted @param {number} index @returns {Plan['stdio'][number]} */
function planDescriptor(plan, wanted, index) {
  if (wanted == null) return index < 3 ? 'pipe' : null;
  if (wanted === 'ignore') return null;
  if (wanted === 'inherit') return index;
  if (wanted === 'pipe' || wanted === 'overlapped') return 'pipe';
  if (wanted === 'ipc') {
    if (plan.channel !== undefined)
      throw codedError('ERR_IPC_ONE_PIPE', 'Child process can have only one IPC pipe');
    plan.env.NODE_CHANNEL_FD = plan.channel = index;
    return 'pipe';
  }
  if (typeof wanted === 'number') return wanted;
  if (typeof wanted.fd === 'number') return wanted.fd;
  if (typeof wanted === 'string') {
    throw codedTypeError(
      'ERR_INVALID_SYNC_FORK_INPUT',
      `Asynchronous forks do not support Buffer, TypedArray, DataView or string input: '${wanted}'`,
    );
  }
  if (!wanted._handle) throw invalidValue('stdio', 'is invalid', wanted);
  plan.relays[index] = wanted;
  return 'pipe';
}

/** @param {unknown} stdio @returns {unknown[]} */
function listStdio(stdio) {
  if (Array.isArray(stdio))
    return Array.from({ length: Math.max(3, stdio.length) }, (_, index) => stdio[index]);
  if (['pipe', 'overlapped', 'ignore', 'inherit'].includes(String(stdio))) return [stdio, stdio, stdio];
  throw invalidValue('stdio', 'is invalid', stdio);
}

/** @param {Options} options */
function checkLimits({ timeout, killSignal }) {
  if (timeout != null && !(Number.isInteger(timeout) && timeout >= 0)) {
    throw outOfRange('timeout', 'an unsigned integer', timeout);
  }
  checkSignal(killSignal);
}

/** @param {unknown} program @param {unknown[]} words @param {Options} options @returns {FullPlan} */
function makePlan(program, words, options) {
  let file = requireText('file', program);
  if (file === '') throw invalidValue('file', 'cannot be empty', file);
  let args = Array.from(words, (word, index) => requireText(`args[${index}]`, `${word}`));
  const { shell, cwd, argv0, uid, gid } = options;
  checkLimits(options);
  if (shell != null && typeof shell !== 'boolean' && typeof shell !== 'string') {
    throw invalidType('options.shell', 'one of type boolean or string', shell);
  }
  if (shell) {
    args = ['-c', [file, ...args].join(' ')];
    file = shell === true ? '/bin/sh' : requireText('options.shell', shell);
  }
  /** @type {FullPlan} */
  const plan = {
    file,
    args: [argv0 == null ? file : requireText('options.argv0', argv0), ...args],
    env: Object.create(null),
    cwd: cwd ? requirePath('options.cwd', cwd) : undefined,
    uid: uid == null ? undefined : requireInteger('options.uid', uid, 0, 2 ** 31 - 1),
    gid: gid == null ? undefined : requireInteger('options.gid', gid, 0, 2 ** 31 - 1),
    detached: Boolean(options.detached),
    stdio: [],
    relays: [],
  };
  const env = options.env ?? process.env;
  // Inherited variables count too.
  for (const name in env) {
    const label = `options.env['${name}']`;
    if (env[name] !== undefined) plan.env[requireText(label, name)] = requireText(label, `${env[name]}`);
  }
  plan.stdio = listStdio(options.stdio ?? 'pipe').map((wanted, index) => planDescriptor(plan, wanted, index));
  if (plan.channel !== undefined && options.serialization === 'advanced') {
    throw unsupported("the 'advanced' serialization of messages");
  }
  return plan;
}

/** @param {string} action @param {Plan} plan @param {Failure} failure */
function launchError(action, { file, args }, { errno, code }) {
  const syscall = `${action} ${file}`;
  return Object.assign(new Error(`${syscall} ${code}`), {
    errno,
    code,
    syscall,
    path: file,
    spawnargs: args.slice(1),
  });
}

module.exports = { argumentsAndOptions, launchError, listStdio, makePlan, requirePath };
