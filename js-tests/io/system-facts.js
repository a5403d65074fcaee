const util = require('node:util');

(function named() {
  const [{ functionName, scriptName, lineNumber }] = util.getCallSites();
  console.log(functionName, scriptName === __filename, lineNumber, util.getCallSites(1).length);
})();
console.log(util.getSystemErrorName(-2), util.getSystemErrorMessage(-2), util.getSystemErrorName(-9999));
const { address, netmask, internal, cidr } = Object.values(require('node:os').networkInterfaces()).flat().find((it) => it.address === '127.0.0.1');
console.log(address, netmask, internal, cidr, navigator.hardwareConcurrency > 0, navigator.userAgent);
const aborter = new AbortController();
util.aborted(aborter.signal, aborter).then(() => console.log('aborted'));
aborter.abort();
// Only the functions that gather output look at `maxBuffer`.
require('node:child_process').spawn('true', { maxBuffer: [] }).on('close', (code) => console.log(code));
