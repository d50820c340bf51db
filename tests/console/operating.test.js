/* Signing in, the overview, modems, roles, and the frame around every page. */
import assert from 'node:assert/strict';
import {
  PAGES,
  PHONE,
  Rig,
  dialogOf,
  go,
  hasFocus,
  holdAnswer,
  press,
  rowsOf,
  see,
  signIn,
  testsOn,
  until,
} from './rig.js';

const rig = new Rig('limit_per_day = 1000\n');
const check = await testsOn(rig, ['admin', 'sender', 'watcher']);
const verdict = (page, text) => see(page.locator('.verdict h2'), text);
const labels = (page, selector) => page.locator(selector).allInnerTexts();

check(
  'signing in leads to the page that was asked for, and signing out ends the session',
  async () => {
    const page = await rig.open('inbox', { role: null });
    await signIn(page, 'admin', 'not the password');
    await see(page, 'The user name or the password is wrong.');
    await signIn(page, 'admin');
    await see(page, 'Nothing has been received yet');
    await press(page, 'Sign out');
    await page.waitForURL(/\/login/);
    assert.equal((await page.request.get(`${rig.url}api/v1/status`)).status(), 401);
  },
);

check('a queue that stands still is not called healthy', async () => {
  const page = await rig.open('modems');
  const office = page.getByRole('region', { name: 'office' });
  await press(office, 'Pause');
  await see(page, 'Modem office is paused.');
  rig.insert('+15555550', 1, { route: "'office'", created_at: "datetime('now', '-1 hour')" });
  await go(page, 'overview');
  await verdict(page, 'Some messages are due, and are not going out');
  await see(page, 'Messages in database main are not moving (1): their modems are paused');
  await see(page, '1 h 0 min');
  rig.sql('DELETE FROM sms_outbox');
  await verdict(page, 'Ready to send');
  await go(page, 'modems');
  await press(office, 'Resume');
  await see(office, 'Ready');
});

check('the overview follows traffic, and its charts add up', async () => {
  const page = await rig.open('overview');
  await verdict(page, 'Ready to send');
  await rig.simulate('set', { send_ms: 200 });
  rig.insert('+15555551', 12);
  rig.insert('+15555552', 3, { send_at: "'2099-01-01 00:00:00'" });
  await verdict(page, 'Messages are flowing');
  await see(page, 'and 3 scheduled for later');
  await see(page, 'Parts sent 12');
  await see(page, 'Delivered 12');
  await rig.simulate('set', { send_ms: 0 });

  // What the bars show against the scale is what the legend says.
  const outcomes = page.getByRole('img', { name: /^Outcomes/ });
  const shown = await outcomes.evaluate((plot) => {
    const ticks = [...plot.querySelectorAll('.value')].map((tick) => Number(tick.textContent));
    const heights = [...plot.querySelectorAll('.bar')].map((bar) => bar.height.baseVal.value);
    return [
      ticks[0],
      Math.round((heights.reduce((a, b) => a + b) * ticks.at(-1)) / plot.height.baseVal.value),
    ];
  });
  assert.deepEqual(shown, [0, 12]);
  await outcomes.press('ArrowLeft');
  await see(page, /^\d\d:\d\d:\d\d–\d\d:\d\d:\d\d$/);
  await press(page, '24 hours');
  await see(page, 'per 15 minutes');
});

check('when nothing can go out, the overview says why and what to do', async () => {
  const page = await rig.open('overview');
  await rig.simulate('unplug');
  await verdict(page, 'No message can go out');
  await see(page, 'Modem office cannot be found');
  await see(page, 'Check its cable and power');
  assert.match(await page.title(), /^Not sending/);
  await press(page, '中文');
  await see(page, '找不到模块 office');
  await rig.simulate('plug');
  await see(page, '没有需要关注的问题');
});

check('all sending is paused after a question, and resumed', async () => {
  const page = await rig.open('overview');
  await press(page, 'Pause sending');
  await press(dialogOf(page), 'Pause sending');
  await verdict(page, 'Sending is paused');
  rig.insert('+15555553', 1);
  await until(async () => (await labels(page, '.figure'))[0] === '1');
  assert.equal(rig.sentTo('+15555553000').length, 0);
  await press(page, 'Resume sending');
  await until(() => rig.sentTo('+15555553000').length);
});

check('a double click on Pause does not resume', async () => {
  const page = await rig.open('modems');
  const office = page.getByRole('region', { name: 'office' });
  await press(office, 'Pause');
  const resume = office.getByRole('button', { name: 'Resume' });
  await resume.hover();
  const posts = [];
  page.on('request', (request) => request.method() === 'POST' && posts.push(request.url()));
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await page.waitForResponse(/overview/);
  assert.deepEqual(posts, []);
  await resume.click();
  await see(office, 'Ready');
});

check('a page is shown even if its answer takes longer than a poll', async () => {
  const page = await rig.open('overview');
  const release = await holdAnswer(page, /v1\/users/);
  await page.getByRole('link', { name: 'Accounts' }).click();
  await release.asked;
  await page.route('**/v1/users', (route) => route.abort());
  await page.waitForResponse(/v1\/tokens/);
  await page.waitForResponse(/overview/);
  await release();
  await see(page.getByRole('table', { name: 'Users' }), 'watcher');
});

check('a modem is tested, asked by USSD, overheard and reset', async () => {
  const page = await rig.open('modems');
  const depot = page.getByRole('region', { name: 'depot' });
  await see(depot, /\d+ of 1,000 a day/);

  await press(depot, 'Test message');
  await page.getByLabel('Recipient').fill('+15555554000');
  await press(dialogOf(page), 'Send');
  const part = await until(() => rig.sentTo('+15555554000')[0]);
  assert.equal(part.modem, 1);

  await press(depot, 'AT dialogue');
  await see(dialogOf(page), 'AT+CMGS=');
  assert.ok(!(await dialogOf(page).innerText()).includes(part.pdu));
  await page.keyboard.press('Escape');

  await press(depot, 'USSD');
  await page.getByLabel('Code').fill('*100#');
  await page.keyboard.press('Enter');
  await see(dialogOf(page), 'Your balance is 12.34');
  await page.keyboard.press('Escape');

  const resets = async () => (await rig.simulate('state', { modem: 1 }))[0].resets;
  const before = await resets();
  await press(depot, 'Reset');
  await press(dialogOf(page), 'Reset');
  await until(async () => (await resets()) > before);
});

check('a USSD menu says that it is open, and takes letters as its answer', async () => {
  await rig.simulate('set', { ussd_menu: 'Show the balance? yes/no' });
  const page = await rig.open('modems');
  await press(page.getByRole('region', { name: 'office' }), 'USSD');
  await page.keyboard.type('*100#\n');
  await see(dialogOf(page), 'A menu is open');
  assert.equal(await page.getByLabel('Your answer').inputValue(), '');

  await page.keyboard.type('yes');
  await press(dialogOf(page), 'Answer');
  await see(dialogOf(page), 'Your balance is 12.34');
  assert.ok(!(await dialogOf(page).innerText()).includes('A menu is open'));
});

check('databases show their host, pool and nodes', async () => {
  const page = await rig.open('databases');
  await see(page, 'Connected');
  await see(page, /\d+ of \d+ busy/);
  await see(page.getByRole('table', { name: 'Hosts' }), 'Up');
  await see(page.getByRole('row', { name: /this node/ }), 'Online');
});

check('a list that the database refuses says so, and comes back by itself', async () => {
  rig.sql('ALTER TABLE sms_inbox RENAME TO elsewhere');
  const page = await rig.open('inbox');
  await see(page.getByRole('alert'), 'sms_inbox');
  rig.sql('ALTER TABLE elsewhere RENAME TO sms_inbox');
  await see(page, 'Nothing has been received yet');
});

check('a watcher sees no texts, and nothing to act with', async () => {
  await rig.simulate('receive', { modem: 0, text: 'Message for us' });
  const page = await rig.open('send', { role: 'watcher' });
  await verdict(page, /./);
  assert.ok(!(await labels(page, '.sidebar nav a')).includes('Send'));
  assert.deepEqual(await labels(page, '.verdict button'), []);
  for (const route of ['inbox', 'messages']) {
    await go(page, route);
    await see(page, 'Hidden from watchers');
    assert.doesNotMatch(
      await page.content(),
      /Message (\d+<|for us)|type="checkbox"|Search texts|Reply/,
    );
  }
  await page.locator('tbody button').first().click();
  await see(dialogOf(page), 'Part 1');
  assert.equal(await dialogOf(page).getByRole('button').count(), 1);
  await go(page, 'modems');
  assert.deepEqual(await labels(page, 'main button'), []);
});

check('a sender may test a modem, but not administer it', async () => {
  const page = await rig.open('modems', { role: 'sender' });
  assert.deepEqual(await labels(page, 'main button'), ['Test message', 'Test message']);
});

check('a dialog keeps the focus, and gives it back', async () => {
  const page = await rig.open('overview');
  await page.keyboard.press('Tab');
  await hasFocus(page.getByRole('button', { name: 'Skip to content' }));
  await page.getByRole('link', { name: 'Blocklist' }).press('Enter');
  await hasFocus(page.getByRole('heading', { name: 'Blocklist' }));
  const opener = page.getByRole('button', { name: 'Block a number' });
  await opener.press('Enter');
  await hasFocus(dialogOf(page).getByLabel('Number', { exact: true }));
  for (const key of [...Array(6).fill('Tab'), ...Array(6).fill('Shift+Tab')]) {
    await page.keyboard.press(key);
    assert.equal(await page.locator('dialog :focus-visible').count(), 1);
  }
  await page.keyboard.press('Escape');
  await hasFocus(opener);
});

check('language and theme follow the browser, until they are chosen', async () => {
  const page = await rig.newTab({ locale: 'zh-CN', colorScheme: 'dark' });
  await rig.open('overview', { page });
  const looks = () =>
    page.evaluate(() => [
      document.documentElement.lang,
      getComputedStyle(document.body).colorScheme,
    ]);
  assert.deepEqual(await looks(), ['zh-CN', 'dark']);
  await press(page, '切换到浅色主题');
  await press(page, 'English');
  await page.reload();
  await see(page, 'Throughput');
  assert.deepEqual(await looks(), ['en', 'light']);
  await page.close();
});

check('every page fits a phone in both languages, and names its controls', async () => {
  const page = await rig.open('overview', { viewport: PHONE });
  for (const language of ['中文', 'English']) {
    await press(page, language);
    for (const route of PAGES) {
      await go(page, route);
      assert.ok(
        await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth),
        route,
      );
      const outline = await page.locator('body').ariaSnapshot();
      const unnamed = /- (button|link|\w+box|spinbutton|img)(:| \[|$)/;
      const botched = /undefined|NaN|\bnull\b|\[object/;
      const faults = outline.split('\n').filter((line) => unnamed.test(line) || botched.test(line));
      assert.deepEqual(faults, [], route);
    }
  }
});

check('a lost connection is shown, and a restart leads back to the same page', async () => {
  const page = await rig.open('messages?recipient=5555552*');
  await rowsOf(page, 3);
  await rig.stopService();
  await see(page, 'No connection to smsbridge.');
  await see(page.locator('.health'), 'No connection');
  await rowsOf(page, 3);
  await rig.startService();
  await signIn(page, 'admin');
  await rowsOf(page, 3);
});
