// The loop's phases as a ring, with what it is doing in the middle.

/** Each phase by its queue, in the loop's order. @type {Map<Queue, string>} */
const PHASES = new Map([
  ['timer', 'timers'],
  ['pending', 'pending'],
  ['completion', 'poll'],
  ['immediate', 'check'],
  ['close', 'close'],
]);

/** The queues in the order in which the loop will come to them. @param {Queue | undefined} phase */
function phasesFrom(phase) {
  const queues = [...PHASES.keys()];
  const index = phase ? queues.indexOf(phase) : 0;
  return [...queues.slice(index), ...queues.slice(0, index)];
}

/** @param {Step} step @returns {[string, Hue]} */
function activityOf({ record, task }) {
  if (record.event === 'end') return ['ended', 'quiet'];
  if (record.event === 'sleep') return ['asleep', 'waiting'];
  if (!task?.isShown) return ['looking', 'quiet'];
  return [task.job ? hueOfTask(task) : 'script', hueOfTask(task)];
}

/** @param {number} degrees Clockwise from the top. @param {number} radius */
function onRing(degrees, radius) {
  const angle = (degrees * Math.PI) / 180;
  return [radius * Math.sin(angle), -radius * Math.cos(angle)].map((part) => part.toFixed(1)).join(' ');
}

/** A piece of the ring, pointed like an arrow. @param {string} name @param {number} index @param {boolean} isCurrent */
function phaseShape(name, index, isCurrent) {
  const [start, end, outer, middle, inner] = [index * 72 - 38, index * 72 + 31, 98, 78, 58];
  const outline =
    `M${onRing(start, outer)}A${outer} ${outer} 0 0 1 ${onRing(end, outer)}L${onRing(end + 9, middle)}` +
    `L${onRing(end, inner)}A${inner} ${inner} 0 0 0 ${onRing(start, inner)}L${onRing(start + 9, middle)}z`;
  const upright = index === 2 || index === 3 ? 180 : 0;
  const turn = index * 72 + 3;
  const label = shape(
    'text',
    { transform: `translate(${onRing(turn, middle - 1)}) rotate(${turn + upright})` },
    name,
  );
  return shape('g', { class: isCurrent ? 'phase current' : 'phase' }, shape('path', { d: outline }), label);
}

/** @param {Moment} moment */
function drawRing({ step }) {
  const [activity, hue] = activityOf(step);
  const phases = [...PHASES].map(([queue, name], index) => phaseShape(name, index, queue === step.phase));
  fill(
    'ring',
    ...phases,
    shape('g', { class: `hub ${hue}` }, shape('circle', { r: 51 }), shape('text', {}, activity)),
  );
  byId('ring').ariaLabel = step.phase ? `The ${PHASES.get(step.phase)} phase: ${activity}` : activity;
}
