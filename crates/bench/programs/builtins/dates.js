let total = 0;
for (let i = 0; i < 1.5e5; i++) {
  const date = new Date(1.6e12 + i * 7.3e6);
  const text = date.toISOString();
  total += date.getFullYear() + date.getMonth() + date.getUTCDay() + (Date.parse(text) % 1000);
  date.setDate(date.getDate() + 30);
  total += new Date(2020, i % 12, 1 + (i % 28)).getDay() + date.getUTCHours();
}
console.log(total);
