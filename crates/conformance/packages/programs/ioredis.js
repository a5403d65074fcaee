const { once } = require('node:events');
const Redis = require('ioredis');

async function main() {
  const redis = new Redis(Number(process.argv[2]), '127.0.0.1');
  const numbers = Array.from({ length: 1000 }, (_, n) => n);
  await Promise.all(numbers.map((n) => redis.set(`key ${n}`, `crêpe ${n}`)));
  const values = await Promise.all(numbers.map((n) => redis.get(`key ${n}`)));
  console.log(values.filter((value, n) => value === `crêpe ${n}`).length, 'right');
  console.log(await redis.multi().incr('count').hset('h', { a: 1 }).hgetall('h').exec());
  console.log(await redis.incr('h').catch((error) => error.name));

  const large = Buffer.alloc(5e6, 'pancake');
  await redis.set('large', large);
  console.log(large.equals(await redis.getBuffer('large')));

  const listener = redis.duplicate();
  await listener.subscribe('orders');
  console.log((await Promise.all([once(listener, 'message'), redis.publish('orders', 'one more')]))[0]);
  await Promise.all([listener.quit(), redis.quit()]);
}

main();
