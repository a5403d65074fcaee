'use strict';
// `fs.watch`, on the system's notices, and `fs.watchFile`, which polls.

const { invalidType, requireFunction, requireInteger, unsupported } = require('pancake:checks');
const { Buffer } = require('node:buffer');
const { EventEmitter, on } = require('node:events');
const fs = require('node:fs');
const { basename, join, resolve, sep } = require('node:path');
const { clearInterval, setInterval } = require('node:timers');
const { fileURLToPath } = require('node:url');
const { checkSignalOption, obeyUntil } = require('../abort.js');

/** @typedef {{ persistent?: boolean, recursive?: boolean, encoding?: BufferEncoding | 'buffer', signal?: AbortSignal, ignore?: unknown }} Options */
/** @typedef {(kind: string, name: string | undefined) => void} Listener */

/** Those who listen to each of the system's watches. @type {Map<number, Set<Listener>>} */
const listeners = new Map();
/** The watchers that keep the process alive. @type {Set<FSWatcher>} */
const referenced = new Set();

/** @param {unknown} path */
function pathOf(path) {
  if (path instanceof URL) return fileURLToPath(path);
  if (typeof path === 'string' || Buffer.isBuffer(path)) return String(path);
  throw invalidType('filename', 'of type string or an instance of Buffer or URL', path);
}

/** @param {import('pancake:watch').Change[]} changes */
function deliver(changes) {
  for (const [id, kind, name] of changes) {
    // A tick each, so that a listener that throws loses no other change.
    for (const listener of listeners.get(id) ?? []) process.nextTick(listener, kind, name);
  }
}

/** Gives the function that ends it. @param {string} path @param {Listener} listener */
function subscribe(path, listener) {
  const id = require('pancake:watch').add(path, deliver);
  const all = listeners.get(id) ?? new Set();
  listeners.set(id, all.add(listener));
  return () => {
    if (all.delete(listener) && all.size === 0 && listeners.delete(id)) require('pancake:watch').remove(id);
  };
}

class FSWatcher extends EventEmitter {
  /** Each folder, by its path from the top. @type {Map<string, { stop: () => void, inside: Set<string> }>} */
  #folders = new Map();
  #top;
  #options;

  /** @param {string} top @param {Options} options */
  constructor(top, options) {
    super();
    if (process.platform !== 'linux') throw unsupported('fs.watch() on this system');
    if (options.ignore !== undefined) throw unsupported("fs.watch()'s option 'ignore'");
    checkSignalOption(options.signal);
    this.#top = top;
    this.#options = options;
    try {
      this.#add('', false);
    } catch (error) {
      this.#drop('');
      throw error;
    }
    if (options.persistent ?? true) this.ref();
    obeyUntil(options.signal, this, 'close', () => this.close());
  }

  /** @param {string} folder @param {boolean} isNew */
  #add(folder, isNew) {
    const path = folder ? join(this.#top, folder) : this.#top;
    const stop = subscribe(path, (kind, name) => this.#notice(folder, kind, name));
    this.#folders.set(folder, { stop, inside: new Set() });
    this.#above(folder)?.inside.add(folder);
    if (!this.#options.recursive || !fs.statSync(path).isDirectory()) return;
    for (const entry of fs.readdirSync(path, { withFileTypes: true })) {
      // These appeared before their folder was watched.
      if (isNew) process.nextTick(() => this.#tell('rename', join(folder, entry.name)));
      if (entry.isDirectory()) this.#add(join(folder, entry.name), isNew);
    }
  }

  /** @param {string} folder */
  #above(folder) {
    return folder ? this.#folders.get(folder.slice(0, Math.max(0, folder.lastIndexOf(sep)))) : undefined;
  }

  /** Stops watching a folder and all inside it. @param {string} folder */
  #drop(folder) {
    const watched = this.#folders.get(folder);
    if (!watched) return;
    this.#folders.delete(folder);
    this.#above(folder)?.inside.delete(folder);
    watched.stop();
    for (const inner of watched.inside) this.#drop(inner);
  }

  /** @param {string} folder @param {string} kind @param {string | undefined} name */
  #notice(folder, kind, name) {
    if (!this.#folders.has(folder)) return;
    if (name === undefined) return folder ? undefined : this.#tell(kind, basename(this.#top));
    const path = join(folder, name);
    if (this.#options.recursive && kind === 'rename') this.#follow(path);
    this.#tell(kind, path);
  }

  /** @param {string} path */
  #follow(path) {
    this.#drop(path);
    try {
      if (fs.lstatSync(join(this.#top, path)).isDirectory()) this.#add(path, true);
    } catch (/** @type {any} */ error) {
      if (error.code !== 'ENOENT' && error.code !== 'ENOTDIR') this.emit('error', error);
    }
  }

  /** @param {string} kind @param {string} name */
  #tell(kind, name) {
    const [{ encoding }, bytes] = [this.#options, Buffer.from(name)];
    if (this.#folders.size > 0)
      this.emit('change', kind, encoding === 'buffer' ? bytes : bytes.toString(encoding ?? 'utf8'));
  }

  close() {
    if (this.#folders.size === 0) return;
    this.unref();
    this.#drop('');
    process.nextTick(() => this.emit('close'));
  }

  ref() {
    if (this.#folders.size > 0) referenced.add(this);
    require('pancake:watch').keepAlive(referenced.size > 0);
    return this;
  }

  unref() {
    referenced.delete(this);
    require('pancake:watch').keepAlive(referenced.size > 0);
    return this;
  }
}

/** @param {unknown} path @param {Options | BufferEncoding | Listener} [options] @param {Listener} [listener] @returns {FSWatcher} */
function watch(path, options, listener) {
  if (typeof options === 'function') return watch(path, {}, options);
  const watcher = new FSWatcher(
    pathOf(path),
    typeof options === 'string' ? { encoding: options } : { ...options },
  );
  return listener ? watcher.on('change', listener) : watcher;
}

/** `fs.promises.watch` @param {unknown} path @param {Options} [options] */
async function* changesOf(path, options) {
  const watcher = watch(path, options);
  try {
    for await (const [eventType, filename] of on(watcher, 'change', { signal: options?.signal }))
      yield { eventType, filename };
  } finally {
    watcher.close();
  }
}

/** @type {Map<string, StatWatcher>} */
const polled = new Map();
const COMPARED = /** @type {const} */ (['ctimeMs', 'mtimeMs', 'size', 'mode', 'uid', 'gid', 'ino', 'dev']);

/** A missing file's `Stats`: all zero. @param {boolean} bigint @returns {fs.Stats} */
function noStats(bigint) {
  const stats = fs.statSync(sep, { bigint });
  for (const [key, value] of Object.entries(stats))
    Reflect.set(stats, key, value instanceof Date ? new Date(0) : bigint ? 0n : 0);
  return /** @type {fs.Stats} */ (stats);
}

class StatWatcher extends EventEmitter {
  #timer;

  /** @param {string} path */
  constructor(path, { interval = 5007, persistent = true, bigint = false }) {
    super();
    /** @type {fs.Stats | undefined} */ let last;
    const poll = () =>
      fs.stat(path, { bigint }, (error, found) => {
        const [before, stats] = [last, error ? noStats(bigint) : /** @type {fs.Stats} */ (found)];
        last = stats;
        const isNews = before ? COMPARED.some((key) => before[key] !== stats[key]) : error;
        if (isNews && polled.get(path) === this) this.emit('change', stats, before ?? stats);
      });
    this.#timer = setInterval(poll, requireInteger('interval', interval, 0));
    if (!persistent) this.unref();
    poll();
  }

  stop() {
    clearInterval(this.#timer);
    process.nextTick(() => this.emit('stop'));
  }

  ref() {
    this.#timer.ref();
    return this;
  }

  unref() {
    this.#timer.unref();
    return this;
  }
}

/** @param {unknown} file @param {fs.WatchFileOptions | fs.StatsListener} options @param {fs.StatsListener} [listener] @returns {StatWatcher} */
function watchFile(file, options, listener) {
  if (typeof options === 'function') return watchFile(file, {}, options);
  const [path, heard] = [resolve(pathOf(file)), requireFunction('listener', listener)];
  const watcher = polled.get(path) ?? new StatWatcher(path, options ?? {});
  polled.set(path, watcher);
  return watcher.on('change', heard);
}

/** @param {unknown} file @param {() => void} [listener] */
function unwatchFile(file, listener) {
  const path = resolve(pathOf(file));
  const watcher = polled.get(path);
  if (listener) watcher?.off('change', listener);
  if (listener && watcher?.listenerCount('change')) return;
  polled.delete(path);
  watcher?.stop();
}

module.exports = { changesOf, unwatchFile, watch, watchFile };
