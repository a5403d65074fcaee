/** Changes to files. Linux only. */
declare module 'pancake:watch' {
  type Change = [id: number, kind: string, name: string | undefined];

  /** Paths of the same file get the same id. One listener hears of them all. */
  function add(path: string, listener: (changes: Change[]) => void): number;
  function keepAlive(on: boolean): void;
  function remove(id: number): void;
}
