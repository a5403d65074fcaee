// flags: --script
// A function that has already read a global sees it move, become an accessor, vanish or be hidden.
const read = () => { try { return setting; } catch (error) { return error.name; } };
const write = function (value) { "use strict"; try { setting = value; return setting; } catch (error) { return error.name; } };
console.log(read(), write(0));
globalThis.setting = 1;
console.log(read(), write(2));
for (let i = 0; i < 1000; i++) globalThis["filler" + i] = i;
console.log(read(), write(3));
for (let i = 0; i < 1000; i++) delete globalThis["filler" + i];
console.log(read(), write(4));
Object.defineProperty(globalThis, "setting", { writable: false });
console.log(read(), write(5));
Object.defineProperty(globalThis, "setting", { get: () => "from a getter" });
console.log(read(), write(6));
delete globalThis.setting;
console.log(read(), write(7));
Object.prototype.setting = "inherited";
console.log(read());
