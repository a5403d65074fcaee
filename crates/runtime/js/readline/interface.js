'use strict';
// `Interface`: splits its input into lines, or on a terminal hands keys to an editor.

const EventEmitter = require('node:events');
const { StringDecoder } = require('node:string_decoder');
const { codedError, invalidValue, requireInteger } = require('pancake:checks');
const { AbortError, checkSignalOption, obeyUntil, onAbort } = require('../abort.js');
const { inherit } = require('../classes.js');

/** @typedef {import('node:readline').ReadLineOptions} Options */
/** @typedef {(error?: Error | null, result?: import('node:readline').CompleterResult) => void} Completed */
/**
 * @typedef {object} Fields
 * @property {NodeJS.ReadableStream & { setRawMode?(on: boolean): void }} input
 * @property {(NodeJS.WritableStream & { columns?: number }) | undefined} output
 * @property {Function | undefined} completer
 * @property {boolean} terminal
 * @property {boolean} paused
 * @property {boolean} closed
 * @property {string} line
 * @property {number} cursor
 * @property {string[]} history
 * @property {number} historySize
 * @property {boolean} removeHistoryDuplicates
 * @property {number} crlfDelay
 * @property {number} tabSize
 * @property {number} [escapeCodeTimeout]
 * @property {boolean} [isCompletionEnabled]
 * @property {string} _prompt
 * @property {((error: Error) => void) | null} _abandonQuestion
 */
/**
 * @typedef {object} Hidden
 * @property {InstanceType<typeof import('./editor.js')> | null} editor
 * @property {StringDecoder} decoder
 * @property {string} partial The text since the last line break.
 * @property {number} returnedAt When input last stopped at a carriage return.
 * @property {{ answer: (line: string) => void, prompt: string } | null} question
 * @property {AsyncIterator<string>} [lines]
 */
/** @typedef {EventEmitter & Fields & Methods & { [STATE]: Hidden }} Self */
/**
 * @typedef {Pick<import('node:readline').Interface, 'getPrompt' | 'getCursorPos' | 'prompt' | 'close'> & {
 *   columns: number, pause(): Self, resume(): Self, _onLine(line: string): void, _writeToOutput(text: string): void,
 *   _complete(text: string, done: Completed): void }} Methods
 */

const STATE = Symbol('state');
const LINE_BREAK = /\r\n|[\n\r\u2028\u2029]/;

/** @param {Self} self */
function requireOpen(self) {
  if (self.closed) throw codedError('ERR_USE_AFTER_CLOSE', 'readline was closed');
}

/** @param {Self} self @param {string | Buffer} chunk */
function splitLines(self, chunk) {
  const state = self[STATE];
  let text = state.decoder.write(chunk);
  if (text === '') return;
  if (text[0] === '\n' && state.returnedAt > 0 && Date.now() - state.returnedAt <= self.crlfDelay)
    text = text.slice(1);
  state.returnedAt = text.endsWith('\r') ? Date.now() : 0;
  const isPlain = !text.includes('\r') && !text.includes('\u2028') && !text.includes('\u2029');
  const lines = isPlain ? text.split('\n') : text.split(LINE_BREAK);
  lines[0] = state.partial + lines[0];
  state.partial = lines.pop() ?? '';
  for (const line of lines) self._onLine(line);
}

/** @param {Self} self */
function listen(self) {
  const { input, output, [STATE]: state } = self;
  function onEnd() {
    const last = self.terminal ? self.line : state.partial;
    if (last) self.emit('line', last);
    self.close();
  }
  /** @type {[NodeJS.EventEmitter | undefined, string, (...args: Streams.Chunk[]) => void][]} */
  const links = [
    [input, 'error', (error) => self.emit('error', error)],
    [input, 'end', onEnd],
  ];
  if (self.terminal) {
    const editor = (state.editor = new (require('./editor.js'))(self));
    require('./keys.js').emitKeypressEvents(input, self);
    links.push(
      [input, 'keypress', (text, key) => editor.press(text, key ?? {})],
      [output, 'resize', () => editor.redraw()],
    );
    input.setRawMode?.(true);
  } else links.push([input, 'data', (chunk) => splitLines(self, chunk)]);
  for (const [emitter, event, listener] of links) emitter?.on?.(event, listener);
  self.once('close', () =>
    links.forEach(([emitter, event, listener]) => emitter?.removeListener?.(event, listener)),
  );
  input.resume();
}

/** @this {Self} @param {Streams.Foreign[]} args Options, or the input, output, completer and terminal. @returns {Self | void} */
function Interface(...args) {
  if (!(this instanceof Interface)) return Reflect.construct(Interface, args);
  EventEmitter.call(this);
  /** @type {Options} */
  const options = args[0]?.input
    ? args[0]
    : { input: args[0], output: args[1], completer: args[2], terminal: args[3] };
  const { input, output, completer, signal, historySize = 30 } = options;
  if (completer !== undefined && typeof completer !== 'function')
    throw invalidValue('completer', 'is invalid', completer);
  if (signal) checkSignalOption(signal);
  if (!(historySize >= 0)) throw invalidValue('historySize', 'is invalid', historySize);
  Object.assign(this, {
    input,
    output,
    completer,
    terminal: !!(options.terminal ?? Reflect.get(output ?? {}, 'isTTY')),
    line: '',
    cursor: 0,
    history: options.history ?? [],
    historySize,
    removeHistoryDuplicates: !!options.removeHistoryDuplicates,
    crlfDelay: Math.max(100, options.crlfDelay || 0),
    tabSize: requireInteger('tabSize', options.tabSize ?? 8, 1),
    escapeCodeTimeout: options.escapeCodeTimeout ?? 500,
    _prompt: options.prompt ?? '> ',
    _abandonQuestion: null,
  });
  this[STATE] = { editor: null, decoder: new StringDecoder(), partial: '', returnedAt: 0, question: null };
  listen(this);
  obeyUntil(signal, this, 'close', () => this.close());
}

/**
 * @param {Self} self @param {string} query @param {AbortSignal | undefined} signal
 * @param {(line: string) => void} answer @param {(error: Error) => void} [abandon]
 */
function ask(self, query, signal, answer, abandon) {
  if (signal?.aborted) return abandon?.(new AbortError(signal));
  requireOpen(self);
  const state = self[STATE];
  if (!state.question) {
    const ignoreSignal =
      signal &&
      onAbort(signal, () => {
        endQuestion(self);
        if (state.editor) state.editor.leaveLine();
        else self._writeToOutput('\r\n');
        abandon?.(new AbortError(signal));
      });
    state.question = {
      prompt: self._prompt,
      answer: (line) => (ignoreSignal?.(), answer(line)),
    };
    Object.assign(self, { _prompt: query, _abandonQuestion: abandon });
  }
  self.prompt();
}

/** @param {Self} self */
function endQuestion(self) {
  const { question } = self[STATE];
  self[STATE].question = self._abandonQuestion = null;
  if (question) self._prompt = question.prompt;
  return question;
}

/** @this {Self} @param {string} query @param {{ signal?: AbortSignal }} [options] @returns {Promise<string>} */
function whenAnswered(query, options) {
  return new Promise((resolve, reject) => ask(this, query, options?.signal, resolve, reject));
}

/** @satisfies {ThisType<Self>} */
const members = {
  /** @returns {number} */
  get columns() {
    return this.output?.columns || Infinity;
  },
  getPrompt() {
    return this._prompt;
  },
  /** @param {string} prompt */
  setPrompt(prompt) {
    this._prompt = prompt;
  },
  /** @param {boolean} [keepsCursor] */
  prompt(keepsCursor) {
    if (this.paused) this.resume();
    const { editor } = this[STATE];
    if (!editor || process.env.TERM === 'dumb') return this._writeToOutput(this._prompt);
    if (!keepsCursor) this.cursor = 0;
    editor.redraw();
  },
  /** @param {string} query @param {Streams.Foreign} options @param {(line: string) => void} [callback] */
  question(query, options, callback) {
    const answer = typeof options === 'function' ? options : callback;
    if (typeof answer === 'function') ask(this, query, options?.signal, answer);
  },
  /** @param {string | Buffer} data @param {import('./keys.js').Key} [key] */
  write(data, key) {
    requireOpen(this);
    if (this.paused) this.resume();
    const { editor } = this[STATE];
    if (editor) editor.press(data?.toString(), key ?? {});
    else if (data !== undefined) splitLines(this, data);
  },
  pause() {
    requireOpen(this);
    if (this.paused) return this;
    this.input.pause();
    this.paused = true;
    this.emit('pause');
    return this;
  },
  resume() {
    requireOpen(this);
    if (!this.paused) return this;
    this.input.resume();
    this.paused = false;
    this.emit('resume');
    return this;
  },
  close() {
    if (this.closed) return;
    this.pause();
    if (this.terminal) this.input.setRawMode?.(false);
    this.closed = true;
    this.emit('close');
  },
  getCursorPos() {
    const editor = this[STATE].editor ?? new (require('./editor.js'))(this);
    return editor.place(this._prompt + this.line.slice(0, this.cursor));
  },
  clearLine() {
    this[STATE].editor?.leaveLine();
  },
  _refreshLine() {
    this[STATE].editor?.redraw();
  },
  /** Programs replace it to hide a password. @param {string} text */
  _writeToOutput(text) {
    this.output?.write(text);
  },
  /** @param {string} line */
  _onLine(line) {
    if (this[STATE].question) endQuestion(this)?.answer(line);
    else this.emit('line', line);
  },
  /** @param {string} text @param {Completed} done */
  _complete(text, done) {
    if (this.completer?.length === 2) this.completer(text, done);
    else done(null, this.completer?.(text));
  },
  [Symbol.asyncIterator]() {
    return (this[STATE].lines ??= require('./lines.js').linesOf(this));
  },
  [Symbol.dispose]() {
    this.close();
  },
};

Object.defineProperty(members.question, Symbol.for('nodejs.util.promisify.custom'), { value: whenAnswered });
Object.defineProperty(Interface.prototype, '_getCursorPos', { value: members.getCursorPos, writable: true });
inherit(Interface, EventEmitter, members);

module.exports = { Interface, whenAnswered };
