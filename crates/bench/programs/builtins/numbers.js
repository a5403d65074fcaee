let total = 0;
for (let i = 1; i < 4e5; i++) {
  const number = i / 7;
  total += String(number).length + number.toFixed(2).length + i.toString(16).length;
  total += parseInt(`${i}px`) + Math.round(parseFloat('1.25') * Number('2')) + Math.floor(Math.sqrt(i));
}
console.log(total);
