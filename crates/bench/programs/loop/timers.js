let fired = 0;
for (let i = 0; i < 1e6; i++) {
  const timer = setTimeout(() => { if (++fired === 5e5) console.log(fired); }, 1 + (i % 5));
  if (i & 1) clearTimeout(timer);
}
