let turns = 0;
(function turn() { if (++turns < 5e5) setImmediate(turn); else console.log(turns); })();
