/** Node's coded errors and argument checks. Those that give an error do not throw it. */
declare module 'pancake:checks' {
  type CodedError = Error & { code: string };

  function codedError(code: string, message: string): CodedError;
  function codedRangeError(code: string, message: string): CodedError;
  function codedTypeError(code: string, message: string): CodedError;
  /** `expected` reads on from "must be", as in `of type string`. */
  function invalidType(name: string, expected: string, value: unknown): CodedError;
  /** `reason` reads on from the name, as in `is invalid`. */
  function invalidValue(name: string, reason: string, value: unknown): CodedError;
  /** `range` reads on from "must be", as in `>= 0`. */
  function outOfRange(name: string, range: string, value: unknown): CodedError;
  /** For a part of Node that Pancake lacks. */
  function unsupported(what: string): CodedError;

  function requireFunction<T>(name: string, value: T): NonNullable<T>;
  function requireInteger(name: string, value: unknown, least?: number, most?: number): number;
  function requireString(name: string, value: unknown): string;
}
