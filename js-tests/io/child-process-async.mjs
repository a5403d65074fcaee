// gc-stress: 200
// exec, fork, signals, limits and the ways to connect a child's descriptors.
import { exec, execFile, fork, spawn } from 'node:child_process';
import { once } from 'node:events';
import { openSync } from 'node:fs';
import { promisify } from 'node:util';
const read = async (stream) => (await stream.toArray()).join('');
const failure = ({ name, message, code, killed, signal, cmd, stdout }) => ({ name, message, code, killed, signal, cmd, stdout });
const run = promisify(exec);
console.log(await run('echo a | tr a b; echo c >&2'));
console.log(await promisify(execFile)('echo', ['$A'], { encoding: 'buffer' }));
console.log(await run('echo out; echo err >&2; exit 7').catch(failure));
console.log(await run('exec sleep 60', { timeout: 10 }).catch(failure));
console.log(await run('echo 123456', { maxBuffer: 3 }).catch(failure));
console.log(await run('exec sleep 60', { signal: AbortSignal.abort() }).catch(failure));
console.log(await promisify(execFile)('./fixtures/absent', ['x']).catch(failure));

const absent = spawn('./fixtures/absent');
for (const name of ['spawn', 'error', 'exit']) absent.on(name, (it) => console.log(name, { ...it }, absent.pid));
console.log(await new Promise((resolve) => absent.on('close', resolve)));

const sleeper = spawn('sleep', ['60'], { detached: true, stdio: 'ignore' });
sleeper.unref();
sleeper.ref();
console.log(sleeper.stdio, sleeper.kill(0), process.kill(-sleeper.pid, 'SIGINT'), await once(sleeper, 'close'), sleeper.kill());

const first = spawn('head', ['-c', '12'], { stdio: [openSync(import.meta.filename), 'pipe', 'inherit'] });
const second = spawn('tr', ['a-z', 'A-Z'], { stdio: [first.stdout, 'pipe', 'ignore'] });
console.log(first.stdin, second.stdin, await read(second.stdout));
console.log(await once(spawn('echo', ['unread']), 'close'));

const child = fork('./fixtures/forked.js', ['a b']);
child.send({ text: 'é\n'.repeat(100_000), when: new Date(0) });
const [{ message, ...rest }] = await once(child, 'message');
console.log(message.text.length, message.when, rest, child.connected);
child.on('disconnect', () => console.log('disconnect'));
child.disconnect();
child.send(1, (error) => console.log(error.code));
console.log(await once(child, 'exit'));
