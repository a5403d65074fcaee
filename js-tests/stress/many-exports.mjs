// gc-stress: 5000
const url = (source) => `data:text/javascript,${encodeURIComponent(source)}`;
const names = (prefix, count) => Array.from({ length: count }, (_, n) => prefix + n);

const wide = await import(url(`export const ${names('a', 60000).map((name, n) => `${name} = ${n}`)}`));
console.log(Object.keys(wide).length, wide.a59999);

const parts = names('b', 1500).map((name) => url(`export const ${name} = '${name}', clash = 1`));
const barrel = await import(url(parts.map((part) => `export * from "${part}";`).join('')));
console.log(Object.keys(barrel).length, barrel.b1499, 'clash' in barrel);
