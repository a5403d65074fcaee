// flags: --expose-gc
// Two objects that point at each other are still garbage once nothing else points at them.
let chicken = { name: 'chicken' };
chicken.lays = { name: 'egg', hatches: chicken };
const watcher = new WeakRef(chicken);

setTimeout(() => {
  gc();
  console.log('while a variable holds it:', watcher.deref()?.name);
  chicken = null;

  setTimeout(() => {
    gc();
    console.log('once nothing does:', watcher.deref()?.name);
  });
});
