/* The Send page and campaigns. */
import assert from 'node:assert/strict';
import { Rig, dialogOf, go, press, rowsOf, see, testsOn, until } from './rig.js';

const rig = new Rig(
  '[database shop]\nurl = sqlite:shop.db\n[database old]\nurl = sqlite:old.db\nlayout = gammu\n',
);
rig.sql('.read /usr/share/doc/gammu-smsd/examples/sqlite.sql', 'old');
const check = await testsOn(rig, ['admin']);
const stored = (prefix, columns = 'body', database = 'main') =>
  rig.sql(
    `SELECT ${columns} FROM sms_outbox WHERE recipient LIKE '${prefix}%' ORDER BY id`,
    database,
  );
const upload = (page, content, name = 'people.csv') =>
  page
    .locator('[type=file]')
    .setInputFiles({ name, mimeType: 'text/csv', buffer: Buffer.from(content) });
const previewed = async (page) => page.locator('tbody .wide').allInnerTexts();

async function write(page, recipient, text) {
  await page.getByLabel('Recipient').fill(recipient);
  await page.locator('textarea').fill(text);
}

check('characters and parts are counted while one types', async () => {
  const page = await rig.open('send');
  for (const [text, count] of [
    ['a'.repeat(160), '160 characters · 1 part · GSM 7-bit'],
    [`${'a'.repeat(159)}€`, '160 characters · 2 parts · GSM 7-bit'],
    ['好'.repeat(71), '71 characters · 2 parts · Unicode'],
    ['好'.repeat(1400), '21 parts · too long: the limit is 20 parts'],
  ]) {
    await page.locator('textarea').fill(text);
    await see(page, count);
  }
});

check('a bad number is explained, the draft is kept, and the message is followed', async () => {
  const page = await rig.open('send');
  await write(page, '1-800-FLOWERS', '你好, world');
  await press(page, 'Send');
  await see(page.getByRole('alert'), 'the number has letters in it');
  await go(page, 'overview');
  await go(page, 'send');
  await page.getByLabel('Recipient').fill('+15555551000');
  await press(page, 'Send');
  await see(page.locator('.recent'), 'Delivered');
  assert.deepEqual(
    rig.sentTo('+15555551000').map(({ text }) => text),
    ['你好, world'],
  );
});

check("a message is scheduled in the browser's zone, in the chosen database", async () => {
  const page = await rig.open('send');
  await page.getByLabel('Database').selectOption('shop');
  await write(page, '+15555552000', 'Later');
  await page.getByLabel('Send at').fill('2020-01-01T09:30');
  await press(page, 'Schedule');
  await see(page, 'That time has already passed.');
  const day = new Date(Date.now() + 2 * 86_400_000).toJSON().slice(0, 10);
  await page.getByLabel('Send at').fill(`${day}T09:30`);
  await page.getByLabel('Route').selectOption('depot');
  await press(page, 'Schedule');
  await see(page.locator('.recent'), 'Scheduled');
  assert.deepEqual(stored('+15555552', 'datetime(send_at) AS due, route', 'shop'), [
    { due: `${day} 01:30:00`, route: 'depot' },
  ]);
  assert.deepEqual(stored('+15555552'), []);
  await go(page, 'messages');
  await rowsOf(page, 1);
  await see(page, 'Later');
});

check(
  'pressing Send again after a lost answer sends once; writing it again sends again',
  async () => {
    const page = await rig.open('send');
    await page.route('**/api/v1/messages?*', (route) => route.fetch().then(() => route.abort()), {
      times: 1,
    });
    await write(page, '+15555553000', 'Once');
    await press(page, 'Send');
    await see(page, 'may or may not have been done');
    await press(page, 'Send');
    await see(page.locator('.recent'), 'Once');
    assert.equal(stored('+15555553').length, 1);
    await write(page, '+15555553000', 'Once');
    await press(page, 'Send');
    await until(() => stored('+15555553').length === 2);
  },
);

check("on Gammu's tables too, a message is sent, found and sent again", async () => {
  const page = await rig.open('send');
  await page.getByLabel('Database').selectOption('old');
  await write(page, '+15555556000', 'From the old tables');
  await press(page, 'Send');
  await until(() => rig.sentTo('+15555556000').length);
  await go(page, 'messages');
  await see(page.locator('tbody'), /^(Sent|Delivered)$/);
  await press(page, '+15555556000');
  await see(dialogOf(page), 'From the old tables');
  await press(page, 'Send again');
  await press(page, 'Resend 1 message');
  await until(() => rig.sentTo('+15555556000').length === 2);
});

check('a campaign names bad rows, and queues nothing until it is confirmed', async () => {
  const page = await rig.open('campaign');
  await upload(
    page,
    '\ufeffCustomers;\r\n\r\nName;PHONE\r\nZoë;+15555554000\r\nBo;1.38E+10\r\nCy;+15555554001\r\n',
  );
  await see(page, 'The file has 3 rows.');
  await page.locator('textarea').fill('Hello ');
  await press(page, '{Name}');
  await see(page, 'Hello Zoë');
  await see(page, 'Row 5 1.38E+10 The spreadsheet has dropped digits');
  assert.ok(await page.getByRole('button', { name: 'Queue 2 messages' }).isDisabled());
  await page.getByLabel('Leave this row out').check();
  await press(page, 'Queue 2 messages');
  await see(dialogOf(page), '1 row is left out.');
  assert.deepEqual(stored('+15555554'), []);
  await press(dialogOf(page), 'Queue 2 messages');
  await see(page, '2 messages are queued.');
  assert.deepEqual(stored('+15555554'), [{ body: 'Hello Zoë' }, { body: 'Hello Cy' }]);
});

check('an encoding is chosen, never guessed', async () => {
  const page = await rig.open('campaign');
  const zhangWei = Buffer.from('d5c5ceb0', 'hex');
  await page.locator('textarea').fill('{name}，您好');
  await upload(page, Buffer.concat([Buffer.from('phone,name\r\n13800138000,'), zhangWei]));
  await see(page, 'This file is not in UTF-8.');
  await page.getByLabel('Encoding').selectOption({ label: 'GBK / GB18030: 张伟' });
  await rowsOf(page, 1);
  assert.deepEqual(await previewed(page), ['张伟，您好']);
  await press(page, 'Queue 1 message');
  await press(dialogOf(page), 'Queue 1 message');
  assert.equal((await until(() => rig.sentTo('13800138000')[0])).text, '张伟，您好');
});

check("Excel's Unicode text is read, and its workbook is refused with advice", async () => {
  const page = await rig.open('campaign');
  await upload(page, Buffer.from('\ufeffphone\tmessage\r\n+15555555000\tПривет\r\n', 'utf16le'));
  await rowsOf(page, 1);
  assert.deepEqual(await previewed(page), ['Привет']);
  await upload(page, 'PK\x03\x04', 'people.xlsx');
  await see(page, 'This is an Excel workbook.');
  assert.ok(await page.getByRole('button', { name: 'Queue messages' }).isDisabled());
});
