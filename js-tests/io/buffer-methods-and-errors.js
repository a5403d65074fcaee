// Buffer's constructors, numbers, searches and fills, and its errors for bad arguments.
const show = (...probes) => probes.forEach((probe) => {
  try { console.log(JSON.stringify(probe())); } catch (e) { console.log(e.name, e.code, e.message); }
});
const hex = (buffer) => buffer.toString('hex');
const abcd = Buffer.from('abcd');
show(
  () => [[257, -1, '3'], new Uint16Array([258]), new String('ab'), { length: 1, 0: 7 }, abcd.toJSON()].map((it) => hex(Buffer.from(it))),
  () => [hex(Buffer.from(new Uint8Array([1, 2, 3]).buffer, 1, 1)), hex(Buffer.copyBytesFrom(new Uint16Array([1, 2, 3]), 1, 1)), hex(Buffer.of(1, 2))],
  () => ['YQ==YQ==', 'Y*Q', '-_-_', 'YWJjZ', ''].map((text) => hex(Buffer.from(text, 'base64'))),
  () => ['utf8', 'UCS-2', 'latin1', 'ascii', 'hex', 'base64url'].map((name) => [hex(Buffer.from('é€\ud800', name)), Buffer.of(0xe9, 0x41, 0x80).toString(name), Buffer.byteLength('é€ab', name)]),
  () => [hex(Buffer.alloc(5, 'ab')), hex(Buffer.alloc(3, 'YQ==', 'base64')), hex(Buffer.alloc(4).fill(abcd, 1, 3)), hex(Buffer.alloc(3).fill('61', 1, 'hex')), hex(Buffer.alloc(1, 257))],
  () => [Buffer.alloc(4).write('a€€'), Buffer.alloc(3).write('ab', 'utf16le'), Buffer.alloc(4).write('abcd', 1, 2), Buffer.alloc(4).write('ffff', 3, 'hex')],
  () => [abcd.toString('utf8', -1, 2), abcd.toString(undefined, 3, 1), abcd.slice(-3, -1).toString(), abcd.latin1Slice(1, 2), `${abcd}`],
  () => [abcd.indexOf('c'), abcd.indexOf('a', -1), abcd.indexOf('', 9), abcd.lastIndexOf('b', 0), abcd.lastIndexOf(98, -1), abcd.lastIndexOf('a', -9), abcd.includes('6263', 'hex'), abcd.indexOf(Buffer.from('cd'))],
  () => { const long = Buffer.alloc(5000); long.write('ab', 511); long.write('ab', 4000); return [long.indexOf('ab'), long.indexOf('ab', 512), long.lastIndexOf('ab'), long.lastIndexOf('ab', 3999)]; },
  () => Buffer.from('\u6100\u0000a', 'utf16le').indexOf('a', 0, 'utf16le'),
  () => [abcd.compare(Buffer.from('abc')), abcd.compare(Buffer.from('xbc'), 1, 3, 1, 3), [abcd, Buffer.from('ab')].sort(Buffer.compare).join()],
  () => { const it = Buffer.from('abcdef'); return [it.copy(it, 2), it.toString(), hex(it.swap16()), Buffer.isBuffer(it.map((byte) => byte))]; },
  () => [hex(Buffer.concat([abcd, new Uint8Array(1)], 6)), Buffer.concat([], 3).length],
  () => ['Int16', 'UInt32', 'Float', 'Double'].flatMap((kind) => ['LE', 'BE'].map((order) => {
    const it = Buffer.alloc(9);
    return [it['write' + kind + order](258.5, 1), hex(it), it['read' + kind + order](1)];
  })),
  () => { const it = Buffer.alloc(8); it.writeIntBE(-2, 1, 5); return [hex(it), it.readIntBE(1, 5), it.readUintLE(1, 6), it.readInt8(1)]; },
  () => { const it = Buffer.alloc(8); it.writeBigInt64BE(-2n); return [it.readBigUInt64BE(), it.readBigInt64LE()].join(); },
  () => [btoa('é'), atob(' 6Q = = '), require('node:buffer').isUtf8(Buffer.of(255)), hex(require('node:buffer').transcode(Buffer.from('é€'), 'utf8', 'latin1'))],
  () => Buffer.from(1), () => Buffer.alloc('a'), () => abcd.readUInt32BE(1), () => abcd.readDoubleBE(0), () => abcd.readUInt8(0.5),
  () => abcd.writeUInt8(256), () => abcd.writeIntBE(2 ** 47, 0, 6), () => abcd.writeBigInt64BE(2n ** 63n), () => abcd.readIntBE(0, 7),
  () => abcd.toString('x'), () => abcd.fill('zz', 'hex'), () => abcd.indexOf({}), () => abcd.equals(1), () => Buffer.concat([1]),
  () => abcd.swap64(), () => abcd.write('a', 5), () => abcd.copy(abcd, -1), () => Buffer.from(new ArrayBuffer(1), 2),
  () => atob('a'), () => atob('YQ='), () => btoa('€'), () => atob(),
);
const { StringDecoder } = require('node:string_decoder');
for (const name of ['utf8', 'utf16le', 'base64']) {
  const decoder = new StringDecoder(name);
  const bytes = Buffer.from('a€🙂🙂', name === 'base64' ? 'utf8' : name).subarray(0, -2);
  show(() => [decoder.encoding, [...bytes].map((byte) => decoder.write(Buffer.of(byte))).join('') + decoder.end()]);
}
function Legacy() { StringDecoder.call(this, 'utf-8'); }
Legacy.prototype = StringDecoder.prototype;
show(() => new Legacy().write(Buffer.of(0x61, 0xe2)), () => new TextDecoder('shift_jis').decode(Buffer.of(0x82, 0xa0)), () => new TextDecoder('x'));
