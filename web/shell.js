/* The frame around the pages: navigation, and the clock that keeps them live. */
/** @import { Page } from './components/ui.js' */
import {
  address,
  databaseNames,
  failureOf,
  get,
  known,
  link,
  may,
  queryText,
  refreshOverview,
  request,
} from './api.js';
import { closeDialogs, refreshDialogs, report, toastView } from './components/dialogs.js';
import { byId, drawNow, h, mount, redraw } from './components/dom.js';
import { icon } from './components/icons.js';
import { openMessage } from './components/message.js';
import { databaseExists, notePlace, place } from './components/place.js';
import { brand, empty, iconButton, loading, notice, preferences } from './components/ui.js';
import { shownProblems, verdict } from './components/verdict.js';
import { clock, t } from './i18n/words.js';
import { accountsPage } from './pages/accounts.js';
import { blocklistPage } from './pages/blocklist.js';
import { campaignPage } from './pages/campaign.js';
import { campaignsPage } from './pages/campaigns.js';
import { databasesPage } from './pages/databases.js';
import { findPage } from './pages/find.js';
import { inboxPage } from './pages/inbox.js';
import { logsPage } from './pages/logs.js';
import { messagesPage } from './pages/messages.js';
import { modemsPage } from './pages/modems.js';
import { overviewPage } from './pages/overview.js';
import { sendPage } from './pages/send.js';
import { settingsPage } from './pages/settings.js';
import { setupPage } from './pages/setup.js';
import { usagePage } from './pages/usage.js';

const POLL_MS = 2000;
const YOUNG_SECONDS = 900;

const SECTIONS = /** @type {const} */ ([
  'overview',
  'find',
  'messages',
  'inbox',
  'send',
  'campaigns',
  'usage',
  'modems',
  'databases',
  'blocklist',
  'settings',
  'accounts',
  'logs',
]);

/** A phone's bar has room for these, and the rest are behind “More”. */
const ALWAYS_SHOWN = ['overview', 'find', 'messages', 'inbox', 'send'];

/** These show or change one database's rows. */
const IN_ONE_DATABASE = ['find', 'messages', 'inbox', 'send', 'campaigns', 'blocklist'];

/** @typedef {typeof SECTIONS[number]} Section */
/** In #/PAGE/NAME, the page gets the name too.
 * @type {Map<string, [Section, (query: URLSearchParams, name: string) => Page]>} */
const ROUTES = new Map([
  ['overview', ['overview', overviewPage]],
  ['find', ['find', findPage]],
  ['messages', ['messages', messagesPage]],
  ['inbox', ['inbox', inboxPage]],
  ['send', ['send', sendPage]],
  ['campaign', ['send', campaignPage]],
  ['usage', ['usage', usagePage]],
  ['campaigns', ['campaigns', campaignsPage]],
  ['modems', ['modems', modemsPage]],
  ['databases', ['databases', databasesPage]],
  ['blocklist', ['blocklist', blocklistPage]],
  ['settings', ['settings', settingsPage]],
  ['setup', ['settings', setupPage]],
  ['accounts', ['accounts', accountsPage]],
  ['logs', ['logs', logsPage]],
]);

/** @type {Page | undefined} */
let page;
/** @type {Section} */
let section = 'overview';
let showsAllSections = false;

/** @param {Section} name */
const allowed = (name) =>
  ['settings', 'logs'].includes(name) ? may('admin') : name !== 'send' || may('sender');

/** A link to a database that is gone must not show another one's rows. @returns {Page} */
const noDatabasePage = () => ({
  view: () =>
    empty(
      'databases',
      t('noDatabase', { name: known.database }),
      databaseNames().map((name) =>
        h('a.button', { href: `#/${section}${queryText({ database: name })}` }, name),
      ),
    ),
});

const defaultDatabase = () => known.session.database ?? databaseNames()[0] ?? '';

/** The other pages go on when the chosen database is removed. */
function forgetRemovedDatabase() {
  if (databaseExists() || IN_ONE_DATABASE.includes(section)) return;
  known.database = defaultDatabase();
  notePlace();
}

/** @param {string[]} steps */
function nameIn(steps) {
  try {
    return decodeURIComponent(steps.join('/'));
  } catch {
    return steps.join('/');
  }
}

function openPage() {
  const { path, query } = place();
  const [name, ...rest] = path.split('/');
  const found = ROUTES.get(name);
  const [within, open] = found && allowed(found[0]) ? found : ['overview', overviewPage];
  const staysInSection = !page || within === section;
  section = /** @type {Section} */ (within);
  page?.close?.();
  known.database = query.get('database') ?? known.database;
  forgetRemovedDatabase();
  const opens = databaseExists() || !IN_ONE_DATABASE.includes(section);
  if (opens) notePlace();
  page = opens ? open(query, nameIn(rest)) : noDatabasePage();
  drawNow();
  const tab = /** @type {HTMLElement | null} */ (
    document.querySelector('.tabs [aria-current=page]')
  );
  tab?.parentElement?.scrollTo(tab.offsetLeft - innerWidth / 3, 0);
  if (staysInSection) return;
  scrollTo(0, 0);
  /** @type {HTMLElement | null} */ (document.querySelector(page.focus ?? 'h1'))?.focus();
}

/** @param {string} url */
function withoutMessage(url) {
  const { path, query } = place(url);
  query.delete('open');
  return `${path}?${query}`;
}

/** Opening or closing a message leaves the page beneath it as it is. @param {HashChangeEvent} [event] */
function navigate(event) {
  closeDialogs();
  showsAllSections = false;
  const opened = [location.href, event?.oldURL].some((url) => url && place(url).query.has('open'));
  if (!event || !opened || withoutMessage(event.oldURL) !== withoutMessage(location.href))
    openPage();
  const id = place().query.get('open');
  if (id && databaseExists()) openMessage(id, undefined, () => page?.refresh?.());
}

async function signOut() {
  await request('DELETE', address('session'));
  sessionStorage.clear();
  location.assign('login');
}

/** @param {Section[]} names */
function problemCount(names) {
  const problems = shownProblems();
  /** @param {'modem' | 'database'} kind */
  const count = (kind) =>
    names.includes(`${kind}s`) ? new Set(problems.flatMap((each) => each[kind] ?? [])).size : 0;
  const n = count('modem') + count('database');
  return n > 0 && h('span.count.warn', { title: t('nav.problems', { n }) }, n);
}

/** @param {Section} name */
function sectionLink(name) {
  return h(
    'a',
    {
      href: link(name),
      class: !ALWAYS_SHOWN.includes(name) && 'extra',
      'aria-current': name === section && 'page',
    },
    icon(name),
    h('span', null, t(`nav.${name}`)),
    problemCount([name]),
  );
}

const moreButton = () =>
  h(
    'button.more',
    {
      'aria-expanded': showsAllSections,
      class: !ALWAYS_SHOWN.includes(section) && 'current',
      onclick() {
        showsAllSections = !showsAllSections;
      },
    },
    icon('more'),
    h('span', null, t('nav.more')),
    !showsAllSections && problemCount(['modems', 'databases']),
  );

/** @param {ReturnType<typeof verdict>} state */
function sidebar({ tone, short }) {
  const { node, version } = known.overview;
  return h(
    'header.sidebar',
    null,
    brand(),
    h('a.health', { href: '#/overview', class: tone, 'aria-live': 'polite' }, short),
    h(
      'nav',
      { 'aria-label': t('nav.label'), class: showsAllSections && 'all' },
      SECTIONS.filter(allowed).map(sectionLink),
      moreButton(),
    ),
    h(
      'div.account',
      null,
      h('strong', null, known.session.name),
      ` · ${t(`role.${known.session.role}`)}`,
      h('div', { title: node }, t('nav.node', { node })),
      h('div', null, `smsbridge ${version}`),
    ),
    h(
      'div.tools',
      null,
      preferences(),
      iconButton('leave', t('signOut'), () => report(signOut(), t('signedOut'))),
    ),
  );
}

function view() {
  if (!page) return known.lost ? empty('bad', t('lost.title'), t('lost.retrying')) : loading();
  const state = verdict();
  document.title = `${state.tone === 'bad' ? `${state.short} · ` : ''}${t(`nav.${section}`)} · smsbridge`;
  return [
    h('button.skip.button', { onclick: () => document.querySelector('h1')?.focus() }, t('skip')),
    sidebar(state),
    h(
      'main',
      { class: known.lost && 'stale' },
      known.lost &&
        h(
          'div.lost',
          null,
          notice(
            'bad',
            h('strong', null, t('lost.title')),
            ' ',
            t('lost.since', { time: clock(known.heardAt) }),
            ' ',
            t('lost.retrying'),
          ),
        ),
      h('div.page', { key: section }, page.view()),
    ),
    toastView(),
  ];
}

async function start() {
  known.session = await get(address('session'));
  await refreshOverview();
  if (known.lost) return;
  known.database = defaultDatabase();
  if (known.overview.uptime_seconds < YOUNG_SECONDS) {
    known.range = '5m';
    await refreshOverview();
  }
  addEventListener('hashchange', navigate);
  navigate();
}

async function refresh() {
  await refreshOverview();
  if (known.lost || document.hidden) return;
  forgetRemovedDatabase();
  page?.refresh?.();
  refreshDialogs();
}

/** A hidden tab keeps only its title current, which costs the database nothing of its own. */
async function poll() {
  try {
    await (page ? refresh() : start());
  } catch (error) {
    known.lost = failureOf(error);
  } finally {
    redraw();
    setTimeout(poll, POLL_MS);
  }
}

mount(byId('app'), view);
document.addEventListener('visibilitychange', () => page && !document.hidden && refresh());
poll();
