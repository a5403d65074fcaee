// flags: --expose-gc
const fs = require('node:fs');

const isOpen = (fd) => {
  try {
    return fs.fstatSync(fd).isFile();
  } catch {
    return false;
  }
};

(async () => {
  const kept = await fs.promises.open(__filename);
  const lost = await fs.promises.open(__filename).then((handle) => handle.fd);
  for (let i = 0; i < 3; i++) await new Promise(setImmediate).then(() => gc());
  console.log(isOpen(kept.fd), isOpen(lost));
  await kept.close();
})();
