/* The real program with a database and simulated modems, and a browser to look at it. */
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium, firefox } from 'playwright-core';
import { ENGINE, Server, numbers, sqlite } from './engines.js';

const BINARY = resolve(process.env.SMSBRIDGE ?? 'build/smsbridge');
const PATIENCE_MS = 1000 * (process.env.PATIENCE ?? 60);
const BREACH = /Content Security Policy|Error: </;
export const DESKTOP = { width: 1280, height: 720 };
const PASSWORD = 'a password for tests';
export const PHONE = { width: 360, height: 740 };
export const NARROW = { width: 320, height: 640 };
export const PAGES = [
  'overview',
  'find',
  'messages',
  'inbox',
  'send',
  'campaign',
  'usage',
  'campaigns',
  'modems',
  'databases',
  'blocklist',
  'settings',
  'accounts',
  'logs',
];

function findBrowser(variable, names) {
  const found =
    process.env[variable] ??
    process.env.PATH.split(delimiter)
      .flatMap((folder) => names.map((name) => join(folder, name)))
      .find(existsSync);
  assert.ok(found, `no ${names[0]} on PATH; install it, or name a browser in ${variable}`);
  return found;
}

/** The channel drives an ordinary Firefox, through WebDriver BiDi. */
const launchBrowser = () =>
  process.env.CONSOLE_BROWSER === 'firefox'
    ? firefox.launch({
        channel: 'moz-firefox',
        executablePath: findBrowser('FIREFOX', ['firefox-esr', 'firefox']),
      })
    : chromium.launch({
        executablePath: findBrowser('CHROMIUM', ['chromium', 'chromium-browser']),
        args: ['--disable-gpu', '--disable-quic'],
      });

/** Gives the first true result of `look`. */
export async function until(look) {
  for (const end = Date.now() + PATIENCE_MS; Date.now() < end; await sleep(40)) {
    const result = await look();
    if (result) return result;
  }
  assert.fail(`waited in vain for ${look}`);
}

/** The child dies with this process, even if that is killed. */
export const launch = (args, stdio) =>
  spawn('setpriv', ['--pdeathsig', 'KILL', BINARY, ...args], { stdio });

/** One more simulator. It ends with its input. */
export const simulate = (...args) =>
  launch(['simulate', '--quit-at-eof', ...args], ['pipe', 'pipe', 'inherit']);

export const quoted = (text) => `'${text.replaceAll("'", "''")}'`;

export class Rig {
  folder = mkdtempSync(join(tmpdir(), 'smsbridge-console-'));
  config = join(this.folder, 'smsbridge.conf');
  log = '';
  /** What no page may do: throw, break the content policy, raise an alert, or ask another host. */
  offences = [];
  #port = 0;
  #sessions = new Map();
  #extra;
  #modems;

  /** `extra` is added to the configuration, which ends in the section of the last modem. */
  constructor(extra = '', modems = ['office', 'depot']) {
    this.#modems = modems;
    this.#extra = extra;
  }

  async start(roles) {
    const launching = launchBrowser();
    if (ENGINE !== 'sqlite') this.server = await new Server().start();
    const files = ['--folder', this.folder, '--air', join(this.folder, 'air')];
    const count = String(this.#modems.length);
    this.simulator = simulate('--modems', count, '--model', 'quectel,simcom', ...files);
    this.replies = createInterface(this.simulator.stdout)[Symbol.asyncIterator]();
    this.sections = '';
    for (const name of this.#modems)
      this.sections += `[modem ${name}]\ndevice = ${(await this.replies.next()).value}\ninbox = main\n`;
    await this.startService();
    for (const role of roles) this.command(['user', 'add', role, '--role', role], `${PASSWORD}\n`);
    this.browser = await launching;
    this.tab = await this.newTab();
  }

  /** Runs the program with this configuration, and gives what it prints. */
  command(args, input) {
    const options = { input, stdio: 'pipe', encoding: 'utf8' };
    return execFileSync(BINARY, [...args, '--config', this.config], options);
  }

  async startService() {
    writeFileSync(
      this.config,
      `[service]\nstate_dir = state\n[http]\nlisten = 127.0.0.1:${this.#port}\n` +
        `[database main]\nurl = ${this.server?.url ?? 'sqlite:main.db'}\n${this.sections}${this.#extra}`,
    );
    const from = this.log.length;
    this.service = launch(['run', '--config', this.config], ['ignore', 'ignore', 'pipe']);
    this.service.stderr.on('data', (text) => {
      this.log += text;
    });
    [, this.#port] = await until(() => {
      assert.equal(this.service.exitCode, null, this.log);
      return /listening on \S*127\.0\.0\.1:(\d+)/.exec(this.log.slice(from));
    });
    this.url = `http://127.0.0.1:${this.#port}/`;
    await until(async () => (await fetch(`${this.url}healthz`)).ok);
    this.#sessions.clear();
  }

  async stopService() {
    if (this.service.exitCode === null && this.service.kill('SIGTERM'))
      await once(this.service, 'close');
    assert.equal(this.service.exitCode, 0, this.log);
    assert.doesNotMatch(this.log, /Sanitizer|runtime error/);
  }

  async stop() {
    try {
      await this.browser?.close();
      await this.stopService();
    } finally {
      this.simulator.stdin.end();
      await once(this.simulator, 'close');
      await this.server?.stop();
      rmSync(this.folder, { recursive: true });
    }
  }

  /** A control command of docs/simulator.md. */
  async simulate(command, fields) {
    this.simulator.stdin.write(`${JSON.stringify({ do: command, ...fields })}\n`);
    const answer = JSON.parse((await this.replies.next()).value);
    assert.ok(answer.ok, answer.error);
    return answer.modems;
  }

  /** The parts that went on the air. */
  air() {
    return readFileSync(join(this.folder, 'air'), 'utf8')
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line))
      .filter(({ event }) => event === 'sent');
  }

  sentTo(recipient) {
    return this.air().filter((part) => part.recipient === recipient);
  }

  /** The texts that went on the air to one phone, once no row for it waits. */
  async textsTo(recipient) {
    const waiting = `SELECT id FROM sms_outbox WHERE status IN ('queued', 'sending', 'resend')
      AND replace(recipient, ' ', '') = '${recipient}'`;
    await until(() => !this.sql(waiting).length);
    return this.sentTo(recipient).map(({ text }) => text);
  }

  /** As an application would. Gives the rows. */
  sql(input, database = 'main') {
    return this.server && database === 'main'
      ? this.server.sql(input)
      : sqlite(join(this.folder, `${database}.db`), input);
  }

  /** Rows whose recipients count up from `prefix`000. `columns` holds SQL, in which n counts too. */
  insert(prefix, count, columns = {}) {
    const recipient = `'${prefix}' || substr('' || (1000 + n), 2)`;
    const row = { recipient, body: "'Message ' || n", ...columns };
    this.sql(`INSERT INTO sms_outbox (${Object.keys(row)})
      SELECT ${Object.values(row)} FROM ${numbers(count)} ORDER BY n`);
  }

  /** Old rows that make the table large. */
  fill(count) {
    const recipient = "'+1666' || (1000000 + n) || '9'";
    if (count) this.insert('', count, { recipient, body: "'Old news'", status: "'expired'" });
  }

  /** A browser of its own, with Playwright's context `options`. */
  async newTab(options) {
    const context = await this.browser.newContext({
      locale: 'en-GB',
      timezoneId: 'Asia/Shanghai',
      ...options,
    });
    context.setDefaultTimeout(PATIENCE_MS);
    const page = await context.newPage();
    const offend = (text) => this.offences.push(text);
    page.on('pageerror', (error) => offend(error.stack));
    page.on('dialog', (dialog) => offend(`alert: ${dialog.message()}`) && dialog.dismiss());
    page.on('console', (line) => BREACH.test(line.text()) && offend(line.text()));
    page.on('request', (request) => request.url().startsWith(this.url) || offend(request.url()));
    return page;
  }

  /** Loads the console afresh, signed in unless `role` is null. A new tab would take much longer. */
  async open(route, { role = 'admin', viewport = DESKTOP, page = this.tab } = {}) {
    const context = page.context();
    await context.clearCookies();
    if (this.#sessions.has(role)) await context.addCookies(this.#sessions.get(role));
    else if (role) {
      await context.request.post(`${this.url}api/v1/session`, {
        data: { name: role, password: PASSWORD },
      });
      this.#sessions.set(role, await context.cookies());
    }
    await page.bringToFront();
    await page.setViewportSize(viewport);
    await page.mouse.move(0, 0);
    await page.goto(`${this.url}#/${route}`);
    await page.locator('main').waitFor();
    return page;
  }

  /** Leaves the console, and forgets what it stored. */
  async park() {
    await this.tab.goto(`${this.url}icon.svg`);
    await this.tab.evaluate(() => [localStorage, sessionStorage].forEach((each) => each.clear()));
    await this.tab.unrouteAll({ behavior: 'ignoreErrors' });
  }
}

export async function signIn(page, name, password = PASSWORD) {
  await page.locator('[name=name]').fill(name);
  await page.locator('[name=password]').fill(password);
  await page.keyboard.press('Enter');
}

export const press = (within, name) => within.getByRole('button', { name, exact: true }).click();
export const see = (within, text) =>
  within.getByText(text).filter({ visible: true }).first().waitFor();
/** In Firefox, `fill` types each character, which takes long. */
export const paste = (box, text) =>
  box.evaluate(
    (it, value) =>
      Object.assign(it, { value }).dispatchEvent(new Event('input', { bubbles: true })),
    text,
  );
export const dialogOf = (page) => page.locator('dialog').last();
export const rowsOf = (page, count) =>
  until(async () => (await page.locator('tbody tr').count()) === count);
export const hasFocus = (locator) =>
  until(() => locator.evaluate((it) => it === document.activeElement));

/** The next request to `pattern` is carried out, and its answer is lost. */
export const loseAnswer = (page, pattern) =>
  page.evaluate((source) => {
    const real = fetch;
    window.fetch = async (url, options) => {
      if (!new RegExp(source).test(new URL(url, location).href)) return real(url, options);
      window.fetch = real;
      await real(url, options);
      throw new TypeError('the link was cut');
    };
  }, pattern.source);

/** Holds back the next answer from `pattern`. Gives what releases it; its `asked` waits for it. */
export async function holdAnswer(page, pattern) {
  await page.evaluate((source) => {
    const real = fetch;
    window.release = null;
    window.fetch = async (url, options) => {
      if (!new RegExp(source).test(new URL(url, location).href)) return real(url, options);
      window.fetch = real;
      const answer = await real(url, { ...options, signal: null });
      await new Promise((release) => Object.assign(window, { release }));
      return answer;
    };
  }, pattern.source);
  const asked = until(() => page.evaluate(() => !!window.release));
  return Object.assign(() => asked.then(() => page.evaluate(() => window.release())), { asked });
}

/** Goes to a page without loading the console again, and waits for its content. */
export async function go(page, route) {
  await page.evaluate(
    (hash) =>
      location.hash === hash ||
      new Promise((done) => {
        addEventListener('hashchange', () => done(), { once: true });
        location.hash = hash;
      }),
    `#/${route}`,
  );
  await page.locator('.spinner').first().waitFor({ state: 'detached' });
}

/** Starts the rig, and gives the function that declares its tests. They run in order. */
export async function testsOn(rig, roles, addOldestRows) {
  await rig.start(roles);
  addOldestRows?.();
  rig.fill(Number(process.env.CONSOLE_ROWS ?? 0));
  test.after(() => rig.stop());
  return (name, body) =>
    test(name, async () => {
      try {
        await body();
      } finally {
        await rig.park();
      }
      assert.deepEqual(rig.offences.splice(0), []);
    });
}
