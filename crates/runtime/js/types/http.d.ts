/** The HTTP/1.1 codec. Heads and their lines are Latin-1 strings. */
declare module 'pancake:http' {
  type Value = string | number | readonly string[];
  /** An object, a list of pairs, or a list of names and values in turn. */
  type Headers = Record<string, Value | undefined> | readonly unknown[];

  /** Reading gives `null` for a broken message, and `error` then says why. */
  interface Parser {
    feed(bytes: Uint8Array): void;
    /** Takes what a connection is lending. */
    feedLent(count: number): void;
    /** A head's flags. With no whole head, whether one has begun. `method` is that of the request being answered. */
    readHead(method?: string): number | boolean | null;
    /** The head's method or status. */
    readonly kind: string | number;
    /** Its target or reason. It can be read once. */
    readonly text: string;
    /** The lines of its headers. They can be read once. */
    readonly fields: string;
    /** Bytes; `undefined` until there are more; at the end, the lines of the trailers. */
    readBody(): Buffer | string | undefined | null;
    unread(): Buffer;
    /** False within a message, unless it runs until the connection closes. */
    mayEnd(): boolean;
    error(): Error & { code: string };
  }

  /** Separated by spaces. */
  const METHODS: string;
  function createParser(readsResponses: boolean, largestHead: number): Parser;

  function rawFields(lines: string): string[];
  function mergedFields(lines: string, joinsAll: boolean): Record<string, string>;
  function distinctFields(lines: string): Record<string, string[]>;

  function validateHeaderName(name: unknown, label?: string): void;
  function validateHeaderValue(name: string, value: unknown): void;
  function validatePath(path: unknown): string;
  /** Checks both, and gives the name in lower case. */
  function headerKey(name: string, value: unknown): string;
  function headerLines(headers: Headers): string;

  /** Sets `message._framing` to `flags` with what was found out. `length` is the body's, if known. */
  function requestHead(
    message: { _framing: number },
    flags: number,
    headers: object | null | undefined,
    length: number | null,
    method: string,
    path: string,
  ): string;
  /** Likewise. `hint` is the `Keep-Alive` line. */
  function responseHead(
    message: { _framing: number },
    flags: number,
    headers: object | null | undefined,
    length: number | null,
    status: number,
    reason: string,
    hint: string,
  ): string;
}
