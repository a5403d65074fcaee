// A thousand requests wait on one slow backend at once, on one thread.
// gc-stress: 200000
const http = require('node:http');

const CALLERS = 1000;

// The backend answers nobody until everybody has asked, and then takes another 100 ms.
const waiting = [];
const backend = http.createServer((request, response) => {
  if (waiting.push(response) < CALLERS) return;
  console.log(`${waiting.length} requests are waiting`);
  setTimeout(() => waiting.forEach((each) => each.end('pancake')), 100);
});

const server = http.createServer((request, response) => {
  http.get(urlOf(backend), (answer) => answer.pipe(response));
});

const urlOf = (it) => `http://127.0.0.1:${it.address().port}`;
const listen = (it) => new Promise((resolve) => it.listen({ host: '127.0.0.1', port: 0, backlog: CALLERS }, resolve));
const call = () => new Promise((resolve) => http.get(urlOf(server), (answer) => resolve(answer.toArray())));

Promise.all([backend, server].map(listen)).then(async () => {
  const answers = await Promise.all(Array.from({ length: CALLERS }, call));
  console.log(`${answers.filter((answer) => answer.join('') === 'pancake').length} were answered`);
  server.close();
  backend.close();
});
