// An await takes its function off the stack. A microtask puts it back, with its variables.
async function breakfast() {
  const order = 'pancakes';
  await null;
  console.log(order, 'are served');
}

breakfast();
console.log('the script goes on');
