/* The Chinese for the service's own sentences. */
import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import { test } from 'node:test';
import { GAP, SENTENCES, inChinese } from '../../web/i18n/sentences.js';

test('each sentence is one of the C source', () => {
  const source = ['src', 'drivers']
    .flatMap((top) => readdirSync(top, { recursive: true }).map((name) => `${top}/${name}`))
    .filter((path) => path.endsWith('.c'))
    .map((path) => readFileSync(path, 'utf8'))
    .join()
    .replace(/"\s*PRId64\s*"/g, 'd')
    .replace(/"\s+"/g, '');
  // What ends a sentence is sometimes added in a later step.
  const stale = Object.keys(SENTENCES).filter((each) => !source.includes(each.replace(/%s$/, '')));
  assert.deepEqual(stale, []);
});

test('each sentence finds its own translation', () => {
  for (const [format, chinese] of Object.entries(SENTENCES)) {
    let gaps = 0;
    const said = format.replace(GAP, () => String(++gaps));
    assert.equal(inChinese(said), chinese.replace(/\{(\d)\}/g, '$1'), format);
  }
});

test('a server’s words stay as they are, inside ours', () => {
  assert.equal(
    inChinese("claiming a row would fail: Data too long: '$&{1}'; to fix it, widen that column"),
    "领取短信时会失败：Data too long: '$&{1}'。解决办法：加宽该列",
  );
  assert.equal(inChinese('a: b; c'), undefined);
});
