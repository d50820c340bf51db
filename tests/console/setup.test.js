/* From the one-time link to a delivered message; then accounts and logs. SHOTS names a folder. */
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import {
  DESKTOP,
  NARROW,
  Rig,
  dialogOf,
  go,
  launch,
  press,
  see,
  signIn,
  simulate,
  testsOn,
  until,
} from './rig.js';

const PASSWORD = 'the first password';
const TO = '+15555550123';

/** As an installer leaves it: no modem, no database and no user. */
class NewInstallation extends Rig {
  async startService() {
    if (!this.url)
      writeFileSync(this.config, '[service]\nstate_dir = state\n[http]\nlisten = 127.0.0.1:0\n');
    else
      writeFileSync(
        this.config,
        readFileSync(this.config, 'utf8').replace('127.0.0.1:0', new URL(this.url).host),
      );
    this.log = '';
    this.service = launch(['run', '--config', this.config], ['ignore', 'ignore', 'pipe']);
    this.service.stderr.on('data', (text) => {
      this.log += text;
    });
    this.url = `http://${(await until(() => /listening on (\S+)/.exec(this.log)))[1]}/`;
  }

  link() {
    return /http\S+/.exec(this.command(['setup']))[0];
  }
}

const rig = new NewInstallation();
const check = await testsOn(rig, []);
const type = (within, name, text) => within.locator(`[name="${name}"]`).fill(text);
const stepOf = (page, name) => page.getByRole('region', { name });
const besideField = (within, name, text) =>
  see(within.locator('.field', { has: rig.tab.locator(`[name="${name}"]`) }), text);

/** In both languages, nothing may scroll sideways at 320 px. */
async function fits(page, name) {
  const switchLanguage = () =>
    page.evaluate(async () => {
      (await import('./i18n/words.js')).switchLanguage();
      (await import('./components/dom.js')).drawNow();
    });
  for (const language of ['en', 'zh']) {
    for (const size of process.env.SHOTS ? [DESKTOP, NARROW] : [NARROW]) {
      await page.setViewportSize(size);
      const overflows = await page.evaluate(() =>
        [document.documentElement, ...document.querySelectorAll('dialog, .card')].some(
          (box) => box.scrollWidth > box.clientWidth,
        ),
      );
      if (process.env.SHOTS) {
        const path = join(process.env.SHOTS, `${name}-${language}-${size.width}.png`);
        await page.screenshot({ path, fullPage: true });
      }
      assert.ok(!overflows, `${name} in ${language} at ${size.width} px`);
    }
    await switchLanguage();
  }
}

async function createAdministrator(page, name, again = PASSWORD) {
  await type(page, 'name', name);
  await type(page, 'password', PASSWORD);
  await type(page, 'again', again);
  await press(page, 'Create and go on');
}

async function signedIn(route) {
  await rig.tab.context().clearCookies();
  await rig.tab.goto(`${rig.url}#/${route}`);
  await signIn(rig.tab, 'ann ', PASSWORD);
  await rig.tab.locator('.sidebar').waitFor();
  return rig.tab;
}

check('only the latest link makes the first administrator, once', async () => {
  const page = rig.tab;
  await page.goto(rig.url);
  await see(page, 'made with a one-time link');
  const [lost, link] = [rig.link(), rig.link()];
  await page.goto(lost);
  await createAdministrator(page, 'ann');
  await see(page, 'This link does not work any more');

  const other = await rig.newTab();
  await other.goto(link);
  await page.goto(link);
  await page.waitForURL(`${rig.url}login`);
  await page.reload();
  await createAdministrator(page, 'ann', 'something different');
  await besideField(page, 'again', 'The two passwords differ.');
  await createAdministrator(page, 'ann smith');
  await besideField(page, 'name', 'with no spaces');
  await fits(page, 'link');
  await createAdministrator(page, 'ann ');
  await see(page, 'First steps');
  await createAdministrator(other, 'bob');
  await see(other, 'There is an administrator already');
  await other.context().close();
});

check('the guide leads from a locked SIM to a delivered message', async () => {
  const modem = simulate('--model', 'quectel', '--do', 'set pin=4321');
  try {
    const [address] = await once(createInterface(modem.stdout), 'line');
    const page = await signedIn('setup');
    await fits(page, 'guide-new');
    await type(page, 'port', address);
    await press(page, 'Scan');
    await press(page, 'Add');
    await press(dialogOf(page), 'Save');
    await see(page, 'The SIM needs its PIN');
    await fits(page, 'guide-pin');
    await press(page, 'Enter the PIN');
    await dialogOf(page).locator('input').fill('4321');
    await press(dialogOf(page), 'Save');
    await stepOf(page, 'Find the modem').locator('.mark.good').waitFor();

    const database = stepOf(page, 'Connect the database');
    if (rig.server) {
      await database.locator('summary').first().click();
      await database.locator('input').first().fill(rig.server.url);
      await press(database, 'Test');
      await see(database, 'It works.');
      await press(database, 'Save');
      await see(database, 'Messages are kept in this database.');
    }
    await database.locator('.mark.good').waitFor();

    await type(page, 'recipient', 'my phone');
    await press(stepOf(page, 'Send a test message'), 'Send');
    await besideField(page, 'recipient', 'This is not a phone number');
    await type(page, 'recipient', TO);
    await press(stepOf(page, 'Send a test message'), 'Send');
    await see(page, 'It has reached the phone');
    await fits(page, 'guide-done');

    const name = rig.server ? 'main' : 'state/smsbridge';
    rig.sql(await page.locator('.copyable code').innerText(), name);
    await until(
      () => rig.sql("SELECT id FROM sms_outbox WHERE status = 'delivered'", name).length === 2,
    );
  } finally {
    modem.stdin.end();
    await once(modem, 'close');
  }
});

check('tokens, users and one’s own password', async () => {
  const page = await signedIn('accounts');
  await press(page, 'Add a token');
  await type(page, 'name', 'a-shop-with-a-name-of-fifty-characters-0123456789x');
  await type(page, 'limit_per_day', 'lots');
  await press(dialogOf(page), 'Add');
  await besideField(page, 'limit_per_day', 'Write a whole number');
  await fits(page, 'token-form');
  await type(page, 'limit_per_day', '100');
  await press(dialogOf(page), 'Add');
  const token = await page.locator('dialog .copyable code').innerText();
  const headers = { Authorization: `Bearer ${token}` };
  assert.ok((await fetch(`${rig.url}api/v1/status`, { headers })).ok);
  await see(page, '100 parts a day');
  await fits(page, 'token');
  await press(dialogOf(page), 'Close');
  await fits(page, 'accounts');

  await press(page.getByRole('row', { name: 'ann' }), 'Remove');
  await press(dialogOf(page), 'Remove');
  await see(page, 'This is the last administrator');
  await press(dialogOf(page), 'Back');

  await press(page, 'Add a user');
  for (const name of ['password', 'again']) await type(page, name, PASSWORD);
  await type(page, 'name', 'bob');
  await press(dialogOf(page), 'Add');
  await see(page, 'bob was added.');
  const bob = await rig.newTab();
  await bob.goto(`${rig.url}#/accounts`);
  await signIn(bob, 'bob', PASSWORD);
  await press(bob, 'Change password');
  await type(bob, 'password', PASSWORD);
  for (const name of ['new_password', 'again']) await type(bob, name, 'a password of his own');
  const oldPoll = await new Promise((resolve) => bob.route(/v1\/overview/, resolve, { times: 1 }));
  const answered = bob.waitForResponse(/session\/password/);
  await press(dialogOf(bob), 'Save');
  assert.ok((await answered).ok());
  const asked = [];
  bob.on('request', (request) => asked.push(request.url()));
  await oldPoll.fulfill({ status: 401, json: { code: 'unauthorized', error: 'the old cookie' } });
  await bob.waitForResponse((reply) => reply.url().includes('v1/overview') && reply.ok());
  assert.ok(!asked.some((url) => url.includes('/login')));
  await bob.goto(`${rig.url}icon.svg`);
  await bob.goto(`${rig.url}#/accounts`);
  await see(bob, 'Your account');
  assert.equal(await bob.getByText('API tokens').count(), 0);

  await press(page.getByRole('row', { name: 'bob' }), 'Rights');
  await page.locator('[name=role]').selectOption('watcher');
  await press(dialogOf(page), 'Save');
  await see(bob, 'Your account or its password was changed');
  await bob.context().close();
});

check('the logs, the support bundle, and a restart', async () => {
  const page = await signedIn('logs');
  await see(page, 'is ready on tcp://');
  await fits(page, 'log');
  await go(page, 'logs/audit');
  await type(page, 'text', 'setup link');
  await until(async () => (await page.locator('.log li').count()) === 1);
  const saving = page.waitForEvent('download');
  await press(page, 'Support bundle');
  const bundle = readFileSync(await (await saving).path(), 'utf8');
  assert.ok(bundle.includes('<- Quectel') && !bundle.includes(TO));

  await rig.stopService();
  await rig.startService();
  await see(page, 'smsbridge was restarted');
});
