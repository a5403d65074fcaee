let ticks = 0;
(function tick() { if (++ticks < 5e6) process.nextTick(tick); else console.log(ticks); })();
