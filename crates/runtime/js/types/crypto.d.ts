/** Key derivation. With no callback, each gives its key at once. */
declare module 'pancake:crypto' {
  type Start = [done: Function | undefined, secret: Uint8Array, salt: Uint8Array, length: number];

  function hkdf(...given: [...Start, digest: string, info: Uint8Array]): Buffer;
  function pbkdf2(...given: [...Start, digest: string, rounds: number]): Buffer;
  function scrypt(...given: [...Start, cost: number, blockSize: number, lanes: number]): Buffer;
}
