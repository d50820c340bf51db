/* How a modem or a database stands: its state, its problems, its signal and its quotas. */
/** @import { Database, Modem } from '#api' */
/** @import { Concern } from './verdict.js' */
import { h } from './dom.js';
import { NONE, badge, gauge, notice } from './ui.js';
import { concernsOf } from './verdict.js';
import { t } from '../i18n/words.js';

const SPANS = /** @type {const} */ (['minute', 'hour', 'day', 'month']);
const BAR_DBM = [-110, -95, -85, -75];

/** @param {Concern} concern */
export const concernText = ({ title, advice, detail }) => [
  h('strong', null, title),
  advice && h('p', null, advice),
  detail && h('p.detail', null, detail),
];

/** @param {'modem' | 'database'} kind @param {string} name */
export const problemNotices = (kind, name) =>
  concernsOf(kind, name).map((concern) => notice(concern.tone, concernText(concern)));

/** @param {Database} database */
export function databaseBadge({ connected, reason }) {
  if (connected) return badge(reason ? 'erring' : 'connected');
  return badge(reason ? 'disconnected' : 'connecting');
}

/** A pause shows also while the modem has a worse state. @param {Modem} modem */
export const modemBadges = ({ kind, state, paused }) =>
  h(
    'span.badges',
    null,
    badge(kind === 'smpp' && state === 'absent' ? 'away' : state),
    paused && state !== 'paused' && badge('paused'),
  );

/** @param {Modem} modem */
export function signal({ signal_dbm: dbm }) {
  return !dbm
    ? NONE
    : h(
        'span.signal',
        { class: dbm < BAR_DBM[1] && 'warn' },
        h(
          'svg',
          { viewBox: '0 0 15 12', 'aria-hidden': true },
          BAR_DBM.map((least, i) =>
            h('rect', {
              class: dbm >= least && 'lit',
              x: 4 * i,
              y: 9 - 3 * i,
              width: 3,
              height: 3 + 3 * i,
            }),
          ),
        ),
        `${String(dbm).replace('-', '−')} dBm`,
      );
}

/** @param {Modem} modem @param {typeof SPANS[number]} span */
const quota = ({ spent, limits }, span) =>
  h(
    'div.quota',
    null,
    gauge(spent[span], limits[span]),
    t(`quota.${span}`, { used: spent[span], most: limits[span] }),
  );

/** The limit that is nearest to being reached. @param {Modem} modem */
export function quotaSummary(modem) {
  const share = (/** @type {typeof SPANS[number]} */ span) =>
    modem.spent[span] / modem.limits[span];
  const [nearest] = SPANS.filter((span) => modem.limits[span]).sort((a, b) => share(b) - share(a));
  return nearest ? quota(modem, nearest) : h('span.muted', null, t('quota.none'));
}

/** @param {Modem} modem */
export function quotas(modem) {
  const limited = SPANS.filter((span) => modem.limits[span]);
  return limited.length ? limited.map((span) => quota(modem, span)) : t('quota.none');
}
