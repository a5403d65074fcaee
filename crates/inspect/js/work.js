// Work as cards: what is waiting, what is ready in each queue, and the promises.

const MOST_LISTED = 40;
const MOST_IN_A_QUEUE = 4;

/** @param {Queue} queue @returns {Hue} */
const hueOfQueue = (queue) => (queue === 'tick' || queue === 'microtask' ? queue : 'callback');

/** @param {Task} task @returns {Hue} */
const hueOfTask = (task) => (task.job ? hueOfQueue(task.job.record.queue) : 'stack');

/** @param {Wait | Job} work */
const keyOfWork = (work) => `work ${work.order}`;

/** @param {JobFields} job */
function labelOfWork({ callback, cause }) {
  if (!callback) return cause;
  return cause === 'await' ? `rest of ${callback.text}` : callback.text;
}

/** @param {number} time */
function formatTime(time) {
  if (time >= 10_000) return `${(time / 1000).toFixed(1)} s`;
  return `${time >= 10 || Number.isInteger(time) ? Math.round(time) : time.toFixed(1)} ms`;
}

/** Code that wraps after a dot or a call's bracket, rather than within a word. @param {string} code */
function breakable(code) {
  const pieces = shortened(code, 200).split(/(?<=\w[.(])/);
  return pieces.flatMap((piece) => [piece, element('wbr', '')]);
}

/** @param {Hue} hue @param {JobFields} job @param {string} status @param {boolean} isNew */
function card(hue, job, status, isNew) {
  const cause = job.callback ? job.cause : '';
  const foot = element('div', 'foot', element('span', '', cause), element('b', '', status));
  const made = element('div', `card ${hue}`, element('div', 'label', ...breakable(labelOfWork(job))), foot);
  made.title = [labelOfWork(job), cause, status].filter(Boolean).join('\n');
  made.classList.toggle('bare', !cause);
  made.classList.toggle('changed', isNew);
  return made;
}

/** @param {Job} job @param {boolean} isNew @param {Stack} [stack] What may have just queued it. */
function jobCard(job, isNew, stack) {
  const { queue } = job.record;
  const made = card(hueOfQueue(queue), job.record, PHASES.get(queue) ?? '', isNew);
  return traveller(
    made,
    keyOfWork(job),
    job.wait ? keyOfWork(job.wait) : stack && `frame ${stack.frame.push.frame}`,
  );
}

/** @param {Moment} moment @param {Wait} wait */
function waitCard({ number, step }, wait) {
  const { kind, delay = 0, promise } = wait.record;
  const left = Math.max(0, (versionAt(wait.started, number) ?? 0) + delay - (step.record.time ?? 0));
  const timeLeft = left > 0 ? `${formatTime(left)} left` : 'due';
  const status = kind === 'timer' ? timeLeft : kind === 'io' ? 'I/O' : `promise #${promise}`;
  const made = card('waiting', wait.record, status, wait.from === number);
  if (kind === 'timer') made.style.setProperty('--left', Math.min(1, left / (delay || 1)).toFixed(3));
  return traveller(made, keyOfWork(wait), step.stack && `frame ${step.stack.frame.push.frame}`);
}

/**
 * Of a long list it draws the front, and then what this step adds, or else the last.
 * @template {Wait | Job} T
 * @param {string} id @param {T[]} work @param {number} number @param {(work: T) => HTMLElement} toCard
 */
function drawCards(id, work, number, toCard) {
  const shown = work.filter(({ record }) => !record.folded);
  const most = id === 'waiting' ? MOST_LISTED : MOST_IN_A_QUEUE;
  const front = shown.length > most ? shown.slice(0, most - 2) : shown;
  const rest = shown.slice(front.length);
  const last = rest.findLast(({ from }) => from === number) ?? rest.at(-1);
  fill(id, ...front.map(toCard), moreNote(rest.length - 1), last && toCard(last));
  fill(`${id}-count`, shown.length > 0 && formatCount(shown.length));
  fill(`${id}-folded`, work.length > shown.length && `+${formatCount(work.length - shown.length)} internal`);
  const pane = byId(id);
  pane.scrollTo(0, 0);
  const changed = pane.querySelector('.changed');
  if (changed) reveal(pane, changed);
}

/** @param {Moment} moment */
function drawWork(moment) {
  const { number, waits, jobs, step } = moment;
  const byKind = ['timer', 'io', 'promise'].flatMap((kind) =>
    waits.filter(({ record }) => record.kind === kind),
  );
  drawCards('waiting', byKind, number, (wait) => waitCard(moment, wait));

  /** @param {Queue} queue */
  const inQueue = (queue) => jobs.filter(({ record }) => record.queue === queue);
  /** @param {Job} job */
  const toCard = (job) => jobCard(job, job.from === number, step.stack);
  drawCards('tick', inQueue('tick'), number, toCard);
  drawCards('microtask', inQueue('microtask'), number, toCard);
  drawCards('callback', phasesFrom(step.phase).flatMap(inQueue), number, toCard);
}

/** @param {Moment} moment */
function drawPromises({ run, number, step }) {
  // Only the heap says when a promise is freed, so a settled one that is not in it goes after its task.
  const since = step.task?.from ?? number;
  const promises = presentAt(run.promises.values(), number).filter(
    ({ id, settled }) => !settled || settled.from >= since || run.objects.has(id),
  );
  const rows = promises.slice(-MOST_LISTED).map(({ id, from, settled }) => {
    const outcome = settled && settled.from <= number ? settled.record : undefined;
    const state = outcome?.state ?? 'pending';
    const value = outcome && outcome.value.type !== 'undefined' && element('code', '', outcome.value.text);
    const made = element(
      'div',
      `promise ${state}`,
      element('b', '', `#${id}`),
      element('span', 'state', state),
      value,
    );
    made.title = outcome ? `${state} with ${outcome.value.text}` : state;
    made.classList.toggle('changed', from === number || settled?.from === number);
    return made;
  });
  fill('promises', moreNote(promises.length - rows.length, 'earlier'), ...rows);
  fill('promises-count', promises.length > 0 && formatCount(promises.length));
  const focus = rows.findLast((row) => row.matches('.changed')) ?? rows.at(-1);
  if (focus) reveal(byId('promises'), focus);
}
