// The rows of frames and objects: a name, and a value or the start of an arrow.

/** A row is an entry, or a quiet remark. @typedef {Entry | string} Row */

const MOST_ROWS = 60;

/** @param {Entry} entry */
const isData = ({ value }) => value.type !== 'function' && value.text !== '(a module)';

/** A module, or a function under its own name. @param {Entry} entry */
const isClutter = (entry) =>
  !isData(entry) && (entry.value.type !== 'function' || entry.value.text === entry.name);

/** Clutter shares one row, and is left out where it is only captured. @param {Entry[]} entries @returns {Row[]} */
function withoutClutter(entries) {
  const shared = entries.filter((entry) => isClutter(entry) && !entry.captured);
  /** @param {string} type */
  const namesOf = (type) =>
    shared.flatMap(({ name, value }) => (value.type === type ? [name] : [])).join(', ');
  const remark = [namesOf('object'), namesOf('function') && `ƒ ${namesOf('function')}`]
    .filter(Boolean)
    .join('; ');
  const rest = entries.filter((entry) => !isClutter(entry)).slice(0, MOST_ROWS);
  return remark ? [remark, ...rest] : rest;
}

/** @param {Frame} frame @param {number} number */
const frameRows = (frame, number) => withoutClutter(versionAt(frame.variables, number) ?? []);

/** @param {RecordOf<'object'>} object @returns {Row[]} */
function objectRows({ kind, entries, more }) {
  const rows = kind === 'function' ? withoutClutter(entries) : entries.slice(0, MOST_ROWS);
  return more > 0 ? [...rows, `${formatCount(more)} more`] : rows;
}

/** @param {Shown} value */
function textOfValue({ type, text, object }) {
  if (type === 'function') return `ƒ ${text}`;
  if (object === undefined) return text;
  return type === 'promise' ? `promise #${object}` : `${text} #${object}`;
}

/** @param {Run} run @param {Shown} value */
function valueElement(run, value) {
  const isPointer = value.object !== undefined && run.objects.get(value.object)?.isBoxed;
  const made = element('span', 'value', isPointer ? `#${value.object}` : textOfValue(value));
  made.title = textOfValue(value);
  made.dataset.type = value.type;
  if (isPointer) made.dataset.pointsAt = String(value.object);
  return made;
}

/** @param {Run} run @param {Row[]} rows @param {Entry[] | undefined} before As they were a step ago. */
function rowElements(run, rows, before) {
  return rows.map((row) => {
    if (typeof row === 'string') return Object.assign(element('div', 'row remark', row), { title: row });
    const { text, object } = row.value;
    const isSame = before?.some(
      ({ name, value }) => name === row.name && value.text === text && value.object === object,
    );
    const made = element('div', 'row', element('span', 'name', row.name), valueElement(run, row.value));
    made.classList.toggle('changed', !isSame);
    made.classList.toggle('captured', !!row.captured);
    made.title = row.captured ? `${row.name}, a variable of an outer function` : row.name;
    return made;
  });
}
