// Looks up what a run holds at one step.

/**
 * How many of `items`, which are in order, have begun by a step.
 * @param {{ from: number }[]} items @param {number} number
 */
function countBegun(items, number) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (items[middle].from <= number) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @template T @param {Versions<T>} versions @param {number} number @returns {T | undefined} */
function versionAt(versions, number) {
  return versions[countBegun(versions, number) - 1]?.value;
}

/**
 * Those of `spans`, which are in order, that are there at a step or ended within `grace` steps of it.
 * @template {Span} T @param {Iterable<T>} spans @param {number} number
 */
function presentAt(spans, number, grace = 0) {
  const present = [];
  for (const span of spans) {
    if (span.from > number) break;
    if (number < span.to + grace && span.from < span.to) present.push(span);
  }
  return present;
}

/** @param {Run} run @param {number} number @returns {Moment} */
function momentAt(run, number) {
  return {
    run,
    number,
    step: run.steps[number - 1],
    waits: presentAt(run.waits, number),
    jobs: presentAt(run.jobs, number),
    objects: presentAt(run.objects.values(), number, 1),
    suspensions: presentAt(run.suspensions, number),
  };
}

/** The newest frames of a stack, newest first. @param {Stack | undefined} stack @param {number} most */
function newestOf(stack, most) {
  const newest = [];
  for (; stack && newest.length < most; stack = stack.below) newest.push(stack);
  return newest;
}

/** The ids of the objects that a frame or a piece of work leads to. @param {Moment} moment */
function reachableObjects({ run, number, step, waits, jobs, suspensions }) {
  /** @type {Set<number | undefined>} */
  const reached = new Set();
  for (const { frame } of [...newestOf(step.stack, Infinity), ...suspensions]) {
    const variables = versionAt(frame.variables, number);
    const values = variables?.map((variable) => variable.value) ?? frame.push.arguments;
    for (const value of values) reached.add(value.object);
  }
  for (const work of [...waits, ...jobs, step.task?.job]) {
    reached.add(work?.record.callback?.object).add(work?.record.promise);
  }
  for (const id of reached) {
    const object = id === undefined ? undefined : run.objects.get(id);
    for (const { value } of versionAt(object?.versions ?? [], number)?.entries ?? [])
      reached.add(value.object);
  }
  return reached;
}
