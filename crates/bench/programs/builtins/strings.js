const line = "the quick brown fox, the lazy dog, and 42 other animals";
let total = 0;
for (let i = 0; i < 300000; i++) {
  const words = line.split(" ");
  total += words.join("-").toUpperCase().indexOf("DOG") + line.replace("fox", words[i % 9]).slice(4).trim().length;
  total += line.charCodeAt(i % 50) + (line.startsWith("the") ? 1 : 0);
}
console.log(total);
