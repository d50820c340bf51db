/* The overview and the modems' cards in trouble, on the smallest phone, and the SIM's credit. */
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { test } from 'node:test';
import { NARROW, Rig, dialogOf, go, press, see, simulate, testsOn, until } from './rig.js';

const LONG = 'w'.repeat(50);
const centre = simulate('--smpp');
test.after(() => centre.kill());
const [url] = await once(createInterface(centre.stdout), 'line');
const rig = new Rig(
  'credit_ussd = *100#\ncredit_pattern = is (\\S+)\ncredit_low = 20\ncheck_interval = 300ms\n' +
    `[modem ${LONG}]\ndevice = /nonexistent/modem\n` +
    `[smpp carrier]\nurl = ${url}\npassword = secret\nin_flight = 7\n`,
);
const check = await testsOn(rig, ['admin']);
const cardOf = (page, name) => page.getByRole('region', { name });

async function assertFits(page) {
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  assert.ok(await page.locator('.health').evaluate((it) => it.scrollWidth <= it.clientWidth));
}

check('the first message is a point on the chart', async () => {
  const page = await rig.open('overview');
  await press(page, '24 hours');
  rig.insert('+15555550', 1);
  await see(page, 'Parts sent 1');
  assert.ok(await page.locator('.plot .parts .dot').count());
  await assertFits(page);
});

check('a low credit is shown with its time, and a top-up ends the problem', async () => {
  const page = await rig.open('modems');
  const depot = cardOf(page, 'depot');
  await see(depot, 'Modem depot is low on credit');
  await see(depot, /12\.34\s+checked \d\d:\d\d/);
  await rig.simulate('set', { ussd_reply: 'Your balance is 1.250,50' });
  await press(depot, 'Check credit');
  await see(dialogOf(page), 'The credit is 1,250.50.');
  assert.doesNotMatch(await depot.innerText(), /low on credit/);
});

check('a menu keeps its steps, and is closed with its dialog', async () => {
  await rig.simulate('set', { ussd_menu: '1 Balance' });
  const page = await rig.open('modems');
  const isOpen = async () => (await rig.simulate('state', { modem: 0 }))[0].ussd_open;
  await press(cardOf(page, 'office'), 'USSD');
  await page.keyboard.type('*100#\n');
  await see(dialogOf(page), 'A menu is open');
  await page.keyboard.type('1\n');
  await see(dialogOf(page), 'Your balance is');
  await see(dialogOf(page), '1 Balance');
  await page.keyboard.type('*100#\n');
  await see(dialogOf(page), 'A menu is open');
  assert.ok(await isOpen());
  await page.keyboard.press('Escape');
  await until(async () => !(await isOpen()));
});

check('a modem that is not there shows its pause, and cannot be reset', async () => {
  const page = await rig.open('modems');
  const card = cardOf(page, LONG);
  assert.ok(await card.getByRole('button', { name: 'Reset' }).isDisabled());
  await press(card, 'Pause');
  await see(card.locator('header'), 'Paused');
  await see(card.locator('header'), 'Not found');
  await press(card, 'Resume');
  await card.getByRole('button', { name: 'Pause' }).waitFor();
});

check('a link has no signal, SIM or USSD', async () => {
  const page = await rig.open('modems', { viewport: NARROW });
  const card = cardOf(page, 'carrier');
  await see(card, /Bound as transceiver/);
  await see(card, '0 of 7 in flight');
  assert.doesNotMatch(await card.innerText(), /Signal|SIM|USSD/);
  centre.stdin.end();
  await see(card, 'Link carrier cannot reach its centre');
  await see(card, 'Not bound');
  assert.doesNotMatch(await card.innerText(), /cable|Not found/);
  await assertFits(page);
});

check('a missing table shows on both pages, and the queue is not known', async () => {
  rig.sql('ALTER TABLE sms_outbox RENAME TO elsewhere');
  const page = await rig.open('overview', { viewport: NARROW });
  await see(page, 'No message can go out');
  await see(page, 'Not known');
  assert.equal(await page.getByText('Database main answers with errors').count(), 1);
  assert.doesNotMatch(await page.locator('.figures').innerText(), /nothing is waiting/);
  await assertFits(page);
  await go(page, 'databases');
  await see(cardOf(page, 'main'), 'Database main answers with errors');
  await see(cardOf(page, 'main').locator('header'), 'Errors');
  await assertFits(page);
  rig.sql('ALTER TABLE elsewhere RENAME TO sms_outbox');
});

check('a modem’s reason is in the reader’s language, and fits', async () => {
  await rig.simulate('set', { modem: 1, registration: 3 });
  const page = await rig.open('modems', { viewport: NARROW });
  await see(cardOf(page, 'depot'), 'The network denies registration');
  await assertFits(page);
  await press(page, '中文');
  await see(cardOf(page, 'depot'), '网络拒绝注册');
  assert.doesNotMatch(await cardOf(page, 'depot').innerText(), /denies|Simulated/);
  await assertFits(page);
});
