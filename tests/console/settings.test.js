/* Changing the configuration in the browser. */
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { appendFileSync, readFileSync, readdirSync } from 'node:fs';
import { createInterface } from 'node:readline';
import {
  NARROW,
  Rig,
  dialogOf,
  go,
  hasFocus,
  holdAnswer,
  press,
  see,
  simulate,
  testsOn,
  until,
} from './rig.js';

const rig = new Rig('# The last comment.\n');
const check = await testsOn(rig, ['admin', 'sender']);
const file = () => readFileSync(rig.config, 'utf8');
const box = (within, name) => within.locator(`[name=${name}]`);
const cardOf = (page, name) =>
  page.locator('.card', { has: page.locator('h2', { hasText: name }) });
const reasonAt = (within, name, text) =>
  see(within.locator('.field').filter({ has: box(rig.tab, name) }), text);
const described = async (page) => (await page.request.get(`${rig.url}api/v1/settings`)).json();

check('a modem is found, added with its PIN, and sends', async () => {
  const lock = JSON.stringify({ do: 'set', pin: '4711', imei: '350000000000097' });
  const simulator = simulate('--tcp', '--do', lock);
  try {
    const [device] = await once(createInterface(simulator.stdout), 'line');
    const page = await rig.open('settings');
    await press(page, 'Find modems');
    await box(page, 'port').fill(device.replace('tcp://', ''));
    await press(page, 'Scan');
    await press(dialogOf(page), 'Add');
    await box(page, 'pin').fill('47');
    await press(page, 'Save');
    await reasonAt(page, 'pin', 'A PIN has 4 to 8 digits');
    await box(page, 'pin').fill('4711');
    await press(page, 'Save');
    await see(page, 'In use as modem1');
    await press(dialogOf(page), 'Close');
    assert.ok(
      file().endsWith(`# The last comment.\n\n[modem modem1]\ndevice = ${device}\npin = 4711\n`),
    );
    rig.insert('+15555551', 1, { route: "'modem1'" });
    await until(() => rig.sql("SELECT id FROM sms_outbox WHERE status = 'delivered'").length);

    await press(cardOf(page, 'modem1'), 'Edit');
    assert.equal(await box(page, 'pin').inputValue(), '');
    await box(page, 'device').fill(device.replace('127.0.0.1', 'localhost'));
    await press(page, 'Save');
    await reasonAt(page, 'pin', 'A stored secret is never sent to a changed address.');
    await press(dialogOf(page), 'Close');

    await press(cardOf(page, 'modem1'), 'Remove');
    await press(dialogOf(page), 'Remove');
    await cardOf(page, 'modem1').waitFor({ state: 'detached' });
    assert.ok(file().endsWith('# The last comment.\n'));
  } finally {
    simulator.stdin.end();
    await once(simulator, 'close');
  }
});

check('a wrong entry gets its reason beside it, in Chinese, and changes nothing', async () => {
  const page = await rig.open('settings/sending', { viewport: NARROW });
  const before = file();
  await press(page, '中文');
  await page.getByText('更多设置').click();
  await box(page, 'max_parts').fill('0');
  await box(page, 'window').fill('Mon-Fri 08:00-20:00');
  await page.getByText('更多设置').click();
  await press(page, '保存');
  await reasonAt(page, 'max_parts', '请填写 1 到 255 之间的整数。');
  await hasFocus(box(page, 'max_parts'));
  await box(page, 'max_parts').fill('');
  await box(page, 'look_ahead').fill('2h');
  await press(page, '保存');
  await reasonAt(page, 'look_ahead', '必须短于');

  await go(page, 'settings/group');
  await press(page, '添加');
  await box(page, 'name').fill('两个 词');
  await press(page, '保存');
  await reasonAt(page, 'name', '不能有空格');
  await box(page, 'name').fill('北京');
  await press(page, '保存');
  await reasonAt(page, 'modems', '此项必填。');
  await box(page, 'modems').fill('ofice');
  await press(page, '保存');
  await reasonAt(page, 'modems', '您要填的是否是 office');
  assert.equal(file(), before);
  await box(page, 'modems').fill('office，depot');
  await press(page, '保存');
  await see(page, '已保存并生效。');
  assert.equal(file(), `${before}\n[group 北京]\nmodems = office，depot\n`);
});

check('a change by hand is shown, and what was typed is kept', async () => {
  const page = await rig.open('settings/sending');
  await box(page, 'recipient_limit').fill('50');
  appendFileSync(rig.config, '[sending]\nmax_age = 5h # by hand\n');
  await press(page, 'Save');
  await see(page, 'the file had changed meanwhile');
  assert.equal(await box(page, 'max_age').inputValue(), '5h');
  await press(page, 'Save');
  await see(page, 'Saved and applied.');
  assert.ok(file().endsWith('max_age = 5h # by hand\nrecipient_limit = 50\n'));
});

check('what is typed during a save is kept', async () => {
  const page = await rig.open('settings/sending');
  await box(page, 'recipient_limit').fill('60');
  const release = await holdAnswer(page, /settings\/sending$/);
  await press(page, 'Save');
  await release.asked;
  await box(page, 'country_code').fill('44');
  await release();
  await page.locator('.spinner').waitFor({ state: 'detached' });
  assert.equal(await box(page, 'country_code').inputValue(), '44');
});

check('a database’s mapping is tested before it is saved', async () => {
  rig.sql('CREATE TABLE texts (id INTEGER PRIMARY KEY, phone TEXT, body TEXT, state TEXT)');
  const before = file();
  const page = await rig.open('settings/database');
  await press(cardOf(page, 'main'), 'Edit');
  await box(page, 'layout').waitFor();
  assert.equal(await box(page, 'table').count(), 0);
  await box(page, 'layout').selectOption('custom');
  await box(page, 'table').fill('texts');
  await box(page, 'key_column').fill('id');
  await box(page, 'recipient_column').fill('mobile');
  await box(page, 'body_column').fill('body');
  await press(page, 'Test');
  await reasonAt(page, 'status_column', 'so it needs status_column');
  await box(page, 'status_column').fill('state');
  await press(page, 'Test');
  await see(page, 'the tables do not fit');
  await see(page.locator('.outcome'), 'mobile');
  await box(page, 'layout').selectOption('');
  await press(page, 'Test');
  await see(page, 'It works.');
  assert.equal(file(), before);
});

/** Runs in the page, as a step for each form would take many times as long. */
async function faultsOfForms(kinds) {
  const { drawNow } = await import('./components/dom.js');
  const { switchLanguage } = await import('./i18n/words.js');
  const all = (selector) => [...document.querySelectorAll(selector)];
  const appears = async (look) => {
    for (const end = Date.now() + 60000; Date.now() < end && !look(); drawNow())
      await new Promise((done) => setTimeout(done, 10));
    return look();
  };
  const faults = [];
  for (const { kind, named, settings } of kinds) {
    location.hash = `#/settings/${kind}`;
    await appears(() => all(`.kinds [aria-current=page][href$="/${kind}"]`)[0]);
    if (named) all('.about button').at(-1).click();
    await appears(() => all(`#form-${kind}`)[0]);
    for (const layout of all('[name=layout]'))
      Object.assign(layout, { value: 'custom' }).dispatchEvent(new Event('input'));
    all('details')[0]?.setAttribute('open', '');
    if (!(await appears(() => all('.setting').length === settings.length))) faults.push(kind);
    for (const language of ['zh', 'en']) {
      switchLanguage();
      drawNow();
      if (all('html, dialog').some((it) => it.scrollWidth > it.clientWidth))
        faults.push(`${kind} is too wide in ${language}`);
      if (/undefined|NaN|\[object|\{(n|names?|value)\}/.test(document.body.textContent))
        faults.push(`${kind} has a gap in ${language}`);
    }
    all('dialog')[0]?.close();
  }
  return faults;
}

check('every setting has a field that fits a small phone, in both languages', async () => {
  const page = await rig.open('settings', { viewport: NARROW });
  const { kinds } = await described(page);
  const addable = kinds.filter(({ kind }) => kind !== 'hook' && kind !== 'spool');
  assert.deepEqual(await page.evaluate(faultsOfForms, addable), []);
});

check('each setting has its words, and is shown without them', async () => {
  await rig.tab.route('**/settings/receiving.js', (route) => route.fulfill({ status: 404 }));
  const page = await rig.open('settings/receiving');
  await press(page, '中文');
  await reasonAt(page, 'opt_out_keywords', 'puts its sender on the blocklist');
  const { kinds } = await described(page);
  for (const name of readdirSync('web/i18n/settings')) {
    const { settings, common } = (await import(`../../web/i18n/settings/${name}`)).default;
    const real = kinds.find(({ kind }) => `${kind}.js` === name).settings.map((each) => each.name);
    assert.deepEqual(new Set([...Object.keys(settings), ...common]), new Set(real), name);
  }
});

check('only an administrator gets the settings, and they can be read-only', async () => {
  let page = await rig.open('settings', { role: 'sender' });
  await see(page.locator('h1'), 'Overview');
  assert.equal(await page.getByRole('link', { name: 'Settings' }).count(), 0);
  await rig.park();
  appendFileSync(rig.config, '[receiving]\njoin_timeout = soon\n');
  page = await rig.open('settings/sending');
  await see(page, /has a mistake.*smsbridge.conf:\d+: join_timeout/);
  assert.equal(await page.locator('main :is(input, button)').count(), 0);
});
