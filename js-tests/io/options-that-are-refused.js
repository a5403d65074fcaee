// Node has these options. Pancake lacks them, and must not ignore them.
const url = require('url');
const vm = require('vm');

for (const call of [
  () => vm.createContext({}, { codeGeneration: { strings: false } }),
  () => vm.runInNewContext('1', {}, { contextCodeGeneration: { strings: false } }),
  () => new vm.Script('1').runInNewContext({}, { microtaskMode: 'afterEvaluate' }),
  () => url.pathToFileURL('C:\\a', { windows: true }),
  () => url.fileURLToPath('file:///C:/a', { windows: true }),
]) {
  try {
    console.log(call());
  } catch (error) {
    console.log(error.message);
  }
}
