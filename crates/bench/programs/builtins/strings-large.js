let text = '';
for (let i = 0; i < 1e5; i++) text += `Line ${i}: the quick brown fox, naïve ${i % 97}\n`;
let total = 0;
for (let round = 0; round < 6; round++) {
  const lines = text.split('\n');
  total += lines.map((line) => line.trim().toUpperCase()).join(';').length;
  total += text.replaceAll('fox', 'wolf').length + text.toLowerCase().lastIndexOf('line 5:');
  for (let at = text.indexOf('brown'); at >= 0; at = text.indexOf('brown', at + 1)) total++;
  for (let i = 0; i < text.length; i += 3) total += text.charCodeAt(i) & 1;
}
console.log(total);
