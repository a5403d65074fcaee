const EventEmitter = require('node:events');
let total = 0;
const add = (n) => (total += n);
const shared = new EventEmitter().on('one', add).on('two', add).on('two', () => total++);
for (let i = 0; i < 1.5e6; i++) shared.emit(i & 1 ? 'one' : 'two', 1);
for (let i = 0; i < 2e5; i++) {
  const emitter = new EventEmitter().once('done', add).on('data', add);
  emitter.emit('data', 1);
  emitter.off('data', add).emit('done', 2);
}
console.log(total);
