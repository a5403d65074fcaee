// flags: --virtual-time
// Two visitors add to a counter in a file. It passes, until a read is slow: try `pancake explore`.
const fs = require('node:fs');
const os = require('node:os');
const { setTimeout: sleep } = require('node:timers/promises');

const folder = fs.mkdtempSync(`${os.tmpdir()}/visits-`);
const file = `${folder}/count`;
fs.writeFileSync(file, '0');
process.on('exit', () => fs.rmSync(folder, { recursive: true }));

async function visit() {
  const count = Number(await fs.promises.readFile(file, 'utf8'));
  await fs.promises.writeFile(file, String(count + 1));
}

Promise.all([visit(), sleep(200).then(visit)]).then(() => {
  const count = fs.readFileSync(file, 'utf8');
  console.log('visits:', count);
  if (count !== '2') process.exitCode = 1;
});
