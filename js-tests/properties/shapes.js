// gc-stress: 500
// Property reads and writes through the same few caches, while keys, attributes and prototypes
// change under them, against lists of entries.
const { int, pick, same, report } = require("./fixtures/random.js")(15);
const keys = ["a", "b", "c", "d", "e", "f", "g"];
const readers = keys.map((key) => [new Function("o", `return o.${key}`), (o) => o[key]]);
const writers = keys.map((key) => [new Function("o", "v", `o.${key} = v`), (o, v) => { o[key] = v; }]);
for (let round = 0; round < 60; round++) {
  const models = Array.from({ length: 5 }, () => ({ object: {}, entries: [], parent: null, isExtensible: true }));
  const own = (model, key) => model.entries.find((entry) => entry.key === key);
  const find = (model, key) => model && (own(model, key) ?? find(model.parent, key));
  for (let step = 0; step < 150; step++) {
    const place = int(models.length), model = models[place], { object } = model;
    const which = int(keys.length), key = keys[which], entry = own(model, key), what = () => `round ${round}, step ${step}`;
    const action = int(40);
    if (action < 20) {
      pick(writers[which])(object, step);
      if (find(model, key)?.isReadOnly) continue;
      if (entry) entry.value = step;
      else if (model.isExtensible) model.entries.push({ key, value: step });
    } else if (action < 28) {
      same(delete object[key], !entry?.isFixed, what);
      model.entries = model.entries.filter((other) => other !== entry || entry.isFixed);
    } else if (action < 32) {
      const content = pick([{ value: -step, writable: false }, { get: () => -step }]);
      if (!Reflect.defineProperty(object, key, { ...content, enumerable: true, configurable: true })) continue;
      Object.assign(entry ?? model.entries[model.entries.push({ key }) - 1], { value: -step, isReadOnly: true });
    } else if (action < 38) {
      const parent = models[place + 1 + int(2)] ?? null;
      if (Reflect.setPrototypeOf(object, parent?.object ?? null)) model.parent = parent;
    } else if (action < 39 && model.isExtensible) {
      for (let i = 0, count = pick([20, 150]); i < count; i++) object["pad" + i] = i;
      for (const name of Object.keys(object)) if (name.startsWith("pad")) delete object[name];
    } else if (step > 100) {
      Object.freeze(object);
      model.isExtensible = false;
      for (const frozen of model.entries) frozen.isReadOnly = frozen.isFixed = true;
    }
    same(Object.keys(object).join(), model.entries.map((other) => other.key).join(), what);
    for (const other of models) {
      same(pick(readers[which])(other.object), find(other, key)?.value, what);
      same(key in other.object, Boolean(find(other, key)), what);
    }
  }
}
report("shapes");
