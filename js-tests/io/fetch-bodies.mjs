// gc-stress: 100
// Blob, File, FormData, Request and Response, with no server.
const log = console.log;
const attempt = async (work) => {
  try {
    log(await work());
  } catch (error) {
    log(error.name, error.message, error.cause?.code);
  }
};
const source = Uint8Array.of(65, 66);
const blob = new Blob([source, 'é', new Blob(['xyz']), 1], { type: 'Text/Plain' });
source.fill(0);
const file = new File([blob], 'a"\r\n.txt', { type: 'a/b', lastModified: 5 });
log(blob, file, await blob.slice(1, -2).text(), await blob.slice(5, 2).bytes(), await new Response(blob.stream()).text());
log(await structuredClone({ blob }).blob.text(), (await import('node:buffer')).File === File);

const form = new FormData();
form.append('a', 1);
form.append('b"; filename="x', 'line\nbreak');
form.append('a', 2);
form.append('file', file);
log(form, [...form.keys()]);
form.set('a', blob, 'ü.bin');
const sent = new Response(form);
const boundary = sent.headers.get('content-type').split('boundary=')[1];
log(JSON.stringify((await sent.clone().text()).replaceAll(boundary, 'B').trimEnd()));
for (const [name, it] of await sent.formData()) log([name, it.name, it.type, await (it.text?.() ?? it)]);
log([...(await new Response(new URLSearchParams({ q: 'a b' })).formData())]);

const request = new Request('http://127.0.0.1/a#b', { method: 'post', body: 'text', headers: { 'X-A': '1' }, redirect: 'manual' });
log(request);
const [copy, heir] = [request.clone(), new Request(request, { method: 'PUT' })];
log(request.bodyUsed, await copy.text(), heir.method, heir.redirect, await heir.blob(), heir.bodyUsed, heir.body.locked);
log(Response.json({ a: 1 }, { status: 201 }), Response.error(), Response.redirect('http://127.0.0.1/', 307).headers);
const streamed = new Response((async function* () { yield Buffer.from('\ufeff[1,'); yield Buffer.from('2]'); })());
log(await streamed.clone().bytes(), await streamed.json(), await new Response().text(), new Response('').body);
const data = await fetch('data:Text/HTML;charset=x;base64,aGk=#end');
log(data.status, data.url, data.headers.get('content-type'), await data.text());
for (const work of [
  () => new Request('/relative'),
  () => new Request('http://u:p@127.0.0.1/'),
  () => new Request(request),
  () => new Request(request.url, { body: 'x' }),
  () => new Request(request.url, { method: 'a b' }),
  () => new Request(request.url, { method: 'trace' }),
  () => new Request(request.url, { method: 'POST', body: new ReadableStream() }),
  () => new Response('', { status: 204 }),
  () => new Response('', { status: 99 }),
  () => new Response('', { statusText: 'a\n' }),
  () => new Response(ReadableStream.from(['text'])).text(),
  () => new Response('--B\r\nbroken', { headers: { 'content-type': 'multipart/form-data; boundary=B' } }).formData(),
  () => new Response('x').formData(),
  () => Response.json(undefined),
  () => streamed.clone(),
  () => streamed.text(),
  () => data.headers.set('a', 'b'),
  () => fetch('odd:x'),
]) await attempt(work);
