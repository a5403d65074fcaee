/** Starting programs. No argument passes through a shell. */
declare module 'pancake:child_process' {
  import { Connection } from 'pancake:net';

  type Failure = { errno: number; code: string };
  type Signal = string | number | undefined;

  type Plan = {
    file: string;
    /** The first is the name that the program sees as its own. */
    args: string[];
    env: Record<string, unknown>;
    cwd: string | undefined;
    uid: number | undefined;
    gid: number | undefined;
    detached: boolean;
    /** For each of the child's descriptors: a new pipe, one of our descriptors, or nothing. */
    stdio: ('pipe' | number | null)[];
  };

  interface Process {
    /** Replaces the last watch. `exited` may be called once for each. */
    watch(keepsAlive: boolean, exited: (code: number | null, signal: string | null) => void): void;
    kill(signal: Signal): Failure | undefined;
  }

  function spawn(plan: Plan): {
    pipes: (Connection | null)[];
    pid?: number;
    process?: Process;
    failure?: Failure;
  };
  function spawnSync(
    plan: Plan,
    options: { input: ArrayBufferView | string; timeout?: number; maxBuffer?: number; killSignal: Signal },
  ): {
    failure?: Failure;
    status?: number | null;
    signal?: string | null;
    output?: (Buffer | null)[];
    pid?: number;
  };
  /** Throws if it is no signal. */
  function checkSignal(signal: unknown): void;
}
