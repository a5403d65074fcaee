/** The settings and the tally of `node:test`. */
declare module 'pancake:test' {
  /** Notes the name of a test that starts. */
  function begin(name: string): void;
  /** Adds one to a line of the summary. */
  function count(line: string): void;
  /** Keeps the report of a failure for the summary. */
  function fail(report: string): void;
  /** Milliseconds, by a clock that no mock replaces. */
  function now(): number;
  function print(text: string): void;
  function printSummary(): void;
  function settings(): {
    isSupervised: boolean;
    runsOnlyMarked: boolean;
    namePatterns: string[];
    hidesDurations: boolean;
  };
}
