// A variable holds a reference to an object on the heap, so assigning it copies no object.
const breakfast = { pancakes: 2 };
const brunch = breakfast;
const copy = { ...breakfast };

brunch.pancakes += 1;

console.log('breakfast:', breakfast);
console.log('copy:', copy);
console.log('one object:', breakfast === brunch);
