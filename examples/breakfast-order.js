// A timer, the heap, and every queue.
const order = { toppings: ['syrup'] };
const ticket = order;

async function cook(meal) {
  await null;
  meal.toppings.push('butter');
}
const serve = () => console.log('served');
const greet = () => console.log('hello');
const pour = () => console.log('coffee');

console.log('ordered');
const cooked = cook(ticket);
setTimeout(serve, 100);
setImmediate(pour);
process.nextTick(greet);
