/** TLS over an open connection. */
declare module 'pancake:tls' {
  import type { Connection } from 'pancake:net';

  type CodedError = Error & { code: string };
  type Context = { readonly brand: unique symbol };
  type Agreement = { version: string; cipher: string; protocol: string | false; servername: string | false };

  interface Session {
    /** Why the connection failed, if TLS was the cause. */
    error(): CodedError | undefined;
    agreement(): Agreement;
    /** Why the peer's chain is not to be trusted, if it is not. Names are not looked at. */
    judge(context: Context): CodedError | undefined;
    /** The peer's own is the first. */
    peerCertificate(index: number): Record<string, any> | undefined;
  }

  /** Each text is PEM, and may be empty. */
  function createContext(
    cert: string,
    key: string,
    ca: string,
    addsSystemRoots: boolean,
    speaks12: boolean,
    speaks13: boolean,
  ): Context;
  /**
   * Starts a handshake, which ends in the owner's `_onConnect`. It accepts any chain, so the owner must
   * call `judge` before it reads or writes. `received` has been read from the connection already.
   */
  function secure(
    connection: Connection,
    context: Context,
    options: {
      isServer: boolean;
      requestCert: boolean;
      servername: string;
      protocols: (string | Uint8Array)[];
      received: Uint8Array;
    },
  ): Session;
  /** In base64. */
  function systemRoots(): string[];
}
