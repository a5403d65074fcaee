/** Threads, and the parts of ports and cloning that have no global. */
declare module 'pancake:worker' {
  import { MessagePort } from 'node:worker_threads';

  type Options = { argv: unknown[]; execArgv: string[]; env: object; stdout: boolean; stderr: boolean };

  /** What a worker starts from. */
  type Setup = {
    kind: 'file' | 'script' | 'module';
    source: string;
    name: string;
    workerData: unknown;
    environmentData: Map<unknown, unknown>;
    parentPort: MessagePort;
    /** Carries chunks, and closes at the end of the input. */
    stdin: MessagePort | undefined;
  };

  /** `reports` gives `[kind, value]` pairs, and closes when the thread has ended. */
  function start(
    options: Options,
    setup: Setup,
    transferList: unknown[],
  ): { id: number; reports: MessagePort; stop(): void };

  function receiveMessageOnPort(port: unknown): { message: unknown } | undefined;
  /** A port that gets what is broadcast under this name. */
  function subscribe(name: string): MessagePort;
  function broadcast(name: string, sender: MessagePort, value: unknown): void;
  function markAsUntransferable(value: unknown): void;
  function isMarkedAsUntransferable(value: unknown): boolean;
  function markAsUncloneable(value: unknown): void;
  /** A clone of the blob is what `revive` in `web/blob.js` makes from a clone of the parts. */
  function markAsBlob(blob: object, parts: object): void;
}
