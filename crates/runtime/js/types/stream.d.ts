/** The stream classes as the layer sees them: Node's public types, and the state behind them. */
declare namespace Streams {
  type ReadSide = InstanceType<typeof import('../stream/read_side.js')>;
  type WriteSide = InstanceType<typeof import('../stream/write_side.js')>;
  /** What travels through a stream. In object mode it can be any value. */
  type Chunk = any;
  type Failure = (Error & { code?: string }) | null | undefined;
  type Done = (error?: Failure) => void;
  type Options = import('node:stream').TransformOptions<Foreign> & {
    captureRejections?: boolean;
    defaultEncoding?: BufferEncoding;
    readable?: boolean;
    writable?: boolean;
  };

  type Readable = import('node:stream').Readable & { _readableState: ReadSide; _writableState?: WriteSide };
  type Writable = import('node:stream').Writable & { _writableState: WriteSide; _readableState?: ReadSide };
  type Duplex = import('node:stream').Duplex & { _readableState: ReadSide; _writableState: WriteSide };
  type Own = Readable | Writable;
  /** Whatever a program passes as a stream: ours, a package's, an HTTP message or a web stream. */
  type Foreign = any;
}
