/* The Campaigns pages. What was sent is judged by the air. */
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PHONE, Rig, dialogOf, go, press, quoted, see, testsOn, until } from './rig.js';

const rig = new Rig();
const check = await testsOn(rig, ['admin', 'watcher']);
const NAME = '<b>Sale</b>/50%? 促销';
const DETAIL = `campaigns/${encodeURIComponent(NAME)}`;
const partsSent = () => readFileSync(join(rig.folder, 'air'), 'utf8').match(/"sent"/g)?.length ?? 0;
const count = (status) =>
  rig.sql(`SELECT count(*) AS n FROM sms_outbox WHERE status = '${status}'`)[0].n;

async function confirm(page, verb, done) {
  await press(page, verb);
  await press(dialogOf(page), verb);
  await see(page, done);
}

check('a campaign is found, paused, resumed and cancelled', async () => {
  const page = await rig.open('campaigns');
  await see(page, 'No campaigns yet');
  await rig.simulate('set', { send_ms: 200 });
  rig.sql(
    `INSERT INTO sms_outbox (recipient, body, campaign) VALUES ('nobody', 'x', ${quoted(NAME)})`,
  );
  rig.insert('+15555551', 900, { campaign: quoted(NAME) });
  await page.getByRole('link', { name: NAME }).click();
  await see(page, 'Expected end');

  await confirm(page, 'Pause', 'The campaign is paused.');
  await until(() => count('sending') === 0);
  const atPause = partsSent();
  await page.reload();
  await see(page, `${atPause + 1} of 901 finished`);
  assert.equal(partsSent(), atPause);

  await confirm(page, 'Resume', 'The campaign goes on.');
  await until(() => partsSent() > atPause);
  await confirm(page, 'Cancel campaign', 'The campaign is cancelled.');
  await see(page, '901 of 901 finished');
  assert.ok(count('cancelled') > 0);
  assert.equal(partsSent(), 900 - count('cancelled'));
});

check('its failures can be downloaded, and its replies are shown', async () => {
  const page = await rig.open(DETAIL);
  await see(page, 'The number is not valid');
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByText('Download: Failed (1)').click(),
  ]);
  assert.equal(readFileSync(await download.path(), 'latin1').slice(0, 2), 'PK');
  await rig.simulate('receive', { modem: 0, sender: '+15555551000', text: 'Yes please' });
  await see(page, 'Yes please');
});

check('a watcher on a phone sees no text and no action', async () => {
  const page = await rig.open(DETAIL, { role: 'watcher', viewport: PHONE });
  await see(page, 'Hidden from watchers');
  assert.equal(await page.getByRole('button', { name: 'Reopen' }).count(), 0);
  assert.equal(await page.evaluate('document.documentElement.scrollWidth'), PHONE.width);
  await see(await rig.open('campaigns/none'), 'There is no campaign named “none”');
});

check('a campaign of any name has its page, its pause and its messages', async () => {
  const names = ['a/pause', '%2F', '../x', 'a\\b', '?#&+', ' Sale', 'Sale', '-', '.', '..'];
  for (const [i, name] of names.entries())
    rig.insert(`+1555556${i}`, 1, { campaign: quoted(name), send_at: "'2037-01-01 00:00:00'" });
  const page = await rig.open('campaigns');
  for (const [i, name] of names.entries()) {
    await go(page, 'campaigns');
    await page.locator(`tbody a[href="#/campaigns/${encodeURIComponent(name)}"]`).click();
    await confirm(page, 'Pause', 'Paused at');
    await page.locator('.campaign-counts a').click();
    await see(page, `+1555556${i}000`);
    await see(page, '1 in all');
  }
});
