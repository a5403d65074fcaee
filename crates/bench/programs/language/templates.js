let length = 0;
for (let i = 0; i < 2e6; i++) length += `<li id="${i}" class="${i & 1 ? "odd" : "even"}">${i * 2}</li>`.length;
console.log(length);
