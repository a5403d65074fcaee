// Old-style inheritance, the meta events, and the wrappers of once().
const EventEmitter = require('events');
function Door() { EventEmitter.call(this); }
Object.setPrototypeOf(Door.prototype, EventEmitter.prototype);
const door = new Door();
const knock = () => console.log('knock');
door.on('removeListener', (name, listener) => console.log('removed', name, listener === knock));
door.on('newListener', (name, listener) => console.log('added', name, listener === knock));
door.once('knock', knock).on('knock', knock);
console.log(door.listeners('knock')[0] === knock, door.rawListeners('knock')[0].listener === knock);
console.log(door.listenerCount('knock', knock), door.eventNames(), door._eventsCount);
door.emit('knock');
door.removeAllListeners();
console.log(door.eventNames(), door.emit('knock'), door.getMaxListeners(), door.on === door.addListener);
EventEmitter.once(door, 'open').then((values) => console.log(values, door.eventNames()));
door.emit('open', 1, 2);
process.on('warning', (warning) => console.log(warning.name));
door.setMaxListeners(1).on('a', knock).on('a', knock).on('a', knock);
