/** @import { Modem } from '#api' */
/** @import { Child } from '../components/dom.js' */
/** @import { Page } from '../components/ui.js' */
import { Latest, address, get, known, may, post, refreshOverview } from '../api.js';
import { composeDialog } from '../components/compose.js';
import { ask, openDialog, report } from '../components/dialogs.js';
import { drawNow, h } from '../components/dom.js';
import { modemBadges, problemNotices, quotas, signal } from '../components/states.js';
import {
  button,
  empty,
  facts,
  failureNotice,
  foreign,
  heading,
  loading,
  notice,
  time,
} from '../components/ui.js';
import { creditDialog, modemAddress, ussdDialog } from '../components/ussd.js';
import { amount, clock, fullTime, number, shortTime, t, term } from '../i18n/words.js';

/** @param {Modem} modem */
const nounOf = ({ kind }) => (kind === 'smpp' ? 'link' : 'modem');

/** On its network, or bound. @param {Modem} modem */
const isOnline = ({ state }) => ['ready', 'paused', 'limited', 'failing'].includes(state);

/** @param {Modem} modem @param {'pause' | 'resume'} action */
const pauseOrResume = (modem, action) =>
  report(
    post(modemAddress(modem, action)).then(refreshOverview),
    t(`${nounOf(modem)}.${action}.done`, { name: modem.name }),
  );

/** @param {Modem} modem */
const reset = (modem) =>
  ask({
    title: t(`${nounOf(modem)}.reset.title`, { name: modem.name }),
    verb: t('modem.reset'),
    danger: true,
    view: () => [h('p', null, t(`${nounOf(modem)}.reset.text`))],
    action: () =>
      post(modemAddress(modem, 'reset'))
        .then(refreshOverview)
        .then(() => t(`${nounOf(modem)}.reset.done`, { name: modem.name })),
  });

/** @param {Modem} modem */
function showDialogue(modem) {
  /** @type {Latest<{ lines: { at: string, sent: boolean, text: string }[] }>} */
  const answer = new Latest();
  const log = () => document.querySelector('.dialogue');
  const atEnd = (box = log()) => !box || box.scrollTop + box.clientHeight >= box.scrollHeight - 8;
  // Old lines drop off the top, so it stands still for someone who is reading or copying them.
  async function refresh() {
    if (answer.busy || !atEnd() || getSelection()?.toString()) return;
    await answer.ask(() => get(modemAddress(modem, 'dialogue')));
    drawNow();
    log()?.scrollTo(0, Number.MAX_SAFE_INTEGER);
  }
  const lines = () =>
    answer.value?.lines.map(({ at, sent, text }) =>
      h(
        'div',
        { class: sent && 'ours' },
        h('time', null, clock(at)),
        sent ? '→' : '←',
        foreign(text),
      ),
    );
  openDialog({
    title: t('dialogue.title', { name: modem.name }),
    style: 'broad',
    refresh,
    view: () => [
      h('p.muted', null, t('dialogue.note')),
      failureNotice(answer.failure),
      !answer.value
        ? !answer.failure && loading()
        : h(
            'div.dialogue',
            { tabindex: 0, role: 'group', 'aria-label': t('dialogue') },
            answer.value.lines.length ? lines() : t('dialogue.empty'),
          ),
    ],
  });
}

/** @param {Modem} modem */
function actions(modem) {
  const action = modem.paused ? 'resume' : 'pause';
  const test = () =>
    composeDialog(t('modem.test.title', { name: modem.name }), {
      route: modem.name,
      body: t('modem.test.body', { name: modem.name }),
      priority: '1',
    });
  const offline = { disabled: !isOnline(modem) };
  return h(
    'footer.actions',
    null,
    may('admin') &&
      button(t(`modem.${action}`), () => pauseOrResume(modem, action), {
        icon: action === 'pause' ? 'pause' : 'play',
      }),
    button(t('modem.test'), test),
    may('admin') &&
      modem.kind === 'modem' && [
        modem.credit && button(t('credit.check'), () => creditDialog(modem), offline),
        button('USSD', () => ussdDialog(modem), offline),
        button(t('dialogue'), () => showDialogue(modem)),
      ],
    may('admin') &&
      button(t('modem.reset'), () => reset(modem), {
        disabled: modem.kind === 'modem' && modem.state === 'absent',
      }),
  );
}

/** @param {Modem} modem */
function creditView({ credit }) {
  if (!credit) return null;
  if (credit.amount === null || !credit.checked_at)
    return h('span.muted', null, t('credit.unknown'));
  return [
    h('strong.credit', { class: credit.low && 'warn' }, amount(credit.amount)),
    ' ',
    h(
      'span.muted',
      { title: fullTime(credit.checked_at) },
      t('credit.at', { time: shortTime(credit.checked_at) }),
    ),
  ];
}

/** What modems and links share. @param {Modem} modem @returns {[string, Child][]} */
const workFacts = (modem) => [
  [t('modem.since'), !isOnline(modem) && time(modem.since)],
  [t('modem.quota'), quotas(modem)],
  [
    t('modem.parts'),
    t('modem.counts', {
      sent: number(modem.parts_sent),
      failed: number(modem.parts_failed),
      received: number(modem.parts_received),
    }),
  ],
];

/** @param {Modem} link */
const linkFacts = (link) =>
  facts([
    [t('link.host'), link.device && h('code', null, link.device)],
    [
      t('link.bind'),
      isOnline(link) ? t('link.bound', { mode: term('bind', link.bind) }) : t('link.unbound'),
    ],
    [t('link.window'), t('link.inFlight', { used: link.in_flight, most: link.window })],
    ...workFacts(link),
  ]);

/** @param {Modem} modem */
function modemFacts(modem) {
  const network = [modem.operator, modem.technology, modem.roaming && t('modem.roaming')];
  const isAway = ['absent', 'silent'].includes(modem.state);
  return [
    facts([
      [t('modem.signal'), signal(modem)],
      [t('modem.operator'), network.filter(Boolean).join(' · ')],
      [t('credit'), creditView(modem)],
      ...workFacts(modem),
      [t('modem.device'), modem.device && h('code', null, modem.device)],
    ]),
    isAway && modem.imei && h('h3', null, t('modem.lastSeen')),
    facts([
      [t('number'), modem.number],
      [t('modem.sim'), modem.iccid],
      [t('modem.model'), modem.model || modem.family],
      ['IMEI', modem.imei],
    ]),
  ];
}

/** @param {Modem} modem */
function modemCard(modem) {
  const { name, kind } = modem;
  return h(
    'section.card.modem',
    { key: name, 'aria-label': name },
    h(
      'header',
      null,
      h('h2', null, name, kind === 'smpp' && h('span.tag', null, 'SMPP')),
      modemBadges(modem),
    ),
    h(
      'div.padded',
      null,
      problemNotices('modem', name),
      kind === 'smpp' ? linkFacts(modem) : modemFacts(modem),
    ),
    may('sender') && actions(modem),
  );
}

/** An account of one database is not told of the modems, which others may share. */
function noModems() {
  const { modems: n, modems_ready: ready } = known.overview.verdict;
  if (known.session.database && n)
    return empty('modems', t('verdict.modems', { ready, n }), t('modem.hidden'));
  if (known.session.database) return empty('modems', t('verdictCause.no_modem'));
  return empty(
    'modems',
    t('problem.no_modem'),
    may('admin') ? h('a.button', { href: '#/setup' }, t('modem.add')) : t('advice.no_modem'),
  );
}

/** @returns {Page} */
export const modemsPage = () => ({
  view: () => [
    heading(
      t('nav.modems'),
      may('admin') &&
        button(
          t('reload'),
          () => report(post(address('reload')).then(refreshOverview), t('reload.done')),
          { icon: 'again' },
        ),
    ),
    known.overview.paused &&
      notice(
        'warn',
        t('verdict.paused.text'),
        ' ',
        h('a', { href: '#/overview' }, t('nav.overview')),
      ),
    known.overview.modems.length
      ? h('div.cards', null, known.overview.modems.map(modemCard))
      : h('div.card', null, noModems()),
  ],
});
