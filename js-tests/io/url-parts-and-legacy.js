// URL's setters, URLSearchParams, file URLs, the legacy parser and querystring.
const show = (...probes) => probes.forEach((probe) => {
  try { console.log(JSON.stringify(probe())); } catch (e) { console.log(e.name, e.code, e.message); }
});
const url = require('node:url');
const querystring = require('node:querystring');
const edited = (name, value) => Object.assign(new URL('https://u:p@a.example:8/b?c=1#d'), { [name]: value }).href;
show(
  () => Object.entries({ protocol: 'ws', username: 'a b', password: '', host: 'x:9', hostname: 'bad host', port: '443', pathname: '?é', search: '', hash: 'a b' }).map(([name, value]) => edited(name, value)),
  () => ['data:text/plain,a b', 'blob:https://a.example/1', 'http://0x7f.1', 'http://[0:0::1]:80', 'file:///a/../b', 'x://h/a/../b'].map((text) => [new URL(text), new URL(text).origin]),
  () => { const it = new URL('http://a/?x=1'), { searchParams } = it; it.search = 'y=2&y=3'; searchParams.delete('y', '2'); const one = it.href; searchParams.delete('y'); return [one, it.href]; },
  () => { const it = new URLSearchParams({ b: 1, a: 'é ~*' }); it.append('b', 2); it.set('c', 3); it.sort(); return [`${it}`, it.size, [...it.keys()], it.has('b', '2'), it.get('z')]; },
  () => { const it = new URLSearchParams(new Map([['a', 1], ['b', 2]])), seen = []; it.forEach((value, name) => { seen.push(name + value); it.delete('b'); }); return seen; },
  () => new URLSearchParams([[1]]), () => new URLSearchParams().append('a'), () => new URL(), () => edited('href', 'x'),
  () => [url.pathToFileURL('/a b/x/../%#?\\\n~é/').href, url.fileURLToPath('file:///a%20b/%C3%A9'), url.pathToFileURL('x').href.endsWith('/io/x')],
  () => url.fileURLToPath('http://a'), () => url.fileURLToPath('file:///a%2Fb'),
  () => url.format(new URL('https://u:p@bücher.example/?a#b'), { auth: false, fragment: false, unicode: true }),
  () => url.urlToHttpOptions(new URL('http://u:p%20@[::1]:8/a?b#c')),
  ...['HTTP://u:p%20@Ab.example:80/a b?q=1#h', '/a\\b?c', '//a/b', 'a/b#c?d', 'mailto:me@a.example', 'file:///a', 'http://[::1]:8', 'x:y', 'http://é.example?', ''].map((text) => () => url.parse(text)),
  () => url.parse('//h/p?a=1&a=2', true, true),
  () => [{ protocol: 'https', hostname: '::1', port: 8, pathname: 'a?', query: { b: [1, 2] }, hash: 'c' }, { pathname: '/a', search: 'b' }, { protocol: 'x', host: 'h', auth: 'a b:c' }].map((it) => url.format(it)),
  () => ['g', '../../../g', '?y', '#s', '', '//g', '/g/.', 'ftp://x', '..'].flatMap((to) => ['http://a/b/c?q#f', 'a/b'].map((from) => url.resolve(from, to))),
  () => [querystring.parse('a=1+2&a=%zz&a&&b=%C3%A9=&__proto__=x'), querystring.parse('a:1;b:2;c:3', ';', ':', { maxKeys: 2 }), querystring.parse('a=b', null, null, { decodeURIComponent: (text) => text + '!' })],
  () => [querystring.stringify({ 'a b': [1, 'é'], c: [], d: null, e: NaN, f: true }), querystring.escape("a b!'"), querystring.unescape('a+%20%')],
);
