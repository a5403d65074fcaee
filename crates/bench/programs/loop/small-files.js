const fs = require('node:fs');
const folder = fs.mkdtempSync(`${require('node:os').tmpdir()}/bench-`);
(async () => {
  let total = 0;
  const names = Array.from({ length: 200 }, (_, i) => `${folder}/${i}`);
  await Promise.all(names.map((name) => fs.promises.writeFile(name, name.slice(-3).repeat(100))));
  for (let round = 0; round < 15; round++) {
    for (const name of names) total += (await fs.promises.readFile(name, 'utf8')).length;
    for (const { size } of await Promise.all(names.map((name) => fs.promises.stat(name)))) total += size;
    for (const name of names) total += fs.readFileSync(name).length;
  }
  fs.rmSync(folder, { recursive: true });
  console.log(total);
})();
