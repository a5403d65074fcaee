const rows = Array.from({ length: 2000 }, (_, id) => ({ id, name: "row " + id, price: id / 8, tags: ["a", "b"], done: id % 2 === 0 }));
let length = 0;
for (let round = 0; round < 200; round++) length += JSON.parse(JSON.stringify(rows)).length;
console.log(length);
