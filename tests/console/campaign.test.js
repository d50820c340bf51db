/* The campaign form: from a list to the air. */
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { Rig, dialogOf, go, holdAnswer, press, rowsOf, see, testsOn, until } from './rig.js';

const rig = new Rig();
const check = await testsOn(rig, ['admin']);
const stored = (prefix, columns = 'body') =>
  rig.sql(`SELECT ${columns} FROM sms_outbox WHERE recipient LIKE '${prefix}%' ORDER BY id`);
const asFile = (content, name = 'people.csv') => ({
  name,
  mimeType: 'application/octet-stream',
  buffer: Buffer.from(content),
});
const upload = (page, ...file) => page.locator('[type=file]').setInputFiles(asFile(...file));
const previewed = (page) => page.locator('tbody .wide').allInnerTexts();
const openpyxl = (script, input) =>
  execFileSync(
    process.env.PYTHON ?? '/usr/bin/python3',
    ['-c', `import datetime, io, json, sys, openpyxl\n${script}`],
    { input },
  );

async function fillIn(page, content, text) {
  await page.locator('textarea').fill(text);
  await upload(page, content);
}

async function queue(page, label) {
  await press(page, label);
  await press(dialogOf(page), label);
}

/** What each phone got, once nothing is waiting. */
async function airOf(...phones) {
  const waiting = "SELECT 1 FROM sms_outbox WHERE status IN ('queued', 'sending')";
  await until(() => !rig.sql(waiting).length);
  return phones.map((phone) => rig.sentTo(phone).map(({ text }) => text));
}

check('rows that are left out are named, and a corrected list adds only those', async () => {
  const list = (bo) =>
    `\ufeffCustomers;\r\n\r\nName;PHONE\r\nZoë;+15555554000\r\nBo;${bo}\r\nCy;+15555554001\r\n` +
    'Zed;(555) 555-4000\r\nDi;+15555554003\r\n';
  rig.sql("INSERT INTO sms_blocklist (number) VALUES ('+15555554003')");
  const page = await rig.open('campaign');
  await upload(page, list('1.38E+10'));
  await see(page, 'The file has 5 rows.');
  await page.locator('textarea').fill('Hello ');
  await press(page, '{Name}');
  await see(page, 'Hello Zoë');
  await see(page, 'Row 5 1.38E+10 The spreadsheet has dropped digits');
  await see(page, 'Row 7 (555) 555-4000 The same phone as row 4.');
  await see(page, 'Row 8 +15555554003 This phone is blocked.');
  assert.ok(await page.getByRole('button', { name: 'Queue 2 messages' }).isDisabled());
  await page.getByLabel('Leave this row out').check();
  await press(page, 'Queue 2 messages');
  await see(dialogOf(page), '1 row repeats a phone, and is left out');
  assert.deepEqual(stored('+15555554'), []);
  await press(dialogOf(page), 'Queue 2 messages');
  await see(page, '3 rows were left out.');

  const [saved] = await Promise.all([
    page.waitForEvent('download'),
    press(page, 'Download the skipped rows'),
  ]);
  const rows = openpyxl(
    'print(json.dumps(list(openpyxl.load_workbook(io.BytesIO(sys.stdin.buffer.read())).active.values)))',
    readFileSync(await saved.path()),
  );
  assert.deepEqual(JSON.parse(rows).at(-1), ['Di', '+15555554003', 8, 'This phone is blocked.']);

  const [chooser] = await Promise.all([
    page.waitForEvent('filechooser'),
    press(page, 'Upload a corrected list'),
  ]);
  await chooser.setFiles(asFile(list('+15555554002'), 'corrected.csv'));
  await see(page, '2 phones already have a message in this campaign');
  await queue(page, 'Queue 1 message');
  await see(page, '1 message is queued.');
  assert.deepEqual(
    await airOf('+15555554000', '+15555554001', '+15555554002', '+15555554003', '5555554000'),
    [['Hello Zoë'], ['Hello Cy'], ['Hello Bo'], [], []],
  );
});

check('a lost answer, a restart and a second operator send nothing twice', async () => {
  const form = ['phone\n+15555555000\n+15555555001\n', 'Only once'];
  const colleague = await rig.open('campaign', { page: await rig.newTab() });
  await fillIn(colleague, ...form);
  await press(colleague, 'Queue 2 messages');

  const page = await rig.open('campaign');
  await page.route('**/api/v1/import?*', (route) => route.fetch().then(() => route.abort()), {
    times: 1,
  });
  await fillIn(page, ...form);
  await queue(page, 'Queue 2 messages');
  await see(dialogOf(page), 'may or may not have been done');
  await press(dialogOf(colleague), 'Queue 2 messages');
  await see(colleague, 'had been queued already');
  await colleague.context().close();

  await airOf();
  await rig.park();
  await rig.stopService();
  await rig.startService();
  await fillIn(await rig.open('campaign'), ...form);
  await see(page, '2 phones already have a message in this campaign');
  assert.ok(await page.getByRole('button', { name: 'Queue messages' }).isDisabled());
  assert.deepEqual(await airOf('+15555555000', '+15555555001'), [['Only once'], ['Only once']]);
});

check(
  'a corrected file under another name joins its campaign, and a new list does not',
  async () => {
    const list = (second, text = 'Bill') =>
      `phone,message\n+15555558000,${text}\n${second},${text}\n`;
    let page = await rig.open('campaign');
    await page.locator('textarea').fill('');
    await upload(page, list('n/a'), 'bills.csv');
    await page.getByLabel('Leave this row out').check();
    await queue(page, 'Queue 1 message');
    await see(page, '1 message is queued.');
    await page.reload();
    page = await rig.open('campaign');
    await upload(page, list('+15555558001'), 'bills (fixed).csv');
    await queue(page, 'Queue 1 message');
    await see(page, '1 message is queued.');
    await upload(page, list('+15555558001', 'Other'), 'reminders.csv');
    await queue(page, 'Queue 2 messages');
    await see(page, '2 messages are queued.');
    assert.deepEqual(await airOf('+15555558000', '+15555558001'), [
      ['Bill', 'Other'],
      ['Bill', 'Other'],
    ]);
  },
);

check('a typed name and the text outlast a lost answer and a reload', async () => {
  const page = await rig.open('campaign');
  await page.route('**/api/v1/import?*', (route) => route.fetch().then(() => route.abort()), {
    times: 1,
  });
  await fillIn(page, 'phone\n+15555559000\n', 'Hello some');
  await page.getByLabel('Campaign name').fill('Named');
  await queue(page, 'Queue 1 message');
  await see(dialogOf(page), 'may or may not have been done');
  await page.reload();
  assert.equal(await page.locator('textarea').inputValue(), 'Hello some');
  await upload(page, 'phone\n+15555559001\n+15555559000\n');
  await queue(page, 'Queue 1 message');
  await see(page, '1 message is queued.');
  assert.deepEqual(stored('+15555559', 'campaign'), [{ campaign: 'Named' }, { campaign: 'Named' }]);
  assert.deepEqual(await airOf('+15555559000', '+15555559001'), [['Hello some'], ['Hello some']]);
});

check('what is begun while a list is being queued is kept', async () => {
  const page = await rig.open('campaign');
  await fillIn(page, 'phone\n+15555553000\n', 'Slow');
  const release = await holdAnswer(page, /v1\/import\?/);
  await queue(page, 'Queue 1 message');
  await release.asked;
  await page.keyboard.press('Escape');
  await fillIn(page, 'phone\n+15555553001\n+15555553002\n', 'Next');
  await release();
  await see(page, '1 message is queued.');
  await queue(page, 'Queue 2 messages');
  await see(page, '2 messages are queued.');
  assert.deepEqual(await airOf('+15555553000', '+15555553002'), [['Slow'], ['Next']]);
});

check('a half-typed time does not outlast its page', async () => {
  const page = await rig.open('campaign');
  await page.getByLabel('Send at').pressSequentially('0101');
  await see(page, 'only partly filled in');
  await go(page, 'overview');
  await go(page, 'campaign');
  assert.equal(await page.getByRole('alert').count(), 0);
});

check('a doubtful column is asked about, and the answer outlasts the file', async () => {
  const list = 'N° client;Nom;Portable\n20300001;Jo;0612345678\n';
  const page = await rig.open('campaign');
  await fillIn(page, list, 'Bonjour {Nom}');
  await see(page, 'Which column has the phone numbers?');
  assert.ok(await page.getByRole('button', { name: 'Queue messages' }).isDisabled());
  await page.getByRole('button', { name: /^Portable/ }).click();
  await rowsOf(page, 1);
  await upload(page, `${list}20300002;Al;0612345679\n`);
  await queue(page, 'Queue 2 messages');
  await page.getByRole('link', { name: 'Follow the campaign' }).click();
  await see(page.locator('h1'), 'Bonjour {Nom}');
  assert.deepEqual(await airOf('0612345678', '0612345679', '20300001'), [
    ['Bonjour Jo'],
    ['Bonjour Al'],
    [],
  ]);
});

check('the confirmation shows the options, and the next campaign has none of them', async () => {
  const page = await rig.open('campaign');
  await fillIn(page, 'phone\n+15555556000\n', 'First');
  await rowsOf(page, 1);
  await page.getByLabel('Send at').fill('12027-01-01T09:30');
  await see(page.getByRole('alert'), 'year');
  assert.ok(await page.getByRole('button', { name: 'Queue 1 message' }).isDisabled());
  await page.getByLabel('Send at').fill('');
  await page.getByLabel('Route').selectOption('depot');
  await page.getByLabel('Priority').fill('7');
  await page.locator('[name=flash]').check();
  await page.getByLabel('Campaign name').fill('Storm');
  await press(page, 'Queue 1 message');
  assert.match(await dialogOf(page).innerText(), /Storm[^]*depot[^]*7[^]*Flash.*\s+Yes/i);
  await press(dialogOf(page), 'Queue 1 message');
  await see(page, '1 message is queued.');
  await fillIn(page, 'phone\n+15555556000\n', 'Second');
  await queue(page, 'Queue 1 message');
  await until(() => stored('+15555556').length === 2);
  assert.deepEqual(stored('+15555556', "route, priority, flash, campaign = 'Storm' AS storm"), [
    { route: 'depot', priority: 7, flash: 1, storm: 1 },
    { route: null, priority: 0, flash: 0, storm: 0 },
  ]);
  assert.deepEqual(await airOf('+15555556000'), [['First', 'Second']]);
});

check("a workbook's numbers and dates follow the browser's language", async () => {
  const workbook = openpyxl(`
book = openpyxl.Workbook()
book.active.append(["Notes"])
sheet = book.create_sheet("Mai")
sheet.append(["Handy", "Betrag", "Termin", "Monat"])
sheet.append([1715550100, 1234.5, *[datetime.date(2030, 3, 5)] * 2])
for cell, code in zip(sheet[2], ["00000000000", "#,##0.00", "mm-dd-yy", "mmmm"]):
    cell.number_format = code
file = io.BytesIO()
book.save(file)
sys.stdout.buffer.write(file.getvalue())`);
  const page = await rig.open('campaign', { page: await rig.newTab({ locale: 'de-DE' }) });
  await page.locator('textarea').fill('{Betrag} bis {Termin}, im {Monat}');
  await upload(page, workbook, 'Kunden.xlsx');
  await see(page.getByRole('alert'), 'The text has the field “Betrag”, but no column');
  await page.getByLabel('Sheet').selectOption('Mai');
  await queue(page, 'Queue 1 message');
  await see(page, '1 message is queued.');
  assert.deepEqual(await airOf('01715550100'), [['1.234,50 bis 05.03.2030, im März']]);
  await page.context().close();
});

check('an encoding is chosen, never guessed', async () => {
  const page = await rig.open('campaign');
  await upload(page, Buffer.from('\ufeffphone\tmessage\r\n+15555557000\tПривет\r\n', 'utf16le'));
  await rowsOf(page, 1);
  assert.deepEqual(await previewed(page), ['Привет']);
  const zhangWei = Buffer.from('d5c5ceb0', 'hex');
  await page.locator('textarea').fill('{name}，您好');
  await upload(page, Buffer.concat([Buffer.from('phone,name\r\n13800138000,'), zhangWei]));
  await see(page, 'This file is not in UTF-8.');
  await page.getByLabel('Encoding').selectOption({ label: 'GBK / GB18030: 张伟' });
  await queue(page, 'Queue 1 message');
  assert.equal((await until(() => rig.sentTo('13800138000')[0])).text, '张伟，您好');
});

check("errors are in the reader's language, and a cut link can be retried", async () => {
  const page = await rig.open('campaign');
  await press(page, '中文');
  for (const [content, text, error] of [
    ['PK\x03\x04', '', '该文件不是 .xlsx 工作簿'],
    ['', '', '名单中没有可发送的行'],
    ['phone,a\n13800138000,"b\n', '', '第 2 行的引号没有闭合'],
    ['phone\n13800138000\n', '{', '花括号不成对'],
  ]) {
    await fillIn(page, content, text);
    await see(page.getByRole('alert'), error);
  }
  await page.route('**/import/preview*', (route) => route.abort(), { times: 1 });
  await page.locator('textarea').fill('  ');
  await press(page, '重试');
  await see(page, '短信内容为空或只有空格');
});
