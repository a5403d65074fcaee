// Turns records into a run, in which everything knows the steps that it lasts for.
//
// Nothing is replayed or undone afterwards. Any step is looked up directly, so it looks the same
// however it was reached.

class RunBuilder {
  /** @type {Run} */
  run = {
    program: '',
    detail: '',
    files: new Map(),
    steps: [],
    tasks: [],
    waits: [],
    jobs: [],
    promises: new Map(),
    objects: new Map(),
    suspensions: [],
    prints: [],
  };
  /** @type {Map<number, Frame>} */
  #frames = new Map();
  /** @type {Map<number, Wait>} */
  #waits = new Map();
  /** @type {Map<string, Job>} */
  #ready = new Map();
  /** What first pointed at each object: `undefined` for a variable. @type {Map<number, Box | undefined>} */
  #parents = new Map();
  /** A folded job's `dequeue` is written after the work that it starts, which waits here. @type {Provenance[]} */
  #orphans = [];
  /** @type {Stack | undefined} */
  #stack;
  /** @type {Task | undefined} */
  #task;
  /** @type {Queue | undefined} */
  #phase;
  #order = 0;

  /** The step that will first show the record in hand. */
  get #now() {
    return this.run.steps.length + 1;
  }

  /** @param {TraceRecord} record */
  add(record) {
    const isStep = record.step !== undefined;
    const popped = record.event === 'pop' ? this.#stack?.frame : undefined;
    this.#order++;
    if (isStep && this.#now === 1 && record.event !== 'dequeue') this.#beginTask('(top level)', true);
    this.#apply(record);
    if (!isStep) return;
    const at = record.at ?? this.run.steps.at(-1)?.at;
    this.run.steps.push({ record, stack: this.#stack, popped, task: this.#task, phase: this.#phase, at });
  }

  /** @param {TraceRecord} record */
  #apply(record) {
    const { run } = this;
    switch (record.event) {
      case 'start':
        return Object.assign(run, { program: record.program, detail: record.detail });
      case 'source':
        return run.files.set(record.file, { name: record.name, source: record.source });
      case 'push':
        return this.#push(record);
      case 'pop':
        return this.#pop(record);
      case 'print':
        return run.prints.push({ from: this.#now, record });
      case 'wait':
        return this.#wait(record);
      case 'cancel':
        return this.#end(this.#waits.get(record.wait));
      case 'settle':
        return (this.#promise(record.promise).settled = { from: this.#now, record });
      case 'enqueue':
        return this.#enqueue(record);
      case 'dequeue':
        return this.#dequeue(record);
      case 'variables':
        this.#notePointers(record.variables);
        return this.#frames.get(record.frame)?.variables.push({ from: this.#now, value: record.variables });
      case 'object':
        return this.#object(record);
      case 'sweep':
        return record.objects.forEach((id) =>
          [run.objects, run.promises].forEach((all) => this.#end(all.get(id))),
        );
      case 'limit':
        return (run.limit = record.steps);
      case 'sleep':
        this.#phase = 'completion';
        return this.#endTask();
      case 'end':
        run.exitCode = record.code;
        this.#phase = undefined;
        return this.#endTask();
      case 'empty':
      case 'unfinished':
        return this.#endTask();
    }
  }

  /** @param {Span | undefined} span */
  #end(span) {
    if (span) span.to = Math.min(span.to, this.#now);
  }

  #endTask() {
    this.#end(this.#task);
    this.#task = undefined;
  }

  /** @param {string} label @param {boolean} isShown @param {Job} [job] */
  #beginTask(label, isShown, job) {
    this.#endTask();
    this.#task = { from: this.#now, to: Infinity, label, isShown, job };
    if (isShown) this.run.tasks.push(this.#task);
    return this.#task;
  }

  /** @param {RecordOf<'push'>} push */
  #push(push) {
    const task = this.#task?.isShown ? this.#task : this.#beginTask(push.label, true);
    task.firstPush ??= this.#now;
    const frame = this.#frames.get(push.frame) ?? { push, variables: [] };
    this.#frames.set(push.frame, frame);
    this.#end(frame.suspension);
    const below = this.#stack;
    this.#stack = {
      frame,
      below,
      depth: (below?.depth ?? 0) + 1,
      from: this.#now,
      resumes: !!frame.suspension,
    };
  }

  /** @param {RecordOf<'pop'>} pop */
  #pop(pop) {
    const frame = this.#stack?.frame;
    this.#stack = this.#stack?.below;
    if (pop.value?.type === 'promise' && pop.value.object !== undefined) this.#promise(pop.value.object);
    if (!frame || pop.how !== 'await') return;
    const rows = frameRows(frame, this.#now).length + 2;
    frame.suspension = { from: this.#now, to: Infinity, rows, isAside: false, frame, pop };
    this.run.suspensions.push(frame.suspension);
  }

  /** @param {RecordOf<'wait' | 'enqueue'>} record @returns {Span & Provenance} */
  #beginWork(record) {
    if (record.promise !== undefined) this.#promise(record.promise);
    const step = record.step === undefined ? undefined : this.#now;
    return { from: this.#now, to: Infinity, step, order: this.#order, task: this.#task };
  }

  /** @param {RecordOf<'wait'>} record */
  #wait(record) {
    const wait = {
      record,
      started: [{ from: this.#now, value: record.time ?? 0 }],
      ...this.#beginWork(record),
    };
    this.#waits.set(record.wait, wait);
    this.run.waits.push(wait);
    if (!wait.task) this.#orphans.push(wait);
  }

  /** @param {RecordOf<'enqueue'>} record */
  #enqueue(record) {
    const wait = record.wait === undefined ? undefined : this.#waits.get(record.wait);
    if (!wait?.record.repeats) this.#end(wait);
    const isFromLoop = wait && wait.record.kind !== 'promise' && !this.#stack;
    if (isFromLoop && this.#task?.job?.record.queue !== 'completion') {
      this.#endTask();
      if (hueOfQueue(record.queue) === 'callback') this.#phase = record.queue;
    }
    const job = { record, wait, ...this.#beginWork(record) };
    this.#ready.set(`${record.queue} ${record.id}`, job);
    this.run.jobs.push(job);
    if (!job.task) this.#orphans.push(job);
  }

  /** @param {RecordOf<'dequeue'>} record */
  #dequeue(record) {
    const job = this.#ready.get(`${record.queue} ${record.id}`);
    this.#end(job);
    if (hueOfQueue(record.queue) === 'callback') this.#phase = record.queue;
    if (job?.wait?.record.repeats) job.wait.started.push({ from: this.#now, value: record.time ?? 0 });
    const task = this.#beginTask(job ? labelOfWork(job.record) : 'a job', record.step !== undefined, job);
    for (const orphan of this.#orphans.splice(0)) {
      if (job?.record.folded && orphan.order > job.order) orphan.task = task;
    }
  }

  /** @param {number} id */
  #promise(id) {
    const promise = this.run.promises.get(id) ?? { id, from: this.#now, to: Infinity };
    this.run.promises.set(id, promise);
    return promise;
  }

  /** @param {Entry[]} entries @param {Box} [parent] */
  #notePointers(entries, parent) {
    for (const entry of entries) {
      const { value } = entry;
      if (isClutter(entry)) continue;
      if (value.object !== undefined && !this.#parents.has(value.object))
        this.#parents.set(value.object, parent);
    }
  }

  /** @param {RecordOf<'object'>} record */
  #object(record) {
    const { id, kind, entries } = record;
    const from = this.#now;
    const [parent, isAside] = [this.#parents.get(id), !this.#parents.has(id)];
    const object = this.run.objects.get(id) ?? {
      id,
      from,
      to: Infinity,
      rows: 1,
      versions: [],
      isBoxed: false,
      parent,
      isAside,
    };
    this.run.objects.set(id, object);
    object.versions.push({ from, value: record });
    object.rows = Math.max(object.rows, 1 + objectRows(record).length);
    // Promises have a panel of their own, and a function is worth a box only for the data that it holds.
    object.isBoxed ||= kind === 'function' ? entries.some(isData) : kind !== 'promise';
    this.#notePointers(entries, object);
    if (kind !== 'promise') return;
    // A promise may have settled before the trace first met it.
    const [promise, [outcome]] = [this.#promise(id), entries];
    if (!outcome) return;
    const state = outcome.name === 'rejected' ? 'rejected' : 'fulfilled';
    promise.settled ??= { from, record: { event: 'settle', promise: id, state, value: outcome.value } };
  }
}

/** @param {TraceRecord[]} records */
function buildRun(records) {
  const builder = new RunBuilder();
  for (const record of records) builder.add(record);
  if (builder.run.steps.length === 0) throw new Error('it ends before its first step');
  return builder.run;
}
