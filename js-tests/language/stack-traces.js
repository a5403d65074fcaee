// Each frame names its function as V8 does, with the line and column of its call.
const show = (error, count) => console.log(error.stack.split("\n").slice(0, count + 1).join("\n").replaceAll(__filename, "FILE"));
class Oven {
  constructor() { this.heat(); }
  heat() { [1].forEach(function each() { missing.part; }); }
  static build() { return new Oven(); }
}
try { Oven.build(); } catch (error) { show(error, 5); }
class KitchenError extends Error {}
const shelf = { get top() { return new KitchenError("too high"); } };
show(shelf.top, 1);
for (const fail of [() => shelf.fetch(), () => shelf.bottom.left, () => new shelf.top(), () => [...shelf], () => { early; let early; }]) {
  try { fail(); } catch (error) { console.log(String(error)); }
}

function Tin() {}
Tin.prototype.open = function () { return new Error("sealed"); };
show(new Tin().open(), 1);

Error.prepareStackTrace = (_, [site]) => [site.getFunctionName(), site.getLineNumber(), site.getFileName() === __filename];
const sites = (function named() { return new Error().stack; })();
Error.prepareStackTrace = undefined;
console.log(sites.join());

async function inner() { await null; throw new Error("after an await"); }
async function middle() { await inner().then((value) => value); }
const waiter = { async outer() { await middle(); } };
waiter.outer().catch((error) => console.log(error.stack.match(/at (async )?\S*(inner|middle|outer) /g).join()));
