// The chain of steps that led to a step, back to the top level.

const MOST_CALLS_IN_CAUSES = 8;
const [NEAREST_CAUSES, FURTHEST_CAUSES] = [60, 12];

/** Step numbers, latest first. @param {Run} run @param {number} number */
function causesOf(run, number) {
  /** @type {Set<number | undefined>} */
  const causes = new Set();
  /** @type {Provenance} */
  let origin = { step: number, order: Infinity, task: run.steps[number - 1].task };
  for (;;) {
    const { step, task } = origin;
    causes.add(step);
    // The step's own sentence names the built-in that it happened in.
    for (const { frame, from, below } of newestOf(
      step ? run.steps[step - 1].stack : undefined,
      MOST_CALLS_IN_CAUSES,
    )) {
      if (frame.push.kind !== 'host' && below) causes.add(from);
    }
    if (task?.isShown) causes.add(task.from);
    const job = task?.job;
    if (!job || job.order >= origin.order) break;
    causes.add(job.step).add(job.wait?.step);
    const { promise } = job.record;
    if (promise !== undefined) {
      const settled = run.promises.get(promise)?.settled;
      if (settled?.record.step !== undefined) causes.add(settled.from);
    }
    // A timer or I/O goes back to the call that started it, and a reaction to what settled its promise.
    origin = job.wait && job.wait.record.kind !== 'promise' ? job.wait : job;
  }
  return [...causes].filter((step) => step !== undefined).sort((a, b) => b - a);
}

/** @param {Run} run @param {number} number */
function causeLink(run, number) {
  const step = run.steps[number - 1];
  const sentence = element('span', '', ...sentenceParts(step.record.text ?? ''));
  const link = element('a', `cause ${hueOfStep(step)}`, element('b', '', formatCount(number)), sentence);
  link.href = `#step=${number}`;
  link.dataset.step = String(number);
  return link;
}

/** @param {Run} run @param {number} number */
function openCauses(run, number) {
  const causes = causesOf(run, number);
  const leftOut = causes.splice(
    NEAREST_CAUSES,
    Math.max(0, causes.length - NEAREST_CAUSES - FURTHEST_CAUSES),
  );
  const links = causes.map((cause) => causeLink(run, cause));
  fill('causes', ...links.slice(0, NEAREST_CAUSES), moreNote(leftOut.length), ...links.slice(NEAREST_CAUSES));
  byId('causes-panel').hidden = false;
  byId('causes').scrollTop = 0;
  links[0].focus({ preventScroll: true });
}

function closeCauses() {
  const hadFocus = byId('causes-panel').contains(document.activeElement);
  byId('causes-panel').hidden = true;
  fill('causes');
  if (hadFocus) selectAll('.print').at(-1)?.focus({ preventScroll: true });
}

/** @param {Moment} moment */
function markCurrentCause({ number }) {
  for (const link of selectAll('.cause'))
    link.ariaCurrent = link.dataset.step === String(number) ? 'step' : null;
}
