const text = "2024-03-09 GET /index.html?user=ada@example.org 200 1532\n".repeat(200);
let total = 0;
for (let round = 0; round < 300; round++) {
  for (const match of text.matchAll(/(\d{4})-(\d\d)-(\d\d) (\w+)/g)) total += +match[2];
  total += text.replace(/\w+@\w+\.org/g, (address) => address.length).length + text.split(/\s+/).length;
}
console.log(total);
