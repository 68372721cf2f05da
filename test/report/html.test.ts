import { execFileSync } from 'node:child_process';
import { type Browser, chromium, type Page } from 'playwright-core';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { renderHtml } from '../../src/report/html.js';
import type { Report } from '../../src/report/schema.js';
import { NEEDS_REPLAY } from '../../src/report/script/needs-replay.js';
import { lacks } from '../support/needs.js';
import { ACTIVE_TEXT, campaign, filledWith, gate, hostile, RAW, report, SPELLED_OUT, withScript } from './reports.js';

const inChromium = test.skipIf(lacks('chromium'));

let browser: Browser | undefined;
afterAll(() => browser?.close());

async function open(shown: Report, width = 1100, colorScheme: 'light' | 'dark' = 'light'): Promise<Page> {
  browser ??= await chromium.launch({
    executablePath: execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim(),
    args: ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--no-first-run'],
  });
  const page = await browser.newPage({ viewport: { width, height: 800 }, colorScheme, offline: true });
  const requests: string[] = [];
  page.on('request', (request) => requests.push(request.url()));
  onTestFinished(async () => {
    await page.close();
    expect(requests).toEqual([]);
  });
  await page.setContent(renderHtml(shown));
  return page;
}

const boxes = async (page: Page, selector: string) =>
  Promise.all((await page.locator(selector).all()).map((element) => element.boundingBox()));

inChromium('puts the verdict first, then a bar for each cause', async () => {
  const page = await open(campaign);
  expect(await page.innerText('body')).toMatch(/^✗ 3 new causes/);
  const [[whole], bars] = [await boxes(page, '.chart .bar'), await boxes(page, '.chart .bar span')];
  expect(bars).toHaveLength(4);
  expect((bars[0]?.width ?? 0) / (whole?.width ?? 0)).toBeCloseTo(0.412);
  expect(await page.locator('.tallies li').count()).toBe(130 + 3);
});

inChromium('draws tree and twin side by side, and marks the difference without colour', async () => {
  const page = await open(campaign);
  const [tree, twin] = await boxes(page, '#finding-2 .tree');
  expect(twin?.y).toBe(tree?.y);
  expect(await page.locator('#finding-2 mark').allTextContents()).toEqual(['\\xff', '\\xfe']);
  expect(await page.locator('#finding-2 .differs .sign').allTextContents()).toEqual(['- ', '+ ']);
});

inChromium('holds the script as it is, and shows all of each step', async () => {
  const script = `#!/usr/bin/env bash\n  echo '</pre><b>' "$1" && printf 'a\\n' >&2`;
  const shown = withScript(script);
  const page = await open(shown);
  expect(await page.textContent('details pre')).toBe(script);
  expect(await page.textContent('.steps pre')).toBe(`${shown.findings[0].steps.join('\n')}\n`);
  expect(await page.$eval('.steps pre', (pre) => pre.scrollWidth - pre.clientWidth)).toBe(0);
  const [first, second, expected, result] = await boxes(page, '.tree');
  expect([second?.y, result?.y]).toEqual([first?.y, expected?.y]);
  expect(await page.locator('.chart .bar').count()).toBe(0);
});

inChromium('holds the saved case where only difftest can inject the fault', async () => {
  const page = await open(withScript(NEEDS_REPLAY));
  expect(JSON.parse(await page.textContent('details pre'))).toEqual({ title: 'The saved title' });
});

inChromium.each([campaign, gate, hostile])('fits a 360 px screen: report %#', async (shown) => {
  expect(await (await open(shown, 360)).evaluate('document.documentElement.scrollWidth')).toBe(360);
});

function luminance(colour: string): number {
  const channels = (colour.match(/\d+/g) ?? []).map((value) => ((Number(value) / 255 + 0.055) / 1.055) ** 2.4);
  return [0.2126, 0.7152, 0.0722].reduce((sum, weight, at) => sum + weight * (channels[at] ?? 0), 0);
}

const COLOURS = `[...document.querySelectorAll('body *')].map((element) => {
  let under = element;
  while (getComputedStyle(under).backgroundColor === 'rgba(0, 0, 0, 0)') under = under.parentElement;
  return element.textContent ? [getComputedStyle(element).color, getComputedStyle(under).backgroundColor] : [];
}).filter((pair) => pair.length > 0)`;

inChromium.each(['light', 'dark'] as const)('all text has a contrast of 4.5 in %s', async (scheme) => {
  const pairs = await (await open(campaign, 1100, scheme)).evaluate<[string, string][]>(COLOURS);
  expect(pairs.length).toBeGreaterThan(100);
  for (const [text, background] of pairs) {
    const ratio = (luminance(text) + 0.05) / (luminance(background) + 0.05);
    expect(scheme === 'dark' ? ratio : 1 / ratio, `${text} on ${background}`).toBeGreaterThan(4.5);
  }
});

inChromium('an interrupted run has no verdict, and a gate no trees', async () => {
  expect(await (await open(report({ status: 'interrupted' }))).innerText('h1')).toBe('! no verdict: interrupted');
  expect(await (await open(gate)).innerText('body')).not.toMatch(/tree/i);
});

inChromium('hostile text stays text', async () => {
  const elements = `[...document.querySelectorAll('*:not(.entry *)')].map((element) => [element.tagName, ...element.getAttributeNames()])`;
  const page = await open(hostile);
  expect(await page.evaluate(elements)).toEqual(await (await open(filledWith('plain'))).evaluate(elements));
  expect(await page.locator('.entry :not(mark, .byte)').count()).toBe(0);
  expect(await page.textContent('#finding-1 h3')).toContain(`${ACTIVE_TEXT} ${SPELLED_OUT}`);
  expect(renderHtml(hostile)).not.toMatch(RAW);
});
