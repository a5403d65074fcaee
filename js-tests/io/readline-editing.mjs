import readline from 'node:readline';
import { createInterface } from 'node:readline/promises';
import { PassThrough, Readable } from 'node:stream';

const lines = await Array.fromAsync(readline.createInterface(Readable.from(['a\r', '\nb\rc\n\n', Buffer.of(0xc3), Buffer.of(0xa9)])));
console.log(lines);

const [input, output] = [new PassThrough(), Object.assign(new PassThrough({ encoding: 'utf8' }), { columns: 20 })];
const completer = (line) => [['apple', 'apply', 'pear'].filter((word) => word.startsWith(line)), line];
process.env.TERM = 'xterm';
const terminal = readline.createInterface({ input, output, completer, terminal: true });
terminal.on('line', (line) => console.log('line:', line)).on('close', () => console.log('closed')).prompt();
const typing = [
  'one two', '\x1b[D', '\x1bb', 'X', '\x05', '\x17', '\x7f', '\r', '\n', 'a', '\t', '\t', '\x15', '\x19', '\r',
  '\x1b[A', '\x1b[A', '\x1b[B', '\x01', '\x1b[3~', '\x0b', '😀界', '\x1b[D', '\x7f', '\r', ...'twenty-one characters', '\r', '\x04',
];
for (const keys of typing) {
  input.write(keys);
  await new Promise(setImmediate);
  if (keys.length > 1 || keys < ' ') console.log(JSON.stringify([keys, terminal.line, terminal.cursor, output.read()]));
}
console.log(terminal.history);

const keyboard = new PassThrough();
readline.emitKeypressEvents(keyboard);
keyboard.on('keypress', (text, key) => console.log(JSON.stringify([text, key])));
keyboard.write('aZ \x03\x1bx\x1b[1;5C\x1bOP\x1b[Z\x1b[15;2~é\x1b[');
keyboard.write('H');
await new Promise(setImmediate);

const asker = createInterface({ input: keyboard.removeAllListeners('keypress'), output: process.stdout, terminal: false });
setImmediate(() => keyboard.write('Ada\n'));
console.log(await asker.question('Name? '));
const controller = new AbortController();
setImmediate(() => controller.abort());
console.log(await asker.question('Age? ', controller).catch((error) => error.name));
asker.close();
console.log(await asker.question('More? ').catch((error) => error.code));
