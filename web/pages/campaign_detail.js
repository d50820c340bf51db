/* One campaign: its progress, failures and replies, and stopping it. */
/** @import { Campaign, CampaignChanged, CampaignDetail } from '#api' */
/** @import { Page } from '../components/ui.js' */
import { Latest, addressOf, get, known, link, may, post, table } from '../api.js';
import { ask } from '../components/dialogs.js';
import { h } from '../components/dom.js';
import { icon } from '../components/icons.js';
import { phoneLink } from '../components/message.js';
import {
  NONE,
  badge,
  button,
  card,
  empty,
  facts,
  failureNotice,
  foreign,
  grid,
  heading,
  loading,
  messageText,
  notice,
  time,
} from '../components/ui.js';
import { clock, duration, fullTime, number, t, term } from '../i18n/words.js';

/** @typedef {keyof Campaign['counts']} Status */
/** @typedef {'pause' | 'resume' | 'reopen' | 'cancel'} Action */

/** @type {[Status, string][]} In the order of the bar. */
const FINISHED = [
  ['delivered', 'good'],
  ['sent', 'info'],
  ['unknown', 'warn'],
  ['undelivered', 'bad'],
  ['failed', 'bad'],
  ['expired', 'bad'],
  ['cancelled', 'grey'],
  ['other', 'grey'],
];
/** @type {Status[]} */
const FAILURES = ['failed', 'undelivered', 'expired', 'unknown'];
/** @type {Record<Campaign['state'], Action[]>} */
const ACTIONS = {
  running: ['pause', 'cancel'],
  scheduled: ['pause', 'cancel'],
  paused: ['resume', 'cancel'],
  finished: [],
  cancelling: [],
  cancelled: ['reopen'],
};

/** @param {string} name @param {string} [action] */
const campaignAddress = (name, action) =>
  addressOf('campaigns', name, action, { database: known.database });

/** @param {Campaign} campaign */
export function stateBadge({ state }) {
  const own = term('campaigns.state', state);
  const tone = state === 'running' ? 'info' : state === 'finished' && 'good';
  return own ? h('span.badge', { class: tone }, own) : badge(state);
}

/** @param {Campaign} campaign */
export function outcomeBar({ counts, total }) {
  let start = 0;
  return h(
    'svg.outcomes',
    { 'aria-hidden': true },
    FINISHED.map(([status, tone]) => {
      const width = total && (100 * counts[status]) / total;
      start += width;
      return h('rect', { class: tone, x: `${start - width}%`, width: `${width}%`, height: '100%' });
    }),
  );
}

/** @param {Campaign} campaign */
export const doneText = ({ total, waiting }) =>
  t('campaigns.done', { done: total - waiting, total });

/** @param {Campaign} campaign */
export function timeLeft({ state, seconds_left: seconds }) {
  if (state !== 'running') return NONE;
  return seconds === null
    ? t('campaigns.notKnown')
    : t('campaigns.about', { time: duration(seconds) });
}

/** @param {Campaign} campaign */
const expiryNotice = ({ expires_at: at }) =>
  at && notice('warn', t('campaigns.expires', { time: fullTime(at) }));

/** @param {Action} action @param {() => Campaign} current @param {() => Promise<unknown>} refresh */
function confirmAction(action, current, refresh) {
  const stops = action === 'pause' || action === 'cancel';
  const url = campaignAddress(current().name, stops ? action : 'resume');
  ask({
    title: t(`campaigns.${action}.title`),
    verb: t(`campaigns.${action}`),
    danger: action === 'cancel',
    view: () => [
      h('div.addressee', null, foreign(current().name)),
      h('p', null, t(`campaigns.${action}.text`, { n: current().waiting })),
      stops && h('p', null, t('campaigns.inFlight')),
      action === 'pause' && expiryNotice(current()),
    ],
    async action() {
      /** @type {CampaignChanged} */
      const { unconfirmed } = await post(url);
      await refresh();
      return stops && unconfirmed.length
        ? { tone: 'warn', text: t('campaigns.unconfirmed', { nodes: unconfirmed.join(', ') }) }
        : t(`campaigns.${action}.done`);
    },
  });
}

/** @param {Campaign} campaign */
function stateNotices(campaign) {
  const { state, changed_at: at, changed_by: name } = campaign;
  if (!at || !['paused', 'cancelling', 'cancelled'].includes(state)) return null;
  return [
    notice(
      'info',
      t(state === 'paused' ? 'campaigns.isPaused' : 'campaigns.isCancelled', {
        time: fullTime(at),
      }),
      name && ` ${t('campaigns.changedBy', { name })}`,
    ),
    state === 'paused' && expiryNotice(campaign),
  ];
}

/** @param {Campaign} campaign @param {Status} status */
function countLink({ name, counts }, status) {
  const href = link('messages', { campaign: name, status: status === 'other' ? '' : status });
  return (
    counts[status] > 0 &&
    h('a', { href }, badge(status), h('strong.number', null, number(counts[status])))
  );
}

/** @param {Campaign} campaign */
function progressCard(campaign) {
  const { state, per_minute: pace, finish_at: finish } = campaign;
  /** @type {Status[]} */
  const statuses = [...FINISHED.map(([status]) => status), 'sending', 'queued'];
  return card(
    doneText(campaign),
    stateBadge(campaign),
    h(
      'div.padded',
      null,
      outcomeBar(campaign),
      h(
        'div.campaign-counts',
        null,
        statuses.map((status) => countLink(campaign, status)),
      ),
      facts([
        [
          t('campaigns.timeLeft'),
          state === 'running' && [
            timeLeft(campaign),
            !finish && h('div.hint', null, t('campaigns.notKnownHint')),
          ],
        ],
        [t('campaigns.finishAt'), finish && time(finish)],
        [t('campaigns.pace'), pace && t('campaigns.perMinute', { n: pace })],
        [t('campaigns.startsAt'), campaign.scheduled_at && time(campaign.scheduled_at)],
        [t('campaigns.lastSent'), campaign.last_sent_at && time(campaign.last_sent_at)],
        [t('created'), campaign.created_at && time(campaign.created_at)],
        [t('campaigns.createdBy'), campaign.created_by && foreign(campaign.created_by)],
        [t('campaigns.firstText'), campaign.body !== null && messageText(campaign.body, 'whole')],
      ]),
      h('div.hint', null, t('campaigns.countedAt', { time: clock(campaign.counted_at) })),
    ),
  );
}

/** @param {CampaignDetail} campaign */
function failuresCard({ name, counts, failures }) {
  const download = (/** @type {Status} */ status) =>
    counts[status] > 0 &&
    h(
      'a.button.small',
      { href: table('export/messages.xlsx', { campaign: name, status }), download: '' },
      icon('download'),
      t('campaigns.download', { status: term('state', status), n: counts[status] }),
    );
  const reasons = grid(
    t('campaigns.failures'),
    [
      { title: t('state'), style: 'lead', cell: ({ status }) => badge(status) },
      {
        title: t('reason'),
        style: 'wide',
        cell: ({ error_code: code, error_text: text }) =>
          term('error', code) ?? foreign(text ?? code ?? NONE),
      },
      { title: t('campaigns.count'), style: 'amount end', cell: ({ count }) => number(count) },
    ],
    failures,
  );
  return card(
    t('campaigns.failures'),
    null,
    failures.length
      ? h('div.campaign-failures', null, reasons, h('div.actions', null, FAILURES.map(download)))
      : empty('good', t('campaigns.noFailures')),
  );
}

/** @param {CampaignDetail['replies']} replies */
function replyCount({ count, complete, latest }) {
  if (!complete) return t('campaigns.counting', { n: count });
  return count > latest.length
    ? t('campaigns.latestOf', { shown: latest.length, n: count })
    : number(count);
}

/** @param {CampaignDetail} campaign */
const repliesCard = ({ replies }) =>
  card(
    t('campaigns.replies'),
    h('span.muted', null, replyCount(replies)),
    replies.latest.length
      ? grid(
          t('campaigns.replies'),
          [
            { title: t('sender'), style: 'lead', cell: ({ sender }) => phoneLink(sender) },
            { title: t('text'), style: 'wide', cell: ({ body }) => messageText(body, 'clipped') },
            { title: t('received'), style: 'amount end', cell: (reply) => time(reply.received_at) },
          ],
          replies.latest,
          ({ id }) => ({ key: id }),
        )
      : replies.complete && empty('inbox', t('campaigns.noReplies')),
  );

/** @param {string} name @returns {Page} */
export function campaignDetailPage(name) {
  /** @type {Latest<CampaignDetail>} */
  const latest = new Latest();
  const load = () => latest.ask(() => get(campaignAddress(name)));
  load();

  function content() {
    const { value, failure } = latest;
    if (failure?.code === 'not_found') return empty('campaigns', t('campaigns.missing', { name }));
    if (!value) return failure ? failureNotice(failure) : loading();
    return [
      failureNotice(failure),
      stateNotices(value),
      progressCard(value),
      failuresCard(value),
      repliesCard(value),
    ];
  }

  /** @param {CampaignDetail} shown */
  const actions = (shown) =>
    ACTIONS[shown.state].map((action) =>
      button(
        t(`campaigns.${action}`),
        () => confirmAction(action, () => latest.value ?? shown, load),
        { class: action === 'resume' && 'primary', key: action },
      ),
    );

  return {
    refresh: () => latest.busy || load(),
    view: () => [
      h(
        'div.campaign-name',
        null,
        heading(
          name,
          h('a.button.quiet', { href: link('campaigns') }, t('campaigns.all')),
          may('sender') && latest.value && actions(latest.value),
        ),
      ),
      content(),
    ],
  };
}
