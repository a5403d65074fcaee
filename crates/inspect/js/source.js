// The source, with the current line. Of a long file or a long line, only the part nearby is drawn.

const LINES_PER_PAGE = 150;
const LONGEST_LINE = 300;

const KEYWORDS =
  'async await break case catch class const continue default delete do else export extends false finally for ' +
  'function if import in instanceof let new null of return static super switch this throw true try typeof ' +
  'undefined var void while yield';

const TOKEN = new RegExp(
  [
    /(?<comment>\/\/.*|\/\*[^]*?(?:\*\/|$))/.source,
    /(?<string>'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*"|`(?:\\[^]|[^`\\])*`)/.source,
    /(?<pattern>(?<=[(,=:!&|?] ?)\/(?:\\.|[^/\\\n])+\/)/.source,
    /(?<number>\b\d[\w.]*)/.source,
    `(?<keyword>(?<![.$])\\b(?:${KEYWORDS.replaceAll(' ', '|')})\\b)`,
  ].join('|'),
  'g',
);

/** One element for each line, with its tokens coloured. @param {string[]} lines */
function colouredLines(lines) {
  const text = lines.join('\n');
  const made = [element('code', '')];
  /** @param {string} piece @param {string} [kind] */
  const add = (piece, kind) =>
    piece.split('\n').forEach((part, index) => {
      if (index > 0) made.push(element('code', ''));
      if (part) made[made.length - 1].append(kind ? element('span', kind, part) : part);
    });
  let done = 0;
  for (const { 0: token, index, groups = {} } of text.matchAll(TOKEN)) {
    add(text.slice(done, index));
    add(
      token,
      Object.keys(groups).find((kind) => groups[kind]),
    );
    done = index + token.length;
  }
  add(text.slice(done));
  return made;
}

/** @type {{ file: object, part: string } | undefined} */
let drawnSource;

/** @param {Moment} moment */
function drawSource({ run, step }) {
  const { line, column, file: id } = step.at ?? { file: 0, line: 1, column: 1 };
  const file = run.files.get(id) ?? { name: '', source: '' };
  const lines = (file.lines ??= file.source.trimEnd().split(/\r\n|[\n\r\u2028\u2029]/));
  const page = Math.floor(line / LINES_PER_PAGE);
  const [first, end] = [Math.max(0, page - 1) * LINES_PER_PAGE, (page + 2) * LINES_PER_PAGE];
  const skipped = lines[line - 1]?.length > LONGEST_LINE ? Math.max(0, column - 1) : 0;
  const part = `${page} ${skipped && line} ${skipped}`;
  if (drawnSource?.file !== file || drawnSource.part !== part) {
    drawnSource = { file, part };
    const texts = lines.slice(first, end).map((text, index) => {
      const isCut = skipped > 0 && first + index + 1 === line;
      return shortened(isCut ? `…${text.slice(skipped, skipped + LONGEST_LINE)}` : text, LONGEST_LINE);
    });
    const rows = colouredLines(texts).map((code, index) => {
      const row = element('div', 'line', element('span', 'line-number', String(first + index + 1)), code);
      row.dataset.line = String(first + index + 1);
      return row;
    });
    fill('source', moreNote(first, 'earlier lines'), ...rows, moreNote(lines.length - end, 'more lines'));
    fill('source-name', file.name);
  }
  for (const row of selectAll('#source .current')) row.className = 'line';
  const row = byId('source').querySelector(`[data-line="${line}"]`);
  if (row && step.record.at) row.className = `line current ${hueOfStep(step)}`;
  if (row) reveal(byId('source'), row);
}
