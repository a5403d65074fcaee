// Every function of node:path on awkward paths, by POSIX's rules and by Windows'.
const { posix, win32 } = require('node:path');
const common = ['', '.', '..', '/', '//', 'a/', '/a//b/../c.d.e/', '../../a', '/../a', '.rc', 'a/..b', 'a.', '//a', 'a//b'];
const windows = ['C:', 'C:a', 'C:\\', 'c:/a\\..\\b.txt', '\\\\host\\share', '\\\\host\\share\\a\\..\\b', '\\a', '\\\\?\\C:\\a'];
for (const [path, inputs, home] of [[posix, common, '/home/a'], [win32, [...common, ...windows], 'C:\\home\\a']]) {
  for (const input of inputs) {
    const parts = path.parse(input), whole = path.resolve(home, input);
    console.log(JSON.stringify([input, path.normalize(input), path.isAbsolute(input), path.dirname(input), path.basename(input), path.basename(input + 'n.e', '.e'),
      path.extname(input), path.join(input, 'x'), path.join('/', input), whole, path.relative(home, whole), path.toNamespacedPath(whole),
      Object.values(parts), path.format(parts)]));
  }
}
