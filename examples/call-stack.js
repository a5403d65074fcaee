// Each call pushes a frame, and each return pops one. An error records the frames that it sees.
function printStack() {
  const names = new Error().stack.split('\n').slice(2).map((frame) => frame.trim().split(' ')[1]);
  console.log(names.slice(0, names.indexOf('main') + 1).reverse().join(' > '));
}

function a() {
  printStack();
}

function b() {
  printStack();
  a();
  printStack();
}

function main() {
  printStack();
  b();
  printStack();
}

main();
