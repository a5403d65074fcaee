// The visits of lost-update.js, taken one at a time. No schedule loses one.
const fs = require('node:fs');
const os = require('node:os');
const { setTimeout: sleep } = require('node:timers/promises');

const folder = fs.mkdtempSync(`${os.tmpdir()}/visits-`);
const file = `${folder}/count`;
fs.writeFileSync(file, '0');
process.on('exit', () => fs.rmSync(folder, { recursive: true }));

async function countVisit() {
  const count = Number(await fs.promises.readFile(file, 'utf8'));
  await fs.promises.writeFile(file, String(count + 1));
}

let lastVisit = Promise.resolve();
const visit = () => (lastVisit = lastVisit.then(countVisit));

Promise.all([visit(), sleep(200).then(visit)]).then(() => {
  const count = fs.readFileSync(file, 'utf8');
  console.log('visits:', count);
  if (count !== '2') process.exitCode = 1;
});
