// A signal that has listeners runs them in a later turn, and the program goes on.
const alive = setInterval(() => {}, 1000);
let count = 0;
process.on('SIGINT', (name, number) => {
  console.log(name, number);
  process.kill(process.pid, ++count < 2 ? 'SIGINT' : 'SIGTERM');
});
process.once('SIGTERM', (name) => { console.log(name); clearInterval(alive); });
console.log(process.kill(process.pid, 'SIGINT'), process.kill(process.pid, 0));
try { process.kill(process.pid, 'SIGNONE'); } catch (error) { console.log(error.code); }
try { process.on('SIGKILL', () => {}); } catch (error) { console.log(error.code); }
