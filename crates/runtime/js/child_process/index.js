'use strict';
// `node:child_process`. Only `exec`, `execSync` and the `shell` option involve a shell.

const { clearTimeout, setTimeout } = require('node:timers');
const {
  codedError,
  codedRangeError,
  outOfRange,
  requireFunction,
  requireString,
  unsupported,
} = require('pancake:checks');
const binding = require('pancake:child_process');
const { ChildProcess, start } = require('./child.js');
const { argumentsAndOptions, launchError, listStdio, makePlan, requirePath } = require('./plan.js');

/** @import { Options } from './plan.js' */
/** @typedef {(error: Error | null, stdout: string | Buffer, stderr: string | Buffer) => void} Callback */

const MAX_BUFFER = 1024 * 1024;

/** @param {unknown} maxBuffer */
function checkMaxBuffer(maxBuffer) {
  if (maxBuffer != null && !(typeof maxBuffer === 'number' && maxBuffer >= 0)) {
    throw outOfRange('options.maxBuffer', 'a positive number', maxBuffer);
  }
}

/** @param {Buffer} bytes @param {string | null | undefined} encoding */
const decode = (bytes, encoding) =>
  encoding && Buffer.isEncoding(encoding) ? bytes.toString(encoding) : bytes;

/** @param {Options | undefined} options @returns {Options} */
const inShell = (options) => ({
  ...options,
  shell: typeof options?.shell === 'string' ? options.shell : true,
});

/** @param {string} file @param {unknown} [givenArgs] @param {unknown} [givenOptions] */
function spawn(file, givenArgs, givenOptions) {
  const [args, options] = argumentsAndOptions(givenArgs, givenOptions);
  return start(makePlan(file, args, options), options);
}

/** Our own options, less the code of `-e`, which the child would run instead of its file. */
function inheritedOptions() {
  const takesCode = (/** @type {string} */ word) => /^(-e|-p|-pe|--eval|--print)$/.test(word);
  return process.execArgv.filter(
    (word, index, all) => !takesCode(word.split('=')[0]) && !(index > 0 && takesCode(all[index - 1])),
  );
}

/** @param {string | URL} modulePath @param {unknown} [givenArgs] @param {unknown} [givenOptions] */
function fork(modulePath, givenArgs, givenOptions) {
  const [args, options] = argumentsAndOptions(givenArgs, givenOptions);
  const stdio = listStdio(options.stdio ?? (options.silent ? 'pipe' : 'inherit'));
  if (!Array.isArray(options.stdio)) stdio.push('ipc');
  if (!stdio.includes('ipc')) {
    const message = "Forked processes must have an IPC channel, missing value 'ipc' in options.stdio";
    throw codedError('ERR_CHILD_PROCESS_IPC_REQUIRED', message);
  }
  const words = [...(options.execArgv ?? inheritedOptions()), requirePath('modulePath', modulePath), ...args];
  return spawn(options.execPath ?? process.execPath, words, { ...options, stdio, shell: false });
}

/** @param {string} file @param {unknown[]} rest */
function execFile(file, ...rest) {
  const callback = /** @type {Callback | undefined} */ (rest.find((it) => typeof it === 'function'));
  if (rest[2] != null) requireFunction('callback', rest[2]);
  const [givenArgs, givenOptions] = rest.map((it) => (it === callback ? undefined : it));
  const [args, options] = argumentsAndOptions(givenArgs, givenOptions);
  const { encoding = 'utf8', maxBuffer = MAX_BUFFER, timeout, killSignal, signal } = options;
  checkMaxBuffer(maxBuffer);
  const child = start(makePlan(file, args, { ...options, stdio: 'pipe' }), { signal, killSignal });
  /** @type {Error | undefined} */
  let failure;
  let isDone = false;

  function stop() {
    child.stdout?.destroy();
    child.stderr?.destroy();
    child.kill(killSignal);
  }

  /** @param {'stdout' | 'stderr'} name */
  function collect(name) {
    /** @type {Buffer[]} */
    const chunks = [];
    let length = 0;
    child[name]?.on('data', (/** @type {Buffer | string} */ chunk) => {
      // The caller may have set an encoding for listeners of its own.
      const bytes =
        typeof chunk === 'string' ? Buffer.from(chunk, child[name]?.readableEncoding ?? 'utf8') : chunk;
      chunks.push(bytes);
      if ((length += bytes.length) <= maxBuffer) return;
      failure ??= codedRangeError('ERR_CHILD_PROCESS_STDIO_MAXBUFFER', `${name} maxBuffer length exceeded`);
      stop();
    });
    return () =>
      decode(Buffer.concat(chunks, Math.min(length, maxBuffer)), child[name]?.readableEncoding ?? encoding);
  }

  const outputs = [collect('stdout'), collect('stderr')];
  const timer = timeout ? setTimeout(stop, timeout) : undefined;

  /** @param {number | null} [code] @param {string | null} [signal] */
  function finish(code, signal) {
    if (isDone) return;
    isDone = true;
    clearTimeout(timer);
    const [stdout, stderr] = outputs.map((read) => read());
    const cmd = [file, ...args].join(' ');
    if (code !== 0) {
      failure ??= Object.assign(new Error(`Command failed: ${cmd}\n${stderr}`), {
        code,
        killed: child.killed,
        signal,
      });
    }
    callback?.(failure ? Object.assign(failure, { cmd }) : null, stdout, stderr);
  }

  child.on('close', finish).on('error', (error) => {
    failure = error;
    child.stdout?.destroy();
    child.stderr?.destroy();
    finish();
  });
  return child;
}

/** @param {string} command @param {Options | Callback} [options] @param {Callback} [callback] @returns {InstanceType<typeof ChildProcess>} */
function exec(command, options, callback) {
  if (typeof options === 'function') return exec(command, undefined, options);
  // Programs replace `execFile` to watch both.
  return module.exports.execFile(requireString('command', command), inShell(options), callback);
}

for (const run of [exec, execFile]) {
  /** @param {string} first @param {unknown[]} rest */
  const value = (first, ...rest) => {
    const { promise, resolve, reject } = Promise.withResolvers();
    /** @type {Callback} */
    const done = (error, stdout, stderr) =>
      error ? reject(Object.assign(error, { stdout, stderr })) : resolve({ stdout, stderr });
    return Object.assign(promise, { child: Reflect.apply(run, undefined, [first, ...rest, done]) });
  };
  Object.defineProperty(run, Symbol.for('nodejs.util.promisify.custom'), { value });
}

/** @param {string} file @param {unknown} [givenArgs] @param {unknown} [givenOptions] */
function spawnSync(file, givenArgs, givenOptions) {
  const [args, options] = argumentsAndOptions(givenArgs, givenOptions);
  const { encoding, maxBuffer = MAX_BUFFER, timeout, killSignal } = options;
  checkMaxBuffer(maxBuffer);
  const plan = makePlan(file, args, options);
  if (plan.channel !== undefined)
    throw codedError('ERR_IPC_SYNC_FORK', 'IPC cannot be used with synchronous forks');
  if (plan.relays.length > 0) throw unsupported('sockets as the stdio of a synchronous child');
  let input = options.input ?? '';
  if (input) plan.stdio[0] = 'pipe';
  if (typeof input === 'string' && encoding && Buffer.isEncoding(encoding))
    input = Buffer.from(input, encoding);
  const { failure, ...ran } = binding.spawnSync(plan, { input, timeout, maxBuffer, killSignal });
  const output = ran.output?.map((bytes) => bytes && decode(bytes, encoding)) ?? null;
  return {
    ...(failure && { error: launchError('spawnSync', plan, failure) }),
    status: ran.status ?? null,
    signal: ran.signal ?? null,
    output,
    pid: ran.pid ?? 0,
    stdout: output?.[1],
    stderr: output?.[2],
  };
}

/** @param {string} file @param {unknown} [givenArgs] @param {unknown} [givenOptions] */
function execFileSync(file, givenArgs, givenOptions) {
  const [args, options] = argumentsAndOptions(givenArgs, givenOptions);
  const result = spawnSync(file, args, options);
  const { error, status, stdout, stderr } = result;
  if (!options.stdio && stderr?.length) process.stderr.write(stderr);
  if (!error && status === 0) return stdout;
  const command = [options.argv0 ?? file, ...args].join(' ');
  throw Object.assign(
    error ?? new Error(`Command failed: ${command}${stderr?.length ? `\n${stderr}` : ''}`),
    result,
  );
}

/** @param {string} command @param {Options} [options] */
function execSync(command, options) {
  return execFileSync(requireString('command', command), inShell(options));
}

module.exports = { ChildProcess, exec, execFile, execFileSync, execSync, fork, spawn, spawnSync };
