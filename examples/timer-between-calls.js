// setTimeout hands its callback to the loop and returns at once.
function first() {
  console.log('first');
}

function second() {
  console.log('second, 100 ms later');
}

function third() {
  console.log('third');
}

first();
setTimeout(second, 100);
third();
