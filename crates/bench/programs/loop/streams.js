const { Readable, Transform, Writable, pipeline } = require('node:stream');
let [left, total] = [4e5, 0];
pipeline(
  new Readable({ objectMode: true, read() { this.push(left-- > 0 ? left : null); } }),
  new Transform({ objectMode: true, transform: (n, _, done) => done(null, n + 1) }),
  new Writable({ objectMode: true, write: (n, _, done) => done(void (total += n)) }),
  () => console.log(total),
);
