// The synchronous forms: output, failures and limits.
const { execFileSync, execSync, spawnSync } = require('node:child_process');
const show = ({ error, status, signal, output }) => console.log(error?.code, status, signal, output);
const text = { encoding: 'utf8' };
show(spawnSync('echo', ['$HOME;', '`x`', 1], text));
show(spawnSync('echo $A; pwd; echo e >&2; echo f >&3; exit 2', { ...text, shell: true, cwd: '/', env: { A: 1 }, stdio: [null, null, null, 'pipe'] }));
show(spawnSync('./fixtures/absent'));
show(spawnSync('sleep', ['60'], { timeout: 20, killSignal: 'SIGKILL', stdio: 'ignore' }));
console.log(spawnSync('yes', { maxBuffer: 100 }).error.code);
console.log(execFileSync('cat', { input: Buffer.alloc(3e6), maxBuffer: Infinity }).length);
for (let line = 0; line < 40; line++) process.stdout.write('.');
console.log(execSync('echo inherited', { stdio: 'inherit' }));
for (const fail of [
  () => execSync('echo bad >&2; exit 3', { stdio: 'pipe' }),
  () => execFileSync('./fixtures/absent', ['a']),
  () => spawnSync('echo', ['a\0b']),
  () => spawnSync(''),
  () => spawnSync('echo', { stdio: 'odd' }),
  () => spawnSync('echo', { killSignal: 'SIGODD' }),
]) {
  try {
    fail();
  } catch (error) {
    console.log(JSON.stringify(error.message), error.code, error.status);
  }
}
