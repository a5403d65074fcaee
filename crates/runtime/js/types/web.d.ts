/** The bytes and the parsing behind `fetch` and `FormData`. */
declare module 'pancake:web' {
  /** Headers that cannot be changed, from names and values in turn. */
  function fixedHeaders(raw: string[]): Headers;
  /** The copy can be changed if the original can. */
  function copyHeaders(headers: Headers): Headers;
  /** In the order and the case that they were given in. */
  function headerList(headers: Headers): [string, string][];
  function isToken(text: string): boolean;
  function parseMediaType(text: string): { text: string; essence: string; boundary?: string } | undefined;
  function readDataUrl(url: string): { type: string; bytes: Buffer } | undefined;
  /** `undefined` if it is malformed. */
  function splitMultipart(
    bytes: Uint8Array,
    boundary: string,
  ): { name: string; filename?: string; type?: string; body: Buffer }[] | undefined;
}

declare namespace Web {
  const queuing: typeof import('../web/queuing.js');
  type Queue<Item> = InstanceType<typeof queuing.Queue<Item>>;
  type Strategy = { highWaterMark?: number; size?: (chunk: any) => number };
  /** A strategy that has been checked. */
  type Measure = Strategy & { highWaterMark: number };
  type Step = (...args: unknown[]) => Promise<unknown>;
  type PipeOptions = {
    preventAbort?: boolean;
    preventCancel?: boolean;
    preventClose?: boolean;
    signal?: AbortSignal;
  };

  /** A read that waits. One of these is called, once. */
  interface Read {
    chunk(value: any): void;
    close(unfilled?: unknown): void;
    error(error: unknown): void;
  }

  /** Bytes on demand, up to a `null`. */
  interface Feed {
    next(): Uint8Array | null | Promise<Uint8Array | null>;
    cancel?(reason: unknown): void;
  }
}

declare namespace Fetch {
  type Body = InstanceType<typeof import('../fetch/body.js').Body>;
  type Download = InstanceType<typeof import('../fetch/download.js').Download>;
  /** `mode`, `redirect` and the like. Requests share one until they differ. */
  type Settings = Readonly<Record<string, string | boolean>>;

  type Request = {
    url: URL;
    method: string;
    headers: Headers | null;
    body: Body | null;
    signal: AbortSignal | null;
    settings: Settings;
  };

  type Response = {
    type: string;
    url: string;
    redirected: boolean;
    status: number;
    statusText: string;
    /** Received names and values stay a list until a program looks at them. */
    headers: Headers | string[];
    body: Body | null;
  };
}
