const http = require('node:http');
const server = http.createServer((request, response) => response.end(request.url)).listen(0, '127.0.0.1', async () => {
  const get = (path) => new Promise((resolve) => {
    http.get({ host: '127.0.0.1', port: server.address().port, path }, (response) => {
      let body = '';
      response.on('data', (chunk) => (body += chunk)).on('end', () => resolve(body));
    });
  });
  let total = 0;
  for (let round = 0; round < 1000; round++) {
    for (const body of await Promise.all(Array.from({ length: 10 }, (_, i) => get(`/${i}`)))) total += body.length;
  }
  server.close();
  console.log(total);
});
