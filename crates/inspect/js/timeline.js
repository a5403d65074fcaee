// The whole run as a strip: a block for each task, the stack's depth above, and a dot for each print.

/** Where a step is, from 0 to 1. @param {Run} run @param {number} number */
const shareOfRun = (run, number) =>
  Math.max(0, Math.min(1, (number - 1) / Math.max(1, run.steps.length - 1)));

/** @param {Hue} hue */
function colourOf(hue) {
  const probe = document.body.appendChild(element('i', `probe ${hue}`));
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}

/** @param {Run} run */
function drawTimeline(run) {
  const canvas = /** @type {HTMLCanvasElement} */ (byId('timeline'));
  const width = (canvas.width = Math.round(canvas.clientWidth * devicePixelRatio));
  const height = (canvas.height = Math.round(canvas.clientHeight * devicePixelRatio));
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  const rem = remSize() * devicePixelRatio;
  const top = Math.round(height * 0.42);
  const blockHeight = Math.round(height * 0.43);
  /** @param {number} number */
  const edge = (number) => Math.round(shareOfRun(run, number - 0.5) * width);

  /** Steps that share a pixel are drawn once, as the largest. @param {(step: Step) => number} measure */
  function byPixel(measure) {
    const sizes = new Float32Array(width + 1);
    run.steps.forEach((step, index) => {
      const [size, left] = [measure(step), edge(index + 1)];
      for (let x = Math.max(left, edge(index + 2) - 1); x >= left; x--) sizes[x] = Math.max(sizes[x], size);
    });
    return sizes;
  }

  const depths = byPixel((step) => step.stack?.depth ?? 0);
  const unit = (top - 2) / Math.max(3, ...depths);
  pen.fillStyle = colourOf('stack');
  pen.globalAlpha = 0.3;
  depths.forEach((depth, x) => pen.fillRect(x, top - 1, 1, -depth * unit));
  pen.fillStyle = colourOf('waiting');
  pen.globalAlpha = 1;
  byPixel((step) => Number(step.record.event === 'sleep')).forEach((isAsleep, x) => {
    if (isAsleep) pen.fillRect(x, top + blockHeight * 0.4, 1, blockHeight * 0.2);
  });

  const colours = new Map([...new Set(run.tasks.map(hueOfTask))].map((hue) => [hue, colourOf(hue)]));
  const { backgroundColor: paper, color: ink } = getComputedStyle(document.body);
  pen.font = `600 ${0.78 * rem}px ${getComputedStyle(byId('source')).fontFamily}`;
  pen.textBaseline = 'middle';
  const letter = pen.measureText('m').width;
  let reached = 0;
  for (const task of run.tasks) {
    const [left, right] = [edge(task.from), edge(task.to)];
    if (right < reached) continue;
    reached = Math.max(right, left + 1);
    pen.fillStyle = colours.get(hueOfTask(task)) ?? ink;
    pen.fillRect(left, top, right - left > 5 ? right - left - 2 : reached - left, blockHeight);
    const room = Math.floor((right - left - rem) / letter) - 1;
    pen.fillStyle = paper;
    if (room >= 4)
      pen.fillText(
        shortened(task.label.replace(/^\(\) => /, ''), room),
        left + 0.4 * rem,
        top + blockHeight * 0.54,
      );
  }

  pen.fillStyle = ink;
  for (const x of new Set(run.prints.map(({ from }) => Math.round(shareOfRun(run, from) * width)))) {
    pen.beginPath();
    pen.arc(x, height - 0.18 * rem, 0.16 * rem, 0, 2 * Math.PI);
    pen.fill();
  }
}
