// Draws the page: what stays for a whole run, and one step of it.

/** @param {Step} step @returns {Hue} */
function hueOfStep({ record }) {
  switch (record.event) {
    case 'enqueue':
    case 'dequeue':
      return hueOfQueue(record.queue);
    case 'wait':
    case 'cancel':
    case 'sleep':
    case 'unfinished':
      return 'waiting';
    case 'settle':
    case 'sweep':
      return 'heap';
    case 'pop':
      return record.how === 'throw' ? 'error' : 'stack';
    case 'limit':
      return 'error';
    case 'end':
      return record.code === 0 ? 'quiet' : 'error';
    default:
      return 'stack';
  }
}

/** @param {Run} run */
function noticeOf({ limit, exitCode }) {
  if (limit !== undefined)
    return `Recording stopped at its limit of ${formatCount(limit)} steps; \`--max-steps\` raises it.`;
  if (exitCode === undefined) return 'This trace was cut short: it stops before the program ended.';
  if (exitCode === 130) return 'The program was stopped with Ctrl-C.';
  return exitCode === 0 ? '' : `The program failed, with exit code ${exitCode}.`;
}

/** @param {Run} run */
function drawRun(run) {
  const [hasObjects, hasSuspensions] = [run.objects.size > 0, run.suspensions.length > 0];
  const hasBoxes = hasSuspensions || [...run.objects.values()].some((object) => object.isBoxed);
  document.title = `${run.program} · Pancake`;
  fill('program', run.program);
  fill('notice', ...sentenceParts(noticeOf(run)).filter(Boolean));
  fill(
    'heap-title',
    !hasSuspensions ? 'Heap' : hasObjects ? 'Heap and suspended functions' : 'Suspended functions',
  );
  fill('stack-title', run.detail === 'tasks' ? 'Running' : 'Call stack');
  fill('step-count', `of ${formatCount(run.steps.length)}`);
  byId('panels').classList.toggle('without-heap', !hasBoxes);
  byId('scrubber').setAttribute('max', String(run.steps.length));
  drawTimeline(run);
}

/** @param {Run} run @param {number} number */
function drawStep(run, number) {
  const moment = momentAt(run, number);
  const { text = '', time = 0 } = moment.step.record;
  byId('story').className = hueOfStep(moment.step);
  byId('sentence').className = text.length > 150 ? 'long' : '';
  fill('sentence', ...sentenceParts(text));
  fill('step-number', formatCount(number));
  fill('clock', `${time.toFixed(1)} ms`);

  const scrubber = /** @type {HTMLInputElement} */ (byId('scrubber'));
  scrubber.value = String(number);
  scrubber.ariaValueText = `Step ${number} of ${run.steps.length}`;
  byId('strip').style.setProperty('--share', String(shareOfRun(run, number)));
  for (const button of selectAll('[data-way]')) {
    button.ariaDisabled = String(number === (button.dataset.way === 'back' ? 1 : run.steps.length));
  }
  for (const draw of [
    drawSource,
    drawStack,
    drawHeap,
    drawWork,
    drawPromises,
    drawRing,
    drawConsole,
    markCurrentCause,
  ]) {
    draw(moment);
  }
  drawArrows();
}
