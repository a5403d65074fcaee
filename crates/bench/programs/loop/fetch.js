const server = require('node:http').createServer((request, response) => response.end('{"n":1}'));
server.listen(0, '127.0.0.1', async () => {
  const get = async () => (await fetch(`http://127.0.0.1:${server.address().port}/`)).json();
  let total = 0;
  for (let round = 0; round < 500; round++) {
    for (const { n } of await Promise.all(Array.from({ length: 10 }, get))) total += n;
  }
  server.close();
  console.log(total);
});
