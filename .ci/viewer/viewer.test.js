import assert from 'node:assert/strict';
import { test } from 'node:test';
import { advanceTo, example, openText, stepOf, texts, traceOf, view } from './pages.js';

const BREAKFAST = example('breakfast-order');

for (const detail of ['statements', 'calls', 'tasks']) {
  test(`with ${detail}, a step looks the same from either side, and no panel moves`, async (t) => {
    const page = await view(t, BREAKFAST, { flags: ['--detail', detail] });
    const { forwards, backwards, layouts, overflows } = await page.evaluate(() => {
      const layouts = new Set();
      const walk = (button) =>
        Array.from({ length: Number(document.getElementById('scrubber').max) }, () => {
          const panels = [...document.querySelectorAll('section, #story, footer')];
          layouts.add(JSON.stringify(panels.map((panel) => panel.getBoundingClientRect())));
          const state = ['story', 'panels'].map((id) => document.getElementById(id).outerHTML).join('');
          document.getElementById(button).click();
          return state;
        });
      const [forwards, backwards] = [walk('forwards'), walk('back').reverse()];
      const { scrollWidth, scrollHeight } = document.documentElement;
      return {
        forwards,
        backwards,
        layouts: layouts.size,
        overflows: scrollWidth > innerWidth || scrollHeight > innerHeight,
      };
    });
    assert.ok(forwards.length > 10);
    assert.equal(new Set(forwards).size, forwards.length);
    assert.deepEqual(backwards, forwards);
    assert.deepEqual({ layouts, overflows }, { layouts: 1, overflows: false });
  });
}

test('the panels show the stack, the heap and the work', async (t) => {
  const page = await view(t, BREAKFAST);
  await advanceTo(page, 'puts greet');
  assert.deepEqual(await texts(page, '#source .current code'), ['process.nextTick(greet);']);
  assert.deepEqual(await texts(page, '#stack .title b'), ['process.nextTick', '(top level)']);
  const [order, ticket] = await texts(page, '#stack [data-points-at]');
  assert.equal(order, ticket);
  // From `order`, `ticket` and the suspended `meal`.
  assert.equal(await page.locator(`#arrows [data-to="${order.slice(1)}"]`).count(), 3);
  assert.deepEqual(await texts(page, '.promise .state'), ['pending']);
  assert.deepEqual(await texts(page, '.suspended .awaits'), ['awaits null']);
  assert.deepEqual(await texts(page, '#waiting .label, #queues .label'), [
    'serve',
    'greet',
    'rest of cook',
    'pour',
  ]);
  assert.match(await page.textContent('#waiting .foot b'), /^\d+ ms left$/);
  await advanceTo(page, 'prints coffee');
  assert.deepEqual(await texts(page, '.phase.current, .hub'), ['check', 'callback']);
  assert.deepEqual(await texts(page, '.print'), ['ordered', 'hello', 'coffee']);
  await advanceTo(page, 'sleeps');
  assert.deepEqual(await texts(page, '.phase.current, .hub'), ['poll', 'asleep']);
});

test('a swept object is seen going, and one out of sight is dimmed', async (t) => {
  const page = await view(
    t,
    `let a = { n: 1 };\nlet b = [];\nglobalThis.kept = b;\nb = null;\na = null;\nconsole.log();`,
  );
  await advanceTo(page, 'frees');
  assert.deepEqual(await texts(page, '.swept b'), ['Object']);
  assert.deepEqual(await texts(page, '.unreached b'), ['Array']);
  await page.keyboard.press('ArrowRight');
  assert.deepEqual(await texts(page, '.object b'), ['Array']);
});

test('a callback travels from waiting to its queue to the stack, unless motion is reduced', async (t) => {
  const page = await view(t, BREAKFAST, { reducedMotion: 'no-preference' });
  const flown = (button) =>
    page.evaluate((id) => {
      document.getElementById(id).click();
      return [...document.querySelectorAll('#flights .label')].map((label) => label.textContent);
    }, button);
  await advanceTo(page, 'sleeps');
  for (const button of ['forwards', 'forwards', 'back', 'back'])
    assert.deepEqual(await flown(button), ['serve']);
  await page.emulateMedia({ reducedMotion: 'reduce' });
  assert.deepEqual(await flown('forwards'), []);
});

test('links, keys, the timeline and playing all choose the step', async (t) => {
  const page = await view(t, BREAKFAST, { hash: '#step=7', colorScheme: 'light' });
  const last = Number(await page.getAttribute('#scrubber', 'max'));
  const press = (key) => page.keyboard.press(key).then(() => stepOf(page));
  assert.equal(await press('ArrowRight'), 8);
  await page.waitForURL(/#step=8$/);
  assert.equal(await press('ArrowLeft'), 7);
  await press(']');
  assert.match(await page.textContent('#sentence'), /takes greet/);
  assert.deepEqual([await press('['), await press('ArrowLeft'), await press('End')], [1, 1, last]);
  await page.waitForURL(new RegExp(`#step=${last}$`));
  await page.evaluate(() => (location.hash = '#step=3'));
  await page.waitForSelector('#step-number:text-is("3")');
  await page.click('#scrubber');
  assert.ok(Math.abs((await stepOf(page)) - last / 2) <= 1);

  await page.selectOption('#speed', '64');
  await press(' ');
  await page.waitForSelector(`#step-number:text-is("${last}")`);
  assert.equal(await page.getAttribute('#play', 'aria-label'), 'Play');

  await press('t');
  assert.equal(await page.getAttribute('html', 'data-theme'), 'dark');
  await press('?');
  assert.equal(await press('Home'), last);
  assert.ok(await page.isVisible('#help'));
  await press('Escape');
  assert.equal(await press('Home'), 1);
});

test('a console line leads back through its causes to the top level', async (t) => {
  const page = await view(
    t,
    `const sleep = () => new Promise((resolve) => setTimeout(function ring() { resolve(); }, 5));
     async function main() { await sleep(); console.log('awake'); }
     setImmediate(function unrelated() {});
     main();`,
  );
  await page.keyboard.press('End');
  await page.click('.print');
  const causes = (await texts(page, '.cause span')).join('\n');
  const chain = [
    'prints awake',
    'takes the rest of main',
    'is fulfilled',
    'takes ring',
    'comes due',
    'waits for promise',
    'hands ring',
    'main is pushed',
    'top level',
  ];
  assert.match(causes, new RegExp(chain.join('.*'), 's'));
  assert.doesNotMatch(causes, /unrelated/);
  await page.click('.cause:has-text("comes due")');
  assert.deepEqual(await texts(page, '#callback .label'), ['ring']);
  await page.keyboard.press('Escape');
  assert.ok(await page.isVisible('#console'));
});

test('saved traces open, as people save them, and bad ones are explained', async (t) => {
  const page = await view(t, 'console.log(1)');
  const trace = traceOf(BREAKFAST);
  await openText(page, `\ufeff${trace.replaceAll('\n', '\r\n').slice(0, -20)}`);
  await page.waitForSelector('#notice:has-text("cut short")');

  const dataTransfer = await page.evaluateHandle((text) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], 'dropped.jsonl'));
    return transfer;
  }, trace);
  await page.dispatchEvent('body', 'drop', { dataTransfer });
  await page.waitForSelector('#notice:empty', { state: 'attached' });

  const withLine3 = (line) => trace.split('\n').with(2, line).join('\n');
  for (const [text, message] of [
    ['', /is no trace/],
    [BREAKFAST, /is no trace/],
    [trace.replace('"version":1', '"version":2'), /version 2/],
    [trace.split('\n')[0], /before its first step/],
    [withLine3('{"event":'), /line 3 .*not JSON/],
    [withLine3('null'), /line 3 .*event/],
    [withLine3('{"event":"constructor"}'), /line 3 .*event/],
    [withLine3('{"event":"variables","frame":1,"variables":[null]}'), /line 3 .*variables/],
  ]) {
    await openText(page, text);
    assert.match(await page.textContent('#problem[open]'), message);
    await page.click('#problem button');
  }
  await page.keyboard.press('End');
  assert.equal((await texts(page, '.print')).length, 4);
});

test('markup in a program stays text', async (t) => {
  const markup = '</script><!--<script><img src=x onerror=console.log(1)>{{trace}}';
  const source = `const text = '${markup}';\nconst object = { [text]: text };\nsetTimeout(() => console.log('${markup}'));`;
  const page = await view(t, source);
  await advanceTo(page, 'Line 3');
  assert.equal((await texts(page, '#source code')).join('\n'), source);
  assert.match(await page.textContent('.object .name'), /^<\/script>/);
  await page.keyboard.press('End');
  assert.deepEqual(await texts(page, '.print'), [markup]);
  await page.click('.print');
  assert.deepEqual([await page.locator('img').count(), await page.locator('script').count()], [0, 2]);
});

test('a crash has a notice', async (t) => {
  const page = await view(t, 'null.x');
  assert.match(await page.textContent('#notice'), /exit code 1/);
});

test('100,000 steps, with a deep stack, long lists and a huge line, make a small page', async (t) => {
  const page = await view(
    t,
    `for (let i = 0; i < 500; i++) { setTimeout(() => {}, 9); queueMicrotask(() => {}); console.log(i); }
     function dive(n) { if (n) dive(n - 1); else for (let i = 0; i < 1e5; i++) n++; } /*${'x'.repeat(1e6)}*/ dive(100);
     ${'//\n'.repeat(50_000)}`,
    { flags: ['--max-steps', '100000'], hash: '#step=99999' },
  );
  assert.equal(await stepOf(page), 99_999);
  assert.match(await page.textContent('#notice'), /limit of 100,000 steps/);
  assert.deepEqual(await texts(page, '#stack-count, #waiting-count, #microtask-count'), [
    '102',
    '500',
    '500',
  ]);
  assert.deepEqual(await texts(page, '#console .more, #stack .more'), ['400 earlier', '72 more']);
  assert.ok((await page.innerHTML('#panels')).length < 200_000);
});
