// Named imports of CommonJS come from a few spellings, and not from comments, strings or patterns.
import * as spellings from './fixtures/loader/spellings.cjs';
import { createRequire } from 'node:module';
for (const name of Object.keys(spellings)) console.log(name, typeof spellings[name]);
console.log(createRequire(import.meta.url)('./fixtures/loader/spellings.cjs') === spellings.default);
console.log((await import('data:text/javascript,export default 6 * 7')).default, import.meta.resolve('fs'));
for (const name of ['node:absent', './fixtures/stamp', './fixtures/absent.js', 'absent', '#absent', 'other:x']) {
  await import(name).catch((error) => console.log(name, error.code));
}
const { fail } = await import('./fixtures/loader/fails.mts');
try { fail({ x: 1 }); } catch (error) { console.log(error.stack.match(/fails\.mts:\d+:\d+/)[0]); }
