const fs = require('node:fs');
const { on, once } = require('node:events');
const folder = fs.mkdtempSync(`${require('node:os').tmpdir()}/watch-`);
process.on('exit', () => fs.rmSync(folder, { recursive: true }));

(async () => {
  try { fs.watch(`${folder}/none`); } catch (error) { console.log(error.code, error.syscall); }
  const [first, second] = [fs.watch(folder), fs.watch(folder)];
  fs.mkdirSync(`${folder}/inner`);
  console.log(await Promise.all([once(first, 'change'), once(second, 'change')]));
  first.close();
  fs.writeFileSync(`${folder}/a`, '');
  console.log(await once(second, 'change'));
  second.close();

  const file = fs.watch(`${folder}/a`);
  fs.appendFileSync(`${folder}/a`, 'x');
  console.log(await once(file, 'change'));
  file.close();

  const deep = fs.watch(folder, { recursive: true });
  fs.writeFileSync(`${folder}/inner/b`, '');
  for await (const [, name] of on(deep, 'change')) if (name === 'inner/b') break;
  fs.mkdirSync(`${folder}/inner/x/y`, { recursive: true });
  for await (const [, name] of on(deep, 'change')) if (name === 'inner/x/y') break;
  deep.close();

  try { fs.watch(folder, { signal: 1 }); } catch (error) { console.log(error.code); }
  const guarded = new AbortController();
  guarded.signal.addEventListener('abort', (event) => event.stopImmediatePropagation());
  const closing = once(fs.watch(folder, { signal: guarded.signal }), 'close');
  guarded.abort();
  await closing;

  const aborter = new AbortController();
  setImmediate(() => fs.rmSync(`${folder}/a`));
  try {
    for await (const { eventType, filename } of fs.promises.watch(folder, { signal: aborter.signal })) {
      console.log(eventType, filename);
      aborter.abort();
    }
  } catch (error) { console.log(error.name); }

  fs.watchFile(`${folder}/c`, { interval: 1 }, (now, before) => {
    if (now.ino === 0) return fs.mkdirSync(`${folder}/c`);
    console.log(now.isDirectory(), before.size);
    fs.unwatchFile(`${folder}/c`);
  });
  fs.watch(folder, { persistent: false });
})();
