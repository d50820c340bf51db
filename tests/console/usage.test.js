/* The Usage page, and what a sender is told at a limit. */
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { PHONE, Rig, go, press, rowsOf, see, testsOn, until } from './rig.js';

const rig = new Rig('[database shop]\nurl = sqlite:shop.db\nlimit_per_day = 2\n');
const check = await testsOn(rig, ['admin', 'sender']);
const cells = (page) => page.locator('.usage-table tbody tr').allInnerTexts();
const tab = (page, name) => page.locator('.tabs').getByRole('link', { name, exact: true }).click();
const CAMPAIGN = '<b>春节</b> & more';

rig.insert('+15555551', 3, { campaign: `'${CAMPAIGN}'` });
rig.insert('+15555552', 1, { created_by: "'token:till'" });
rig.sql(
  `INSERT INTO sms_usage SELECT 'old', 1, 1, 'sms_outbox', 'gone', date('now', '-40 days'), NULL,
     NULL, 'depot', '8900', 700, 0, 600, 0, 7, 0, 0`,
);
await until(() => rig.sql('SELECT sum(delivered) AS n FROM sms_usage')[0].n === 604);

check('the figures are split, narrowed and exported', async () => {
  const page = await rig.open('usage');
  await until(async () => (await page.locator('.figure').allInnerTexts()).join() === '4,4,0,0');
  assert.equal(await page.locator('.plot .parts .bar').count(), 1);
  await tab(page, 'Account');
  await see(page, 'Token till');
  await tab(page, 'Campaign');
  await page.getByRole('link', { name: CAMPAIGN }).click();
  await until(async () => (await page.locator('.figure').first().innerText()) === '3');

  const saving = page.waitForEvent('download');
  await page.getByRole('link', { name: 'Export CSV' }).click();
  const lines = readFileSync(await (await saving).path(), 'utf8')
    .trim()
    .split('\r\n');
  assert.match(lines[0], /^day,database,account,campaign,modem,sim,parts,/);
  assert.ok(lines.length > 1 && lines.slice(1).every((line) => line.includes(CAMPAIGN)));

  await page.locator('.usage-filter').click();
  await press(page, '12 months');
  await see(page, 'per month');
  await until(async () => (await page.locator('.figure').allInnerTexts()).join() === '704,604,0,7');
  assert.equal((await cells(page)).length, 2);
  await page.getByLabel('Last day').fill('2001-01-31');
  await page.getByLabel('First day').fill('2001-01-01');
  await press(page, 'Show');
  await see(page, 'Nothing was sent on these days');
});

check('a limit that is reached is shown, in Chinese and on a phone too', async () => {
  const add = "INSERT INTO sms_outbox (recipient, body) VALUES ('+15555553000', 'x');";
  rig.sql(add.repeat(3), 'shop');
  const page = await rig.open('overview', { viewport: PHONE });
  await see(page, 'Database shop has reached its daily limit');
  await until(() => rig.sql('SELECT sum(delivered) AS n FROM sms_usage', 'shop')[0].n === 2);
  await go(page, 'usage?by=database');
  await see(page, '2 of 2 parts today');
  await rowsOf(page, 3);
  await press(page, '中文');
  await see(page, '今日已用 2 / 2 个分段');
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  assert.equal(rig.sentTo('+15555553000').length, 2);
});

check('a sender is told that the limit has no room', async () => {
  rig.command(['user', 'limit', 'sender', '--limit-per-day', '1']);
  const page = await rig.open('send', { role: 'sender' });
  await page.locator('[name=recipient]').fill('+15555554000');
  await page.locator('[name=body]').fill('x'.repeat(200));
  await page.locator('form [type=submit]').click();
  await see(page, 'has 1 part(s) left of its limit of 1 a day, and this needs 2');
  assert.deepEqual(rig.sql("SELECT id FROM sms_outbox WHERE recipient = '+15555554000'"), []);
});
