/* The outbox, the inbox and the blocklist. */
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import {
  PHONE,
  Rig,
  dialogOf,
  go,
  hasFocus,
  press,
  quoted,
  rowsOf,
  see,
  testsOn,
  until,
} from './rig.js';

const rig = new Rig();
const check = await testsOn(rig, ['admin']);
const LATER = { send_at: "'2099-01-01 00:00:00'" };
const statuses = (prefix) =>
  Object.fromEntries(
    rig
      .sql(
        `SELECT status, count(*) AS n FROM sms_outbox WHERE recipient LIKE '${prefix}%' GROUP BY 1`,
      )
      .map(({ status, n }) => [status, n]),
  );

check('messages are paged, searched and exported', async () => {
  const page = await rig.open('messages');
  await see(page, 'No messages yet');
  rig.insert('+15555551', 60, LATER);
  await rowsOf(page, 50);
  await press(page, 'Next');
  await rowsOf(page, 10);
  await page.getByLabel('Search texts').fill('Message 4');
  await rowsOf(page, 11);
  await page.reload();
  await rowsOf(page, 11);

  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByText('Export CSV').click(),
  ]);
  assert.equal(
    readFileSync(await download.path(), 'utf8')
      .trim()
      .split('\n').length,
    1 + 11,
  );

  await press(page, 'Filters');
  await page.getByLabel('From').fill('2098-01-01T00:00');
  await press(page, 'Clear the search');
  await rowsOf(page, 50);
});

check('an update keeps focus, selection and scroll', async () => {
  const page = await rig.open('messages');
  const row = page.getByRole('row', { name: /\+15555551020/ });
  await row.getByRole('checkbox').check();
  await row.getByText('Message 20').evaluate((text) => getSelection().selectAllChildren(text));
  const place = await row.boundingBox();
  assert.ok(await page.evaluate(() => scrollY > 0));

  rig.insert('+15555552', 2, LATER);
  rig.sql("UPDATE sms_outbox SET status = 'cancelled' WHERE recipient = '+15555551020'");
  await see(row, 'Cancelled');
  await see(page, 'Show 2 new');
  assert.deepEqual(await row.boundingBox(), place);
  assert.ok(await row.getByRole('checkbox').isChecked());
  await hasFocus(row.getByRole('checkbox'));
  assert.equal(await page.evaluate(() => String(getSelection())), 'Message 20');
  await press(page, 'Show 2 new');
  await see(page, '+15555552001');
});

check('some messages are cancelled, and then all that match', async () => {
  const page = await rig.open('messages?status=queued&recipient=5555551');
  await rowsOf(page, 50);
  for (const index of [0, 1]) await page.locator('tbody input').nth(index).check();
  await press(page, 'Cancel 2 messages');
  await press(dialogOf(page), 'Cancel 2 messages');
  await see(page, '2 messages cancelled.');
  assert.deepEqual(statuses('+15555551'), { cancelled: 3, queued: 57 });

  await page.getByLabel('Select this page').check();
  await press(page, 'Cancel all that match');
  await press(dialogOf(page), 'Cancel all that match');
  await see(page, '57 messages cancelled.');
  assert.deepEqual(statuses('+15555552'), { queued: 2 });
});

check('a message shows its parts, and goes again only after a warning', async () => {
  rig.insert('+15555553', 1, { body: quoted('long '.repeat(40)) });
  const page = await rig.open('messages?status=delivered');
  await press(page, '+15555553000');
  await see(dialogOf(page), 'Part 2');
  await press(page, 'Send again');
  await see(dialogOf(page), 'may get it twice');
  await hasFocus(page.getByRole('button', { name: 'Back' }));
  await page.keyboard.press('Enter');
  assert.deepEqual(statuses('+15555553'), { delivered: 1 });
  assert.equal(rig.sentTo('+15555553000').length, 2);

  await press(page, 'Send again');
  await press(page, 'Resend 1 message');
  await until(() => rig.sentTo('+15555553000').length === 4);
});

check('a message in doubt is found from the overview, and resent', async () => {
  await rig.simulate('fail', { modem: 1, error: 'silence', then: 'unplug' });
  rig.insert('+15555554', 1, { route: "'depot'" });
  await until(() => statuses('+15555554').unknown);
  await rig.simulate('plug', { modem: 1 });
  const page = await rig.open('overview');
  await page
    .getByRole('listitem')
    .filter({ hasText: '1 message may or may not have left' })
    .getByRole('link')
    .click();
  await see(page, 'Contact was lost just as it was going out');
  await page.getByLabel('Select this page').check();
  await press(page, 'Resend 1 message');
  await press(dialogOf(page), 'Resend 1 message');
  await see(page, 'No message is in doubt');
  await until(() => rig.sentTo('+15555554000').length);
});

check('a reply leaves by the modem that was written to', async () => {
  await rig.simulate('receive', { modem: 0, sender: '+15555555000', text: 'When do you open?' });
  const page = await rig.open('inbox');
  await press(page, 'Reply');
  await see(dialogOf(page), 'When do you open?');
  await page.keyboard.type('At nine');
  await press(page, 'Send');
  const part = await until(() => rig.sentTo('+15555555000')[0]);
  assert.deepEqual([part.text, part.modem], ['At nine', 0]);
});

check('a number is blocked and unblocked', async () => {
  const page = await rig.open('blocklist');
  await press(page, 'Block a number');
  await page.keyboard.type('no number');
  await press(page, 'Block');
  await see(dialogOf(page).getByRole('alert'), /letters/);
  await dialogOf(page).getByLabel('Number', { exact: true }).fill('+15555556000');
  await press(page, 'Block');
  await rowsOf(page, 1);
  rig.insert('+15555556', 1);
  await go(page, 'messages?status=failed');
  await see(page, 'The number is on the blocklist');
  await go(page, 'blocklist');
  await press(page, 'Unblock');
  await press(dialogOf(page), 'Unblock');
  await see(page, 'No number is blocked');
});

check('hostile text stays text, and inside its box, wherever it is shown', async () => {
  const markup = '<img src=x onerror=alert(1)><script>alert(2)</script>"\'&amp;{{n}}$&';
  const text = `${markup}\u202e${'W'.repeat(150)}a${'\u0301'.repeat(40)}`;
  const page = await rig.open('messages', { viewport: PHONE });
  async function shown(within, times = 1, expected = text) {
    await until(async () => (await within.textContent()).split(expected).length > times);
    assert.equal(await page.locator('body script, body img:not([src="icon.svg"])').count(), 0);
    assert.ok(await within.evaluate((box) => box.scrollWidth <= box.clientWidth));
  }
  const main = page.locator('main');
  const hostile = quoted(text);

  rig.sql(`INSERT INTO sms_outbox (recipient, body, client_ref, status, error_code, error_text)
      VALUES (${hostile}, ${hostile}, ${quoted(markup)}, 'failed', 'theirs', ${hostile});
    INSERT INTO sms_inbox (sender, body, modem) VALUES (${hostile}, 'From a name', ${quoted(markup)});
    INSERT INTO sms_blocklist (number, reason) VALUES (${quoted(markup)}, ${hostile})`);
  await go(page, `messages?text=${encodeURIComponent(markup)}`);
  await shown(main, 1);
  await page.locator('tbody button').click();
  await shown(dialogOf(page), 3, markup);

  await rig.simulate('receive', { modem: 0, text });
  await until(
    () =>
      rig.sql(`SELECT id FROM sms_inbox WHERE sender = '+15555550100' AND body = ${hostile}`)
        .length,
  );
  await go(page, 'inbox');
  await shown(main, 2, markup);
  await page.getByRole('row').filter({ hasText: '+15555550100' }).getByText('Reply').click();
  await shown(dialogOf(page));

  await go(page, 'blocklist');
  await shown(main);
  await press(page, 'Unblock');
  await shown(dialogOf(page), 1, markup);

  await rig.simulate('set', { ussd_reply: '<img src=x onerror=alert(3)>' });
  await go(page, 'modems');
  await press(page.getByRole('region', { name: 'office' }), 'USSD');
  await page.keyboard.type('*100#\n');
  await shown(dialogOf(page), 1, '<img src=x onerror=alert(3)>');

  await go(page, 'send');
  await page.getByLabel('Recipient').fill('+15555557000');
  await page.locator('textarea').fill(text);
  await press(page, 'Send');
  await shown(main);

  await go(page, 'campaign');
  const cell = `"${text.replaceAll('"', '""')}"`;
  const buffer = Buffer.from(`phone,message,<img src=x>\n+15555557001,${cell},a\n${cell},b,c\n`);
  await page
    .locator('[type=file]')
    .setInputFiles({ name: `${markup}.csv`, mimeType: 'text/csv', buffer });
  await shown(main, 3, '<img src=x onerror=alert(1)>');
  await shown(main);
});
