/** The classes of `net/`, `tls/` and `http/`, as types. */
declare namespace Network {
  type Socket = InstanceType<typeof import('../net/socket.js').Socket>;
  type Dialler = InstanceType<typeof import('../net/dial.js').Dialler>;
  type TLSSocket = InstanceType<typeof import('../tls/socket.js').TLSSocket>;
  type Peer = InstanceType<typeof import('../http/peer.js').Peer>;
  type Exchange = InstanceType<typeof import('../http/exchange.js').Exchange>;

  interface SocketBase extends Streams.Duplex {
    _events: Record<string, unknown>;
    _undestroy(): void;
    readableFlowing: boolean | null;
    readonly writableBuffer: { chunk: string | Buffer; encoding: BufferEncoding }[];
    /** The request or response that may write to it. */
    _httpMessage: any;
    /** Set while an HTTP server reads it. */
    _httpPeer: any;
    /** Null between a client's requests, and undefined until the first. */
    _httpExchange: any;
  }

  type Write = { data: string | Uint8Array; encoding?: string; callback?: (error?: Error | null) => void };

  /** What few outgoing messages change. The defaults are on the prototype. */
  interface OutgoingBase extends NodeJS.EventEmitter {
    /** What waits for a socket. */
    outputData: Write[];
    _eventsCount: number;
    outputSize: number;
    writable: boolean;
    writableObjectMode: boolean;
    strictContentLength: boolean;
    errored: Error | null;
    _bodyBytes: number;
    _needsDrain: boolean;
    _rejectsBody: boolean;
    _uniqueHeaders: string[] | undefined;
  }
}
