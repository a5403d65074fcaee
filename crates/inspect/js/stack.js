// The call stack, with the newest frame on top.

const MOST_FRAMES = 30;

/** @type {Record<string, string>} */
const LEAVINGS = { return: 'returns', throw: 'throws', yield: 'yields', start: 'paused', stop: 'stopped' };

/** @param {Moment} moment @param {Frame} frame */
function frameBox({ run, number }, frame) {
  const { label, kind, arguments: passed } = frame.push;
  const hasVariables = versionAt(frame.variables, number) !== undefined;
  const showsArguments = !hasVariables && passed.length > 0 && !label.includes(' ');
  const call = showsArguments ? `(${passed.map((value) => value.text).join(', ')})` : '';
  const title = element('div', 'title', element('b', '', label), call);
  title.title = label + call;
  const rows = rowElements(run, frameRows(frame, number), versionAt(frame.variables, number - 1));
  return element('div', `frame ${kind}`, title, ...rows);
}

/** @param {Moment} moment @param {Stack} stack */
function stackedFrame(moment, { frame, below, from, resumes }) {
  const made = frameBox(moment, frame);
  made.classList.toggle('changed', from === moment.number);
  made.classList.toggle('running', frame === moment.step.stack?.frame);
  const job = below ? undefined : moment.step.task?.job;
  return traveller(
    made,
    `frame ${frame.push.frame}`,
    resumes ? `suspended ${frame.push.frame}` : job && keyOfWork(job),
  );
}

/** What is about to go on the stack, or has just left it. @param {Moment} moment */
function passingElement(moment) {
  const { record, popped, task, stack } = moment.step;
  if (record.event === 'pop' && popped && record.how !== 'await') {
    const outcome = record.value ? `${LEAVINGS[record.how]} ${record.value.text}` : LEAVINGS[record.how];
    const title = element('div', 'title', element('b', '', popped.push.label));
    const className = `frame popped ${record.how === 'throw' ? 'error' : ''}`;
    return element('div', className, title, element('div', 'row remark', outcome));
  }
  if (stack || !task?.isShown || (task.firstPush ?? Infinity) <= moment.number) return undefined;
  if (task.job) return jobCard(task.job, task.from === moment.number);
  return element('div', 'frame running', element('div', 'title', element('b', '', task.label)));
}

/** @param {Moment} moment */
function drawStack(moment) {
  const depth = moment.step.stack?.depth ?? 0;
  const frames = newestOf(moment.step.stack, MOST_FRAMES).map((stack) => stackedFrame(moment, stack));
  const passing = passingElement(moment);
  const empty = !passing && depth === 0 && element('div', 'nothing', 'empty');
  fill('stack', passing, ...frames, moreNote(depth - frames.length), empty);
  fill('stack-count', depth > 0 && formatCount(depth));
  byId('stack').scrollTop = 0;
}
