// gc-stress: 5000
const { mock } = require('node:test');

mock.timers.enable({ apis: ['setTimeout', 'setInterval'] });
const delays = [];
const timers = Array.from({ length: 20_000 }, (_, index) => {
  const delay = 1 + ((index * 7919) % 20_000);
  return setTimeout(() => delays.push(delay), delay);
});
timers.forEach((timer, index) => index % 2 && clearTimeout(timer));
mock.timers.tick(20_000);
console.log(delays.length, delays.every((delay, index) => index === 0 || delays[index - 1] < delay));

const order = [];
const interval = setInterval(() => order.push('interval'), 2);
for (const name of ['first', 'second']) setTimeout(() => order.push(name), 4);
mock.timers.tick(6);
clearInterval(interval);
mock.timers.tick(6);
console.log(order.join());
mock.timers.reset();
