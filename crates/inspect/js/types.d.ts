// The scripts of this folder share one scope: page.rs joins them, in the order that it lists.

// The records of docs/trace-format.md, as far as the viewer reads them.

type Position = { file: number; line: number; column: number };
type Shown = { type: string; text: string; object?: number };
type Entry = { name: string; value: Shown; captured?: boolean };
type Queue = 'tick' | 'microtask' | 'timer' | 'pending' | 'completion' | 'immediate' | 'close';
type JobFields = { cause: string; callback?: Shown; frame?: number; promise?: number; folded?: boolean };

type TraceRecord = { step?: number; text?: string; time?: number; at?: Position } & (
  | { event: 'start'; version: number; program: string; detail: string }
  | { event: 'source'; file: number; name: string; source: string }
  | { event: 'push'; label: string; frame: number; kind: string; arguments: Shown[]; resumes?: boolean }
  | { event: 'pop'; frame: number; how: string; value?: Shown }
  | { event: 'print'; stream: string; output: string }
  | ({ event: 'wait'; wait: number; kind: string; delay?: number; repeats?: boolean } & JobFields)
  | { event: 'cancel'; wait: number }
  | { event: 'settle'; promise: number; state: string; value: Shown }
  | ({ event: 'enqueue'; queue: Queue; id: number; wait?: number } & JobFields)
  | { event: 'dequeue'; queue: Queue; id: number }
  | { event: 'variables'; frame: number; variables: Entry[] }
  | { event: 'object'; id: number; kind: string; label: string; entries: Entry[]; more: number }
  | { event: 'sweep'; objects: number[] }
  | { event: 'limit'; steps: number }
  | { event: 'end'; code: number }
  | { event: 'statement' | 'empty' | 'sleep' | 'unfinished' }
);
type RecordOf<Name> = Extract<TraceRecord, { event: Name }>;

// What run.js makes of them.

/** The kinds of thing that have a colour. */
type Hue = 'stack' | 'waiting' | 'tick' | 'microtask' | 'callback' | 'heap' | 'quiet' | 'error';

/** It is there from step `from` up to, but not at, step `to`. */
type Span = { from: number; to: number };

/** Each value that something has had, in order, with the step that first shows it. */
type Versions<T> = { from: number; value: T }[];

type Frame = { push: RecordOf<'push'>; variables: Versions<Entry[]>; suspension?: Suspension };

/** A stack, by its newest frame. Steps share the part below. */
type Stack = { frame: Frame; below?: Stack; depth: number; from: number; resumes: boolean };

/** Where a piece of work was started. Folded work has no `step`. `order` counts records. */
type Provenance = { step?: number; order: number; task?: Task };

type Wait = Span & Provenance & { record: RecordOf<'wait'>; started: Versions<number> };
type Job = Span & Provenance & { record: RecordOf<'enqueue'>; wait?: Wait };

/** One turn on the stack: the top level, or a job. */
type Task = Span & { job?: Job; label: string; isShown: boolean; firstPush?: number };

type TracedPromise = Span & { id: number; settled?: { from: number; record: RecordOf<'settle'> } };

/**
 * What takes up room in the picture of the heap. `parent` is the box that first pointed at it, and
 * one that `isAside` is an object that had no arrow to it.
 */
type Box = Span & { rows: number; parent?: Box; isAside: boolean };
type HeapObject = Box & { id: number; versions: Versions<RecordOf<'object'>>; isBoxed: boolean };
type Suspension = Box & { frame: Frame; pop: RecordOf<'pop'> };

type Step = {
  record: TraceRecord;
  stack?: Stack;
  /** The frame that this step pops. */
  popped?: Frame;
  task?: Task;
  /** The queue of the phase that the loop is in. */
  phase?: Queue;
  /** The last position up to here. */
  at?: Position;
};

type Run = {
  program: string;
  detail: string;
  files: Map<number, { name: string; source: string; lines?: string[] }>;
  steps: Step[];
  tasks: Task[];
  waits: Wait[];
  jobs: Job[];
  promises: Map<number, TracedPromise>;
  objects: Map<number, HeapObject>;
  suspensions: Suspension[];
  prints: { from: number; record: RecordOf<'print'> }[];
  limit?: number;
  exitCode?: number;
};

/** A run at one step: all that the panels draw. */
type Moment = {
  run: Run;
  number: number;
  step: Step;
  waits: Wait[];
  jobs: Job[];
  /** With those that this step sweeps. */
  objects: HeapObject[];
  suspensions: Suspension[];
};
