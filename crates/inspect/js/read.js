// Reads a trace's text as records. A trace may come from anyone, so every field that the viewer
// uses is checked here, and the other scripts can trust its type.

const TRACE_VERSION = 1;

/** @typedef {(value: any) => boolean} Check */

/** @type {Check} */
const isText = (value) => typeof value === 'string';
/** @type {Check} */
const isCount = (value) => Number.isInteger(value) && value >= 0;
/** @type {(check: Check) => Check} */
const optional = (check) => (value) => value === undefined || check(value);
/** @type {(check: Check) => Check} */
const listOf = (check) => (value) => Array.isArray(value) && value.every(check);
/** @type {(words: string) => Check} */
const oneOf = (words) => Array.prototype.includes.bind(words.split(' '));

/** @param {Record<string, Check>} fields */
function wrongFieldFinder(fields) {
  const checks = Object.entries(fields);
  return (/** @type {any} */ value) => checks.find(([name, check]) => !check(value[name]))?.[0];
}

/** @type {(fields: Record<string, Check>) => Check} */
function shaped(fields) {
  const wrongField = wrongFieldFinder(fields);
  return (value) => typeof value === 'object' && value !== null && !wrongField(value);
}

const isShown = shaped({ type: isText, text: isText, object: optional(isCount) });
const areEntries = listOf(shaped({ name: isText, value: isShown }));
const isQueue = oneOf('tick microtask timer pending completion immediate close');

const COMMON_FIELDS = {
  step: optional(isCount),
  text: optional(isText),
  time: optional(Number.isFinite),
  at: optional(shaped({ file: isCount, line: isCount, column: isCount })),
};
const JOB_FIELDS = {
  cause: isText,
  callback: optional(isShown),
  frame: optional(isCount),
  promise: optional(isCount),
};

/** @type {Record<string, Record<string, Check>>} */
const EVENT_FIELDS = {
  start: { version: isCount, program: isText, detail: oneOf('tasks calls statements') },
  source: { file: isCount, name: isText, source: isText },
  push: { label: isText, frame: isCount, kind: oneOf('function host library'), arguments: listOf(isShown) },
  pop: { frame: isCount, how: oneOf('return throw await yield start stop'), value: optional(isShown) },
  statement: {},
  print: { stream: isText, output: isText },
  wait: { wait: isCount, kind: oneOf('timer io promise'), delay: optional(isCount), ...JOB_FIELDS },
  cancel: { wait: isCount },
  settle: { promise: isCount, state: oneOf('fulfilled rejected'), value: isShown },
  enqueue: { queue: isQueue, id: isCount, wait: optional(isCount), ...JOB_FIELDS },
  dequeue: { queue: isQueue, id: isCount },
  empty: {},
  sleep: {},
  variables: { frame: isCount, variables: areEntries },
  object: { id: isCount, kind: isText, label: isText, entries: areEntries, more: isCount },
  sweep: { objects: listOf(isCount) },
  unfinished: {},
  limit: { steps: isCount },
  end: { code: Number.isInteger },
};

const WRONG_FIELD_FINDERS = new Map(
  Object.entries(EVENT_FIELDS).map(([event, fields]) => [
    event,
    wrongFieldFinder({ ...COMMON_FIELDS, ...fields }),
  ]),
);

/** @param {string} line */
function parseOrNothing(line) {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

/** @param {any} record */
function faultOf(record) {
  if (record === undefined) return 'it is not JSON';
  const findWrongField = WRONG_FIELD_FINDERS.get(record?.event);
  if (!findWrongField) return 'its `event` is missing or unknown';
  const field = findWrongField(record);
  return field && `its \`${field}\` is missing or wrong`;
}

/**
 * Throws an error that is fit to show. A last line that was cut short is left out.
 * @param {string} text
 * @returns {TraceRecord[]}
 */
function readTrace(text) {
  const lines = text.trimEnd().split('\n');
  const start = parseOrNothing(lines.find((line) => line.trim())?.trim() ?? '');
  if (start?.event !== 'start' || !isCount(start.version)) {
    throw new Error('it is no trace; `pancake trace --json` writes one, as UTF-8');
  }
  if (start.version > TRACE_VERSION) {
    throw new Error(
      `it is a trace of version ${start.version}, and this viewer reads up to version ${TRACE_VERSION}`,
    );
  }
  const records = [];
  for (const [index, untrimmed] of lines.entries()) {
    const line = untrimmed.trim();
    if (!line) continue;
    const record = parseOrNothing(line);
    if (record === undefined && index === lines.length - 1 && line.startsWith('{')) break;
    const fault = faultOf(record);
    if (fault) throw new Error(`line ${index + 1} is no trace event: ${fault}`);
    records.push(record);
  }
  return records;
}
