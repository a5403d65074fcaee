// Makes pages and traces with Pancake, and opens them in Chromium.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { after } from 'node:test';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';

const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'pancake-viewer-'));
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  args: ['--disable-gpu', '--disable-quic'],
});
after(async () => {
  await browser.close();
  fs.rmSync(folder, { recursive: true });
});

export const example = (name) =>
  fs.readFileSync(new URL(`../../examples/${name}.js`, import.meta.url), 'utf8');

let outputs = 0;

function pancake(command, source, extension) {
  const output = path.join(folder, `${++outputs}.${extension}`);
  fs.writeFileSync(path.join(folder, 'program.js'), source);
  const args = [...command, '--virtual-time', '-o', output, 'program.js'];
  const { error, stderr } = spawnSync(process.env.PANCAKE, args, {
    cwd: folder,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  assert.ok(fs.existsSync(output), String(error ?? stderr));
  return output;
}

export const traceOf = (source) =>
  fs.readFileSync(pancake(['trace', '--json', '--heap'], source, 'jsonl'), 'utf8');

/** Opens a program's page. The test fails if the page logs, throws, or asks for anything but itself. */
export async function view(test, source, { flags = [], hash = '', ...options } = {}) {
  const url = pathToFileURL(pancake(['view', '--no-open', ...flags], source, 'html')).href;
  const page = await browser.newPage({
    viewport: { width: 1366, height: 768 },
    reducedMotion: 'reduce',
    ...options,
  });
  const surprises = [];
  page.setDefaultTimeout(120_000);
  page.on('console', (message) => surprises.push(message.text()));
  page.on('pageerror', (error) => surprises.push(error.stack));
  page.on('request', (request) => request.url().startsWith(url) || surprises.push(request.url()));
  test.after(async () => {
    await page.close();
    assert.deepEqual(surprises, []);
  });
  await page.goto(url + hash);
  await page.waitForSelector('#step-number:not(:empty)');
  return page;
}

export const texts = (page, selector) => page.locator(selector).allTextContents();
export const stepOf = async (page) => Number(await page.inputValue('#scrubber'));

/** Steps forwards until the sentence holds some words. */
export async function advanceTo(page, words) {
  const sentence = await page.evaluate((wanted) => {
    const [told, forwards] = ['sentence', 'forwards'].map((id) => document.getElementById(id));
    while (!told.textContent.includes(wanted) && forwards.ariaDisabled !== 'true') forwards.click();
    return told.textContent;
  }, words);
  assert.ok(sentence.includes(words), `no step says: ${words}`);
}

export const openText = (page, text) =>
  page.setInputFiles('#file', { name: 'saved.jsonl', mimeType: 'text/plain', buffer: Buffer.from(text) });
