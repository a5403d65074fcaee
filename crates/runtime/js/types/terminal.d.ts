/** Input that may never come, and terminals. */
declare module 'pancake:terminal' {
  /** Whether descriptor 0 is this runtime's to read. */
  function hasInput(): boolean;
  /**
   * Waits for bytes, and takes none until some are there. They are empty at the end of the input,
   * and undefined if the function that this gives was called first.
   */
  function read(
    fd: number,
    keepsAlive: boolean,
    done: (error: Error | null, bytes?: Buffer) => void,
  ): () => void;
  /** The terminal gets its settings back when the process ends. */
  function setRawMode(fd: number, isRaw: boolean): void;
  function size(fd: number): [columns: number, rows: number] | undefined;
  /** How many cells the text takes. */
  function width(text: string): number;
}
