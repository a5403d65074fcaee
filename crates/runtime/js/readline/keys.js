'use strict';
// `emitKeypressEvents`: from a terminal's bytes to keys.

const { StringDecoder } = require('node:string_decoder');
const { clearTimeout, setTimeout } = require('node:timers');

/** @typedef {import('node:readline').Key & { code?: string }} Key */

/** @param {string} pairs @returns {Map<string, string>} */
const table = (pairs) =>
  new Map(pairs.split(' ').map((pair) => /** @type {[string, string]} */ (pair.split('='))));

const BY_LETTER = table('A=up B=down C=right D=left E=clear F=end H=home P=f1 Q=f2 R=f3 S=f4 Z=tab');
const BY_NUMBER = table(
  '1=home 2=insert 3=delete 4=end 5=pageup 6=pagedown 7=home 8=end 11=f1 12=f2 13=f3 14=f4 15=f5 17=f6 18=f7 ' +
    '19=f8 20=f9 21=f10 23=f11 24=f12 200=paste-start 201=paste-end',
);
const BY_CHARACTER = table('\r=return \n=enter \t=tab \b=backspace \x7f=backspace \x1b=escape').set(
  ' ',
  'space',
);

const ESCAPE = '\x1b';
/** What follows the escape characters: an introducer, a number, modifiers and a final character. */
const SEQUENCE = /(O|\[\[?)(\d{0,3})(?:;(\d{1,2}))?([^]?)/uy;

/** @param {Key} key @param {string} character */
function nameCharacter(key, character) {
  key.name = BY_CHARACTER.get(character);
  if (key.name) return;
  if (character <= '\x1a')
    Object.assign(key, { name: String.fromCharCode(character.charCodeAt(0) + 96), ctrl: true });
  else if (/[\da-z]/i.test(character))
    Object.assign(key, { name: character.toLowerCase(), shift: /[A-Z]/.test(character) });
}

/** @param {Key} key @param {string[]} parts */
function nameSequence(key, [, introducer, number, modifiers, last]) {
  const isNumbered = /[~^$]/.test(last);
  const held = Number(modifiers ?? (isNumbered ? 1 : number || 1)) - 1;
  // rxvt marks Shift and Ctrl by the final character.
  const isLower = /[a-e]/.test(last);
  key.code = introducer + (isNumbered ? number : '') + last;
  if (isNumbered) key.name = BY_NUMBER.get(number);
  else if (introducer === '[[') key.name = `f${last.charCodeAt(0) - 64}`;
  else key.name = BY_LETTER.get(isLower ? last.toUpperCase() : last);
  key.name ??= 'undefined';
  key.shift = !!(held & 1) || last === 'Z' || last === '$' || (isLower && introducer !== 'O');
  key.ctrl = !!(held & 4) || last === '^' || (isLower && introducer === 'O');
  key.meta = !!(held & 10);
}

/** The key at `start`, or null if more may come. @param {string} text @param {number} start @param {boolean} isAll */
function keyAt(text, start, isAll) {
  let end = start;
  while (text[end] === ESCAPE && end < start + 2) end++;
  /** @type {Key & { sequence: string }} */
  const key = { sequence: '', name: undefined, ctrl: false, meta: end > start, shift: false };
  SEQUENCE.lastIndex = end;
  const parts = end > start && SEQUENCE.exec(text);
  if ((end === text.length || (parts && /^;?$/.test(parts[4]))) && !isAll) return null;
  if (parts && parts[4]) {
    nameSequence(key, parts);
    end += parts[0].length;
  } else if (end === text.length) key.name = 'escape';
  else {
    const character = String.fromCodePoint(text.codePointAt(end) ?? 0);
    nameCharacter(key, character);
    end += character.length;
  }
  key.sequence = text.slice(start, end);
  return key;
}

const decoded = new WeakSet();

/** @param {NodeJS.ReadableStream} stream @param {{ escapeCodeTimeout?: number, isCompletionEnabled?: boolean }} [owner] */
function emitKeypressEvents(stream, owner = {}) {
  if (decoded.has(stream)) return;
  decoded.add(stream);
  const decoder = new StringDecoder();
  let held = '';
  /** @type {NodeJS.Timeout | undefined} */
  let timer;

  /** @param {string} text @param {boolean} isAll */
  function emitKeys(text, isAll) {
    let start = 0;
    held = '';
    for (let key; start < text.length && (key = keyAt(text, start, isAll));) {
      start += key.sequence.length;
      // A tab in the middle of pasted text is text.
      owner.isCompletionEnabled = start === text.length;
      stream.emit('keypress', key.sequence[0] === ESCAPE ? undefined : key.sequence, key);
    }
    held = text.slice(start);
    if (held) timer = setTimeout(emitKeys, owner.escapeCodeTimeout ?? 500, held, true);
  }

  /** @param {Buffer | string} chunk */
  function onData(chunk) {
    clearTimeout(timer);
    if (stream.listenerCount('keypress') > 0) emitKeys(held + decoder.write(chunk), false);
    else stream.removeListener('data', onData).on('newListener', onListener);
  }

  /** @param {string} event */
  function onListener(event) {
    if (event === 'keypress') stream.removeListener('newListener', onListener).on('data', onData);
  }

  if (stream.listenerCount('keypress') > 0) stream.on('data', onData);
  else stream.on('newListener', onListener);
}

module.exports = { emitKeypressEvents };
