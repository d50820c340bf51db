/* The list of campaigns. */
/** @import { Campaign } from '#api' */
/** @import { Page } from '../components/ui.js' */
import { Latest, campaignLink, get, link, may, table } from '../api.js';
import {
  campaignDetailPage,
  doneText,
  outcomeBar,
  stateBadge,
  timeLeft,
} from './campaign_detail.js';
import { h } from '../components/dom.js';
import { notePlace } from '../components/place.js';
import {
  bind,
  button,
  databasePicker,
  empty,
  failureNotice,
  foreign,
  grid,
  heading,
  loading,
  notice,
  searchBox,
  time,
} from '../components/ui.js';
import { t } from '../i18n/words.js';

const TYPING_MS = 250;

/** @param {Campaign[]} campaigns */
const rowsOf = (campaigns) =>
  grid(
    t('nav.campaigns'),
    [
      {
        title: t('campaigns.name'),
        style: 'lead',
        cell: ({ name }) => h('a', { href: campaignLink(name), title: name }, foreign(name)),
      },
      { title: t('state'), style: 'end', cell: stateBadge },
      {
        title: t('campaigns.progress'),
        style: 'wide',
        cell: (campaign) => [outcomeBar(campaign), h('div.hint', null, doneText(campaign))],
      },
      { title: t('campaigns.timeLeft'), cell: timeLeft },
      { title: t('created'), style: 'amount', cell: (campaign) => time(campaign.created_at) },
    ],
    campaigns,
    ({ name }) => ({ key: name }),
  );

/** @param {URLSearchParams} query @returns {Page} */
function listPage(query) {
  /** @type {Latest<{ campaigns: Campaign[], next: string | null, partial: boolean }>} */
  const latest = new Latest();
  const filter = { search: query.get('search') ?? '' };
  /** @type {string[]} Where each page after the first begins. */
  let trail = [];
  const load = (delay = 0) =>
    latest.ask(() => get(table('campaigns', { ...filter, after: trail.at(-1) })), delay);

  function search() {
    trail = [];
    notePlace(filter);
    load(TYPING_MS);
  }

  /** @param {string[]} to */
  function turn(to) {
    trail = to;
    load();
  }

  /** @param {string | null} next */
  const pager = (next) =>
    (next || trail.length > 0) &&
    h(
      'footer.pager',
      null,
      button(t('campaigns.newer'), () => turn(trail.slice(0, -1)), { disabled: !trail.length }),
      button(t('campaigns.older'), () => next && turn([...trail, next]), {
        disabled: !next || trail.includes(next),
      }),
    );

  function content() {
    const { value, failure } = latest;
    if (!value) return !failure && loading();
    if (value.campaigns.length) return [rowsOf(value.campaigns), pager(value.next)];
    return filter.search
      ? empty('find', t('campaigns.noMatch'))
      : empty('campaigns', t('campaigns.none'), t('campaigns.noneHint'));
  }

  load();
  return {
    refresh: () => latest.busy || load(),
    view: () => [
      heading(
        t('nav.campaigns'),
        databasePicker(() => {
          latest.clear();
          search();
        }),
        may('sender') && h('a.button.primary', { href: link('campaign') }, t('campaigns.new')),
      ),
      failureNotice(latest.failure),
      latest.value?.partial && notice('warn', t('campaigns.partial')),
      h(
        'div.card',
        null,
        h(
          'div.toolbar',
          null,
          searchBox(t('campaigns.search'), { ...bind(filter, 'search', search), maxlength: 100 }),
        ),
        content(),
      ),
    ],
  };
}

/** @param {URLSearchParams} query @param {string} name @returns {Page} */
export const campaignsPage = (query, name) => (name ? campaignDetailPage(name) : listPage(query));
