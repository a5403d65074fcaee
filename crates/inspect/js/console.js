// What the program has printed. Each line is a button that asks for its causes.

const MOST_PRINTS = 100;
const LONGEST_PRINT = 2000;

// oxlint-disable-next-line no-control-regex
const TERMINAL_CODE = /\x1b\[[\d;?]*[A-Za-z]/g;

/** @param {Moment} moment */
function drawConsole({ run, number }) {
  const count = countBegun(run.prints, number);
  const prints = run.prints.slice(Math.max(0, count - MOST_PRINTS), count);
  /** Writes that do not end a line share it with the next. @type {{ text: string, from: number, stream: string }[]} */
  const lines = [];
  for (const { from, record } of prints) {
    const last = lines.at(-1);
    const begun = last?.stream === record.stream && !last.text.endsWith('\n') ? lines.pop()?.text : '';
    const text =
      record.output.length > LONGEST_PRINT ? `${shortened(record.output, LONGEST_PRINT)}\n` : record.output;
    lines.push({ text: begun + text.replace(TERMINAL_CODE, ''), from, stream: record.stream });
  }
  const buttons = lines.map(({ text, from, stream }) => {
    const made = element(
      'button',
      stream === 'stderr' ? 'print stderr' : 'print',
      text.replace(/\r?\n$/, ''),
    );
    made.dataset.print = String(from);
    made.title = 'Show why this was printed';
    made.classList.toggle('changed', from === number);
    return made;
  });
  fill('console', moreNote(count - prints.length, 'earlier'), ...buttons);
  byId('console').scrollTop = byId('console').scrollHeight;
}
