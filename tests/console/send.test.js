/* Sending one message: from the Send page, and as a reply. */
import assert from 'node:assert/strict';
import {
  Rig,
  dialogOf,
  go,
  holdAnswer,
  loseAnswer,
  paste,
  press,
  rowsOf,
  see,
  signIn,
  testsOn,
  until,
} from './rig.js';

const rig = new Rig(
  '[database shop]\nurl = sqlite:shop.db\n[database old]\nurl = sqlite:old.db\nlayout = gammu\n',
);
rig.sql('.read /usr/share/doc/gammu-smsd/examples/sqlite.sql', 'old');
const check = await testsOn(rig, ['admin', 'sender']);
const SENDS = /\/api\/v1\/messages\?database=\w+$/;
const stored = (phone, columns = 'body', database = 'main') =>
  rig.sql(`SELECT ${columns} FROM sms_outbox WHERE recipient = '${phone}' ORDER BY id`, database);

async function write(page, recipient, text) {
  await page.getByLabel('Recipient').fill(recipient);
  await paste(page.locator('textarea'), text);
}

check('characters and parts are counted while one types', async () => {
  const page = await rig.open('send');
  for (const [text, count] of [
    ['a'.repeat(160), '160 characters · 1 part · GSM 7-bit'],
    [`${'a'.repeat(159)}€`, '160 characters · 2 parts · GSM 7-bit'],
    ['好'.repeat(71), '71 characters · 2 parts · Unicode'],
    ['好'.repeat(1400), '21 parts · too long: the limit is 20 parts'],
  ]) {
    await paste(page.locator('textarea'), text);
    await see(page, count);
  }
});

check('mistakes are explained in the words and language of the screen', async () => {
  const page = await rig.open('send');
  for (const [recipient, text, words] of [
    ['+15555551000', ' \n ', 'The text has only spaces.'],
    ['+15555551000', '好'.repeat(1400), 'The text is too long.'],
    ['1-800-FLOWERS', '你好, world', 'This is not a phone number.'],
  ]) {
    await write(page, recipient, text);
    await press(page, 'Send');
    await see(page.getByRole('alert'), words);
  }
  await press(page, '中文');
  await see(page.getByRole('alert'), /^这不是有效的电话号码[^a-z]*$/);
  await press(page, 'English');

  await page.reload();
  await page.getByLabel('Recipient').fill('+15555551000');
  await press(page, 'Send');
  await see(page.locator('.recent'), 'Delivered');
  assert.deepEqual(await rig.textsTo('+15555551000'), ['你好, world']);
});

check("a message is scheduled in the browser's zone, in the chosen database", async () => {
  const page = await rig.open('send');
  await page.getByLabel('Database').selectOption('shop');
  await page.reload();
  await write(page, '+15555552000', 'Later');
  await page.getByLabel('Send at').focus();
  await page.keyboard.type('0101');
  await press(page, 'Send');
  await see(page, 'only partly filled in');
  for (const [typed, words] of [
    ['2020-01-01T09:30', 'That time has already passed.'],
    ['20277-01-01T09:30', 'more than a year ahead'],
  ]) {
    await page.getByLabel('Send at').fill(typed);
    await press(page, 'Schedule');
    await see(page, words);
  }
  const day = new Date(Date.now() + 2 * 86_400_000).toJSON().slice(0, 10);
  await page.getByLabel('Send at').fill(`${day}T09:30`);
  await page.getByLabel('Route').selectOption('depot');
  await press(page, 'Schedule');
  await see(page.locator('.recent'), /Scheduled: .*09:30/);
  assert.deepEqual(stored('+15555552000', 'datetime(send_at) AS due, route', 'shop'), [
    { due: `${day} 01:30:00`, route: 'depot' },
  ]);
  assert.equal(await page.getByLabel('Route').inputValue(), '');
  await go(page, 'messages');
  await rowsOf(page, 1);
  await see(page.locator('tbody'), /Scheduled: .*09:30/);
  assert.deepEqual(await rig.textsTo('+15555552000'), []);

  await go(page, 'messages?database=gone');
  await see(page, 'There is no database named “gone”');
});

check('a send outlasts a lost answer, a restart and a reload, and goes once', async () => {
  const page = await rig.open('send');
  await loseAnswer(page, SENDS);
  await write(page, '+15555553000', 'Once');
  await press(page, 'Send');
  await see(page, 'may or may not have been done');
  assert.deepEqual(await rig.textsTo('+15555553000'), ['Once']);
  await rig.stopService();
  await rig.startService();
  await page.waitForURL(/login/);
  await signIn(page, 'admin');
  await see(page, 'This message got no answer');
  await press(page, 'Send');
  await see(page, 'had already been queued');
  assert.deepEqual(await rig.textsTo('+15555553000'), ['Once']);
});

check('two operators send the same text once, unless one insists', async () => {
  const first = await rig.open('send');
  const second = await rig.open('send', { role: 'sender', page: await rig.newTab() });
  const release = await holdAnswer(second, /messages\?.*phone=/);
  await write(second, '+1 555 555 3001', 'We open at nine');
  await press(second, 'Send');
  await release.asked;
  await write(first, '+15555553001', 'We open at nine');
  await press(first, 'Send');
  await see(first, 'is queued.');
  release();
  await see(second, 'This phone already has the same text');
  await second.reload();
  await press(second, 'Send');
  await see(second, 'This phone already has the same text');
  assert.deepEqual(await rig.textsTo('+15555553001'), ['We open at nine']);
  await second.getByLabel('Send it once more').check();
  await press(second, 'Send');
  await see(second, 'is queued.');
  assert.equal((await rig.textsTo('+15555553001')).length, 2);
  await second.context().close();
});

check('what is typed during a slow send is kept', async () => {
  const page = await rig.open('send');
  const release = await holdAnswer(page, SENDS);
  await write(page, '+15555553002', 'First');
  await press(page, 'Send');
  await release.asked;
  await write(page, '+15555553003', 'Second');
  release();
  await see(page.locator('.recent'), 'First');
  await press(page, 'Send');
  await see(page.locator('.recent'), 'Second');
  assert.deepEqual(await rig.textsTo('+15555553002'), ['First']);
  assert.deepEqual(await rig.textsTo('+15555553003'), ['Second']);
});

check('a reply leaves by the modem that was written to, or says that it cannot', async () => {
  await rig.simulate('receive', { modem: 1, sender: '+15555555000', text: 'When do you open?' });
  const page = await rig.open('inbox?sender=5555555000');
  await press(page, 'Reply');
  await see(dialogOf(page), 'When do you open?');
  await page.keyboard.type('At nine');
  await press(page, 'Send');
  const part = await until(() => rig.sentTo('+15555555000')[0]);
  assert.deepEqual([part.text, part.modem], ['At nine', 1]);

  rig.sql("UPDATE sms_inbox SET modem = 'old-name' WHERE sender = '+15555555000'");
  await page.reload();
  await see(page, 'old-name');
  await press(page, 'Reply');
  await see(dialogOf(page), '“old-name”, which this node does not have');
});

check('a block names its database, and a reply to a blocked phone is held back', async () => {
  rig.sql(
    "INSERT INTO sms_inbox (sender, body, modem) VALUES ('+15555555001', 'No more', 'office')",
  );
  const page = await rig.open('inbox?sender=5555555001');
  await press(page, 'Block');
  await see(dialogOf(page), 'This blocks it in the database main.');
  await press(dialogOf(page), 'Block');
  await see(page, '+15555555001 is blocked. Database: main.');
  assert.deepEqual(rig.sql('SELECT number FROM sms_blocklist', 'shop'), []);

  await press(page, 'Reply');
  await see(dialogOf(page), 'This number is on the blocklist');
  await page.keyboard.type('Sorry');
  assert.ok(await page.getByRole('button', { name: 'Send' }).isDisabled());
  await press(page, 'Back');
  assert.deepEqual(stored('+15555555001'), []);

  await press(page, 'Block');
  await page.getByLabel('Also block it in: shop, old').check();
  await press(dialogOf(page), 'Block');
  await see(page, 'Databases: main, shop, old.');
  assert.deepEqual(rig.sql('SELECT number FROM sms_blocklist', 'shop'), [
    { number: '+15555555001' },
  ]);
});

check('messages in doubt are counted and opened in their own database', async () => {
  const add =
    "INSERT INTO sms_outbox (recipient, body, status) VALUES ('+15555557000', 'x', 'unknown')";
  rig.sql(add, 'shop');
  const page = await rig.open('overview');
  await page.locator('li', { hasText: '1 message in database shop may' }).getByRole('link').click();
  await see(page, '+15555557000');
  await see(page.locator('.tabs .count'), '1');
  await page.getByLabel('Database').selectOption('main');
  await see(page, 'No message is in doubt');
  assert.equal(await page.locator('.tabs .count').count(), 0);
});

check('a database that fails does not keep a block from the others', async () => {
  const page = await rig.open('blocklist');
  await page.route('**/blocklist?database=main', (route) => route.abort(), { times: 1 });
  await press(page, 'Block a number');
  await page.keyboard.type('+15555555002');
  await page.getByLabel('Also block it in').check();
  await press(dialogOf(page), 'Block');
  await see(dialogOf(page), 'could not be blocked in: main.');
  assert.equal(rig.sql('SELECT number FROM sms_blocklist', 'shop').length, 2);
  await press(dialogOf(page), 'Block');
  await see(page, '+15555555002 is blocked.');
});

check("on Gammu's tables too, a message is sent, found and sent again", async () => {
  const page = await rig.open('send?database=old');
  await write(page, '+15555556000', 'From the old tables');
  await press(page, 'Send');
  await until(() => rig.sentTo('+15555556000').length);
  await go(page, 'find?q=6000');
  await see(page.locator('.thread'), /^(Sent|Delivered)$/);
  await page.locator('.thread button').click();
  await see(dialogOf(page), 'From the old tables');
  await press(page, 'Send again');
  await press(page, 'Resend 1 message');
  await until(() => rig.sentTo('+15555556000').length === 2);
});

check('the settings stay open when the chosen database is removed', async () => {
  const page = await rig.open('settings/database?database=shop');
  await press(page.locator('.card', { has: page.locator('h2', { hasText: 'shop' }) }), 'Remove');
  await press(dialogOf(page), 'Remove');
  await until(() => !page.url().includes('shop'));
  await page.getByRole('link', { name: 'Groups' }).click();
  await see(page, 'There is none yet');
  await page.getByRole('link', { name: 'Inbox' }).click();
  await see(page, 'No more');
});
