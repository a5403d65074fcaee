// Modules know their parents and children, and packages can replace each step of loading.
const Module = require('node:module'), fs = require('fs'), path = require('path');
const first = require('./fixtures/loader/first.cjs');
console.log(JSON.stringify(first.seen), first.parent === module, module.loaded, module instanceof Module);
console.log(module.children.map((child) => path.basename(child.id) + ':' + child.loaded).join(), Object.keys(module).join());
console.log(module.paths[0] === path.join(__dirname, 'node_modules'), require('./fixtures/loader/plain.cts').count);
console.log(Module.isBuiltin('node:fs'), Module.isBuiltin('test'), Module.builtinModules.includes('os'));
console.log(path.relative('.', require.resolve('paint', { paths: ['fixtures/shop/src'] })));
try { require('absent'); } catch (error) { console.log(error.message.split('\n')[0], error.requireStack.length); }

const folder = fs.mkdtempSync(path.join(require('os').tmpdir(), 'case-'));
const local = Module.createRequire(folder + '/');
try { local('late'); } catch (error) { console.log(error.code); }
fs.mkdirSync(folder + '/node_modules/late', { recursive: true });
fs.writeFileSync(folder + '/node_modules/late/index.js', 'module.exports = "made later"');
fs.writeFileSync(folder + '/note.txt', 'a note');
require.extensions['.txt'] = (module, name) => module._compile(`exports.text = '${fs.readFileSync(name)}'`, name);
const resolve = Module._resolveFilename;
Module._resolveFilename = (request, ...rest) => resolve(request === 'alias' ? './note' : request, ...rest);
console.log(local('late'), local('alias').text);
fs.rmSync(folder, { recursive: true });
