// The environment holds strings, and the system's figures have Node's shapes.
const os = require('node:os');
process.env.NUMBER = 1;
Object.assign(process.env, { NOTHING: undefined, TMPDIR: '/somewhere/' });
console.log(typeof process.env.NUMBER, process.env.NOTHING.length, os.tmpdir(), delete process.env.NUMBER, 'NUMBER' in process.env);
for (process.env.TZ of ['Asia/Tokyo', 'UTC']) console.log(new Date(0).getHours());
console.log(Object.keys(process.memoryUsage()).join(), process.memoryUsage().heapUsed > 0);
console.log(process.getBuiltinModule('os') === os, process.getBuiltinModule('absent'), require('tty').isatty(1));
console.log(os.cpus().length > 0, os.platform() === process.platform, os.constants.signals.SIGINT, os.constants.errno.ENOENT);
try { process.chdir('absent'); } catch (error) { console.log(error.code, error.syscall); }
