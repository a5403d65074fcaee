// Messages wait for a listener, `once` takes one, and a port that is not listening lets the loop end.
const { port1, port2 } = new MessageChannel();
for (const n of [1, 2, 3]) port1.postMessage(n);
setTimeout(() => {
  console.log("listening", port2.hasRef());
  port2.once("message", (data) => console.log("once", data));
  port2.addEventListener("message", function last({ data, type }) {
    console.log(type, data, port2.hasRef());
    if (data === 3) port2.removeEventListener("message", last);
  });
}, 1);
try { port1.postMessage(() => {}); } catch (error) { console.log(error.name); }
process.on("exit", () => console.log("the loop ended"));
