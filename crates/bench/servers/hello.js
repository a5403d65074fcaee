const server = require('node:http').createServer((request, response) => {
  response.writeHead(200, { 'Content-Type': 'text/plain' });
  response.end('Hello, world\n');
});
server.listen({ port: 0, host: '127.0.0.1', backlog: 65535 }, () => console.log(server.address().port));
