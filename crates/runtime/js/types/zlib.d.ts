/** Compression. A codec is given input, and then stepped until it has used it all. */
declare module 'pancake:zlib' {
  interface Step {
    output: Buffer;
    /** Bytes of input that it took. */
    used: number;
    /** The step stopped because its output was full. */
    hasMore: boolean;
    /** The compressed data is over, and what follows is no part of it. */
    hasLeftover: boolean;
    error?: Error;
  }

  interface Codec {
    give(input: ArrayBufferView): void;
    step(flush: number, room: number): Step;
    /** Does a step on the thread pool. */
    start(flush: number, room: number, done: (step: Step) => void): void;
    setLevel(level: number): void;
    /** Frees its memory. */
    close(): void;
  }

  /** `kind` is a class's name. `settings` are the window bits, level, memory level and strategy; or Brotli's parameters. */
  function create(kind: string, settings: (number | undefined)[], dictionary?: ArrayBufferView): Codec;
  function crc32(data: string | ArrayBufferView, value?: number): number;
}
