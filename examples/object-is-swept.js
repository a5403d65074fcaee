// An object lives while anything refers to it. Watch this one go with `pancake view`.
let plate = { pancakes: 3 };
let tray = { plate };

plate = null;
console.log('still on the tray:', tray.plate.pancakes);

tray = null;
console.log('now nothing refers to either');
