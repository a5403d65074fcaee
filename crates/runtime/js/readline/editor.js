'use strict';
// Line editing on a terminal. The text and the cursor are the interface's `line` and `cursor`,
// which prompt libraries read and set.

const { inspect, stripVTControlCharacters } = require('node:util');
const { width } = require('pancake:terminal');
const { AbortError } = require('../abort.js');
const { clearScreenDown, cursorTo, moveCursor } = require('./cursor.js');

/** @typedef {import('./interface.js').Self} Interface */
/** @typedef {import('./keys.js').Key} Key */

const WORD_BEFORE = /^\s*(?:[^\w\s]+|\w+)?/;
const WORD_AFTER = /^(?:\s+|[^\w\s]+|\w+)\s*/;
const MOST_UNDOS = 2048;

class Editor {
  /** How many rows the cursor is below the prompt's first. */
  row = 0;
  historyIndex = -1;
  /** What was typed before the history was entered. Only lines that start with it are offered. @type {string | null} */
  search = null;
  killed = '';
  /** @type {[string, number][]} */
  undos = [];
  /** @type {[string, number][]} */
  redos = [];
  /** @type {string | undefined} */
  lastKey;
  returnedAt = -Infinity;

  /** @param {Interface} owner */
  constructor(owner) {
    this.owner = owner;
  }

  /** Where the cursor is after this text is shown. @param {string} text */
  place(text) {
    const { columns, tabSize } = this.owner;
    let [cols, rows] = [0, 0];
    for (const character of stripVTControlCharacters(text)) {
      const cells = character === '\t' ? tabSize - (cols % tabSize) : width(character);
      if (character === '\n') [cols, rows] = [0, rows + 1];
      else if (cols + cells > columns) [cols, rows] = [cells, rows + 1];
      else cols += cells;
    }
    return cols < columns ? { cols, rows } : { cols: 0, rows: rows + 1 };
  }

  redraw() {
    const { owner } = this;
    const text = owner.getPrompt() + owner.line;
    const [end, cursor] = [this.place(text), owner.getCursorPos()];
    moveCursor(owner.output, 0, -this.row);
    cursorTo(owner.output, 0);
    clearScreenDown(owner.output);
    owner._writeToOutput(text);
    // A terminal does not wrap until there is something to show on the next row.
    if (end.cols === 0) owner._writeToOutput(' ');
    cursorTo(owner.output, cursor.cols);
    moveCursor(owner.output, 0, cursor.rows - end.rows);
    this.row = cursor.rows;
  }

  /** @param {number} index */
  moveTo(index) {
    const { owner } = this;
    const from = owner.getCursorPos();
    owner.cursor = Math.max(0, Math.min(index, owner.line.length));
    const to = owner.getCursorPos();
    if (to.rows === from.rows) moveCursor(owner.output, to.cols - from.cols, 0);
    else this.redraw();
  }

  /** @param {string} line @param {number} cursor */
  show(line, cursor = line.length) {
    Object.assign(this.owner, { line, cursor });
    this.redraw();
  }

  remember() {
    if (this.undos.push([this.owner.line, this.owner.cursor]) > MOST_UNDOS) this.undos.shift();
  }

  /** @param {string} text */
  insert(text) {
    const { owner } = this;
    const { line, cursor } = owner;
    this.remember();
    if (cursor < line.length)
      return this.show(line.slice(0, cursor) + text + line.slice(cursor), cursor + text.length);
    Object.assign(owner, { line: line + text, cursor: cursor + text.length });
    // Measuring the line after each key of a paste would take quadratic time.
    if (owner.isCompletionEnabled !== false && owner.getCursorPos().rows > this.row) {
      if (this.place(owner.getPrompt() + line).rows > this.row)
        this.row = this.place(owner.getPrompt() + line).rows;
      else return this.redraw();
    }
    owner._writeToOutput(text);
  }

  /** Removes the text between the cursor and `index`. Text that is killed can be yanked back. @param {number} index */
  cut(index, isKill = false) {
    const { line, cursor } = this.owner;
    const [start, end] = [Math.min(index, cursor), Math.max(index, cursor)];
    if (start === end && !isKill) return;
    this.remember();
    if (isKill && start < end) this.killed = line.slice(start, end);
    this.show(line.slice(0, start) + line.slice(end), start);
  }

  /** The index a character or a word away. @param {-1 | 1} direction */
  next(direction, byWord = false) {
    const { line, cursor } = this.owner;
    const side = direction < 0 ? Array.from(line.slice(0, cursor)).reverse() : Array.from(line.slice(cursor));
    const span = byWord ? (direction < 0 ? WORD_BEFORE : WORD_AFTER).exec(side.join(''))?.[0] : side[0];
    return cursor + direction * (span?.length ?? 0);
  }

  /** Leaves the line on the screen and starts an empty one. */
  leaveLine() {
    this.moveTo(Infinity);
    this.owner._writeToOutput('\r\n');
    Object.assign(this.owner, { line: '', cursor: 0 });
    this.row = 0;
  }

  submit() {
    const { owner } = this;
    const { line, history } = owner;
    if (line.trim() !== '' && owner.historySize > 0) {
      if (history[0] !== line) {
        if (owner.removeHistoryDuplicates && history.includes(line)) history.splice(history.indexOf(line), 1);
        if (history.unshift(line) > owner.historySize) history.pop();
      }
      owner.emit('history', history);
    }
    Object.assign(this, { historyIndex: -1, undos: [], redos: [] });
    this.leaveLine();
    owner._onLine(line);
  }

  /** @param {-1 | 1} age Which way to go: 1 is older. */
  recall(age) {
    const { history, line } = this.owner;
    const search = this.search ?? '';
    let index = this.historyIndex + age;
    if (history.length === 0 || index < -1 || index > history.length) return;
    while (index in history && (history[index] === line || !history[index].startsWith(search))) index += age;
    this.historyIndex = index;
    this.remember();
    this.show(history[index] ?? search);
  }

  /** @param {[string, number][]} from @param {[string, number][]} to */
  restore(from, to) {
    const state = from.pop();
    if (!state) return;
    to.push([this.owner.line, this.owner.cursor]);
    this.show(...state);
  }

  /** @param {boolean} lists Whether to show the choices. */
  complete(lists) {
    const { owner } = this;
    owner.pause();
    owner._complete(owner.line.slice(0, owner.cursor), (error, result) => {
      if (owner.closed) return;
      owner.resume();
      if (error) return owner._writeToOutput(`Tab completion error: ${inspect(error)}`);
      const [choices, typed] = result ?? [[], ''];
      const sorted = choices.filter(Boolean).sort();
      if (sorted.length === 0) return;
      let common = sorted[0];
      while (!sorted.at(-1)?.startsWith(common)) common = common.slice(0, -1);
      if (!typed.startsWith(common)) {
        if (common.startsWith(typed)) return this.insert(common.slice(typed.length));
        const before = owner.line.slice(0, owner.cursor - typed.length) + common;
        return this.show(before + owner.line.slice(owner.cursor), before.length);
      }
      if (lists) this.list(choices);
    });
  }

  /** An empty choice starts a new group. @param {string[]} choices */
  list(choices) {
    const cells = choices.reduce((most, choice) => Math.max(most, width(choice)), 0) + 2;
    const perRow = Math.floor(this.owner.columns / cells) % Infinity || 1;
    let [text, column, gap] = ['\r\n', 0, ''];
    for (const choice of choices) {
      if (choice === '' || column >= perRow) [text, column, gap] = [`${text}\r\n`, 0, ''];
      text += choice === '' ? '\r\n' : gap + choice;
      if (choice !== '') [column, gap] = [column + 1, ' '.repeat(cells - width(choice))];
    }
    this.owner._writeToOutput(column > 0 ? `${text}\r\n\r\n` : text);
    this.redraw();
  }

  /** @param {string} why */
  quit(why) {
    this.owner._abandonQuestion?.(Object.assign(new AbortError(), { message: `Aborted with ${why}` }));
    this.owner.close();
  }

  suspend() {
    const { owner } = this;
    if (owner.emit('SIGTSTP')) return;
    process.once('SIGCONT', () => {
      if (!owner.paused) owner.pause().emit('SIGCONT');
      owner.input.setRawMode?.(true);
      this.redraw();
    });
    owner.input.setRawMode?.(false);
    process.kill(process.pid, 'SIGTSTP');
  }

  /** @param {string | undefined} text @param {Key} key */
  press(text, key) {
    const { owner, lastKey } = this;
    const chord = `${key.ctrl ? 'C-' : key.meta ? 'M-' : ''}${key.ctrl && key.shift ? 'S-' : ''}${key.name ?? key.sequence}`;
    this.lastKey = chord;
    if (chord === 'up' || chord === 'down') this.search ??= owner.line.slice(0, owner.cursor);
    else if (this.search !== null) {
      this.search = null;
      if (this.historyIndex === owner.history.length) this.historyIndex = -1;
    }
    if (chord === 'enter' && lastKey === 'return' && Date.now() - this.returnedAt <= owner.crlfDelay) return;
    if (chord === 'return') this.returnedAt = Date.now();
    if (chord === 'tab' && owner.completer && owner.isCompletionEnabled !== false)
      return this.complete(lastKey === 'tab');
    const command = COMMANDS.get(chord);
    if (command) return void command(this, owner);
    if (key.ctrl || key.meta || typeof text !== 'string') return;
    text.split(/\r\n|[\r\n\u2028\u2029]/).forEach((part, index) => {
      if (index > 0) this.submit();
      if (part) this.insert(part);
    });
  }
}

/** @type {[chords: string, command: (editor: Editor, owner: Interface) => unknown][]} */
const BINDINGS = [
  ['return enter', (it) => it.submit()],
  ['left C-b', (it) => it.moveTo(it.next(-1))],
  ['right C-f', (it) => it.moveTo(it.next(1))],
  ['C-left M-b', (it) => it.moveTo(it.next(-1, true))],
  ['C-right M-f', (it) => it.moveTo(it.next(1, true))],
  ['home C-a', (it) => it.moveTo(0)],
  ['end C-e', (it) => it.moveTo(Infinity)],
  ['up C-p', (it) => it.recall(1)],
  ['down C-n', (it) => it.recall(-1)],
  ['backspace C-h', (it) => it.cut(it.next(-1))],
  ['delete', (it) => it.cut(it.next(1))],
  ['C-w C-backspace M-backspace', (it) => it.cut(it.next(-1, true))],
  ['M-d C-delete M-delete', (it) => it.cut(it.next(1, true))],
  ['C-u C-S-backspace', (it) => it.cut(0, true)],
  ['C-k C-S-delete', (it, { line }) => it.cut(line.length, true)],
  ['C-y', (it) => it.killed && it.insert(it.killed)],
  ['\x1f', (it) => it.restore(it.undos, it.redos)],
  ['\x1e', (it) => it.restore(it.redos, it.undos)],
  ['C-l', (it, { output }) => (cursorTo(output, 0, 0), clearScreenDown(output), it.redraw())],
  ['C-c', (it, owner) => owner.emit('SIGINT') || it.quit('Ctrl+C')],
  ['C-d', (it, { line }) => (line === '' ? it.quit('Ctrl+D') : it.cut(it.next(1)))],
  ['C-z', (it) => it.suspend()],
];

const COMMANDS = new Map(
  BINDINGS.flatMap(([chords, command]) => chords.split(' ').map((chord) => [chord, command])),
);

module.exports = Editor;
