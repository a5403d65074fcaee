// How URLs, buffers, targets and the like print, alone and past the depth limit.
const url = new URL('https://a.example/b?c=1');
const long = new URLSearchParams({ first: 'x'.repeat(40), second: 'y'.repeat(40) });
console.log(url, long, url.searchParams.entries(), new Headers({ B: 1, a: 2 }));
console.log(Object.assign(Buffer.of(1), { a: [1] }), new EventTarget(), new TextDecoder(), new TextEncoder());
console.log({ a: { b: { url, long, event: new Event('a'), controller: new AbortController(), bytes: Buffer.of(1) } } });
console.log({ a: { controller: new AbortController() } }, new (class Link extends URLSearchParams {})('a=1'));
