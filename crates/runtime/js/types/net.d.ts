/** Connections and listeners on the event loop. Errors have Node's `code`, `errno` and `syscall`. */
declare module 'pancake:net' {
  type SystemError = Error & { code: string; errno: number; syscall: string };
  type Address = { address: string; family: string; port: number };
  type Chunk = string | ArrayBufferView;

  interface Handle {
    /** Whether the loop stays alive for it. */
    keepAlive(on: boolean): void;
    /** `done` is called in the close phase. No other callback follows this call. */
    close(done?: () => void): void;
    localAddress(): Address | undefined;
  }

  /** What a connection calls, each in a task of its own. */
  interface Owner {
    _onConnect(): void;
    _onData(bytes: Buffer): void;
    _onEnd(): void;
    /** All that `write` kept has been sent, and so has the end if `shutdown` was called. */
    _onSent(): void;
    _onError(error: SystemError): void;
  }

  /** A byte stream in each direction: a socket, a pipe, or memory under a seed. */
  interface Connection extends Handle {
    /** Callbacks run in the async context of this call. */
    setOwner(owner: Partial<Owner>): void;
    /** It is told of bytes in the owner's place, until `setOwner`. They are in `lentBytes` during that call. */
    lendTo(borrower: { _onLent(count: number): void } | undefined): void;
    setReading(on: boolean): void;
    /** Takes pairs of a chunk and its encoding. False if some is kept for later, and `_onSent` will follow. */
    write(...parts: (Chunk | undefined)[]): boolean;
    /** Sends the end of the stream, after all that was written. `_onSent` follows. */
    shutdown(): void;
    /** Makes `close` send a reset. */
    resetOnClose(): void;
    setNoDelay(on: boolean): void;
    setKeepAlive(on: boolean, idleSeconds: number): void;
    remoteAddress(): Address | undefined;
    readonly bytesRead: number;
    readonly bytesWritten: number;
  }

  function lentBytes(count: number): Buffer;
  /** 4, 6, or 0 if it is no IP address. */
  function addressFamily(text: string): number;
  /** The milliseconds that a scheduler's delays have added so far. Our own time-outs leave them out. */
  function lostTime(): number;
  function lookup(
    hostname: string,
    family: number,
    done: (error: SystemError | null, addresses?: string[]) => void,
  ): void;
  /** With no port, the address is the path of a Unix socket. */
  function connect(address: string, port?: number, localAddress?: string, localPort?: number): Connection;
  /** With no port, the address is the path of a Unix socket. */
  function listen(
    address: string,
    port: number | undefined,
    options: { backlog?: number; ipv6Only?: boolean; reusePort?: boolean },
    accepted: (error: SystemError | null, connection: Connection) => void,
  ): Handle;
}
