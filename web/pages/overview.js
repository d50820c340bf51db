/** @import { Page } from '../components/ui.js' */
/** @import { Concern } from '../components/verdict.js' */
import { address, choosesDatabase, known, link, may, post, refreshOverview } from '../api.js';
import { Chart, sum } from '../components/chart.js';
import { ask, report } from '../components/dialogs.js';
import { h } from '../components/dom.js';
import { icon } from '../components/icons.js';
import { concernText, modemBadges, quotaSummary, signal } from '../components/states.js';
import { NONE, button, card, figure, grid, heading } from '../components/ui.js';
import { concerns, verdict } from '../components/verdict.js';
import { duration, number, t, term } from '../i18n/words.js';

const RANGES = /** @type {const} */ (['5m', '1h', '24h']);
const OUTCOMES = /** @type {const} */ ([
  'delivered',
  'undelivered',
  'failed',
  'expired',
  'unknown',
]);
const MOST_CONCERNS = 6;

const pauseAll = () =>
  ask({
    title: t('pauseAll.title'),
    verb: t('pauseAll'),
    view: () => [h('p', null, t('pauseAll.text'))],
    action: () =>
      post(address('pause'))
        .then(refreshOverview)
        .then(() => t('pauseAll.done')),
  });

const resumeAll = () => report(post(address('resume')).then(refreshOverview), t('resumeAll.done'));

/** @param {Concern} concern */
const concernView = (concern) =>
  h(
    'li',
    { class: concern.tone },
    icon(concern.tone),
    h('div', null, concernText(concern)),
    concern.href && h('a.button', { href: concern.href }, t('review')),
  );

/** They are for somebody to decide on, and say nothing of whether messages flow.
 * @returns {Concern[]} */
const unknownMessages = () =>
  known.overview.databases
    .filter(({ unknown }) => unknown)
    .map(({ name, unknown: n }) => ({
      tone: 'info',
      title: t(choosesDatabase() ? 'problem.unknownIn' : 'problem.unknown', { n, name }),
      advice: t('advice.unknown'),
      href: link('messages', { database: name, status: 'unknown' }),
    }));

/** @param {number} concernCount */
function summary(concernCount) {
  const { modems, modems_ready, databases, databases_ready } = known.overview.verdict;
  return [
    modems > 0 && t('verdict.modems', { ready: modems_ready, n: modems }),
    t('verdict.databases', { ready: databases_ready, n: databases }),
    concernCount > 0 && t('verdict.concerns', { n: concernCount }),
    !concernCount && verdict().tone === 'good' && t('verdict.noConcerns'),
  ]
    .filter(Boolean)
    .join(' · ');
}

function verdictView() {
  const { state, tone, title, why } = verdict();
  const { paused } = known.overview;
  const found = state === 'lost' ? [] : [...concerns(), ...unknownMessages()];
  return h(
    'section.card.verdict',
    null,
    h(
      'header',
      { class: tone },
      icon(tone),
      h(
        'div',
        null,
        h('h2', null, title),
        why && h('p', null, why),
        state !== 'lost' && h('p', null, summary(found.length)),
      ),
      may('admin') &&
        state !== 'lost' &&
        (paused
          ? button(t('resumeAll'), resumeAll, { icon: 'play', class: 'primary' })
          : button(t('pauseAll'), pauseAll, { icon: 'pause' })),
    ),
    h(
      'ul.concerns',
      { 'aria-label': t('attention') },
      found.slice(0, MOST_CONCERNS).map(concernView),
    ),
    found.length > MOST_CONCERNS &&
      h(
        'details',
        null,
        h('summary', null, t('verdict.more', { n: found.length - MOST_CONCERNS })),
        h('ul.concerns', null, found.slice(MOST_CONCERNS).map(concernView)),
      ),
  );
}

function drainNote() {
  const {
    queue,
    verdict: { state, other_nodes: others },
  } = known.overview;
  if (queue.stale) return t('figure.partly');
  if (!queue.waiting) return t('figure.nothingWaits');
  if (queue.drain_seconds !== null) return t(others ? 'figure.drainHere' : 'figure.drainPace');
  return t(['sending', 'ready'].includes(state) ? 'figure.drainSoon' : 'figure.drainUntold');
}

function queueFigures() {
  const { queue } = known.overview;
  const { waiting, scheduled, stale, oldest_wait_seconds: oldest, drain_seconds: drain } = queue;
  if (waiting === null)
    return [t('figure.waiting'), t('figure.oldest'), t('figure.drain')].map((label) =>
      figure(label, t('figure.notKnown'), t('figure.noAnswer')),
    );
  const atLeast = queue.capped || stale ? '≥ ' : '';
  const noted = (/** @type {string} */ note) => (stale ? t('figure.partly') : note);
  return [
    figure(
      t('figure.waiting'),
      atLeast + number(waiting),
      noted(t(scheduled ? 'figure.scheduled' : 'figure.due', { n: scheduled })),
    ),
    figure(
      t('figure.oldest'),
      oldest === null ? NONE : duration(oldest),
      noted(t(waiting ? 'figure.oldestNote' : 'figure.nothingWaits')),
    ),
    figure(
      t('figure.drain'),
      waiting && drain !== null ? atLeast + duration(drain) : NONE,
      drainNote(),
    ),
  ];
}

function figures() {
  const { series, parts_per_minute: pace } = known.overview;
  return h(
    'dl.card.figures',
    null,
    queueFigures(),
    figure(
      t('figure.pace'),
      number(pace),
      t('figure.sent', { n: sum(series.sent), range: term('range', known.range) }),
    ),
  );
}

const rangePicker = () =>
  h(
    'div.segments',
    { role: 'group', 'aria-label': t('range') },
    RANGES.map((range) =>
      button(
        t(`range.${range}`),
        () => {
          known.range = range;
          refreshOverview();
        },
        { 'aria-pressed': range === known.range },
      ),
    ),
  );

const modemTable = () =>
  grid(
    t('nav.modems'),
    [
      { title: t('modem'), style: 'lead', cell: (modem) => h('strong', null, modem.name) },
      { title: t('state'), style: 'end', cell: modemBadges },
      { title: t('modem.signal'), style: 'bare', cell: signal },
      { title: t('modem.operator'), style: 'minor', cell: (modem) => modem.operator || NONE },
      { title: t('modem.quota'), style: 'minor', cell: quotaSummary },
      { title: t('modem.sent'), style: 'amount', cell: (modem) => number(modem.parts_sent) },
      { title: t('modem.failed'), style: 'amount', cell: (modem) => number(modem.parts_failed) },
    ],
    known.overview.modems,
    (modem) => ({ key: modem.name }),
  );

/** @returns {Page} */
export function overviewPage() {
  const throughput = new Chart('lines');
  const outcomes = new Chart('bars');

  function charts() {
    const { series } = known.overview;
    const span = {
      start: Date.parse(series.start),
      step: series.step_seconds * 1000,
      since: Date.parse(series.since),
    };
    const traffic = [
      { name: 'parts', label: t('chart.parts'), values: series.parts },
      { name: 'received', label: t('chart.received'), values: series.received },
    ];
    const ends = OUTCOMES.map((name) => ({
      name,
      label: t(`state.${name}`),
      values: series[name],
    }));
    return h(
      'div.pair',
      null,
      throughput.view(t('chart.throughput'), traffic, span),
      outcomes.view(t('chart.outcomes'), ends, span),
    );
  }

  return {
    view: () => [
      heading(t('nav.overview'), rangePicker()),
      verdictView(),
      figures(),
      charts(),
      known.overview.modems.length > 0 &&
        card(t('nav.modems'), h('a', { href: '#/modems' }, t('details')), modemTable()),
    ],
  };
}
