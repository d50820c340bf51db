/** @import { Message } from '#api' */
/** @import { Page } from '../components/ui.js' */
import { known, link, may } from '../api.js';
import { actionsFor, change, changeAll } from '../components/bulk.js';
import { h } from '../components/dom.js';
import { TIME_FILTERS } from '../components/filters.js';
import { Listing } from '../components/listing.js';
import { reason, showMessage, statusBadge } from '../components/message.js';
import {
  NONE,
  button,
  databasePicker,
  empty,
  foreign,
  grid,
  heading,
  messageText,
  notice,
  tabs,
  time,
} from '../components/ui.js';
import { number, t, term } from '../i18n/words.js';

const STATUSES = [
  '',
  'waiting',
  'sent',
  'delivered',
  'undelivered',
  'failed',
  'expired',
  'cancelled',
  'unknown',
];
const FILTERS = [
  'status',
  'recipient',
  'text',
  'modem',
  'client_ref',
  'campaign',
  'created_by',
  ...TIME_FILTERS,
];
const ACTIONS = /** @type {const} */ (['resend', 'dismiss', 'cancel']);

/** @param {Listing<Message>} list */
function statusTabs({ filters: { typed } }) {
  const unknown = known.overview.databases.find(({ name }) => name === known.database)?.unknown;
  return tabs(
    t('state'),
    [...new Set([...STATUSES, typed.status])].map((status) => [
      link('messages', { ...typed, status }),
      [
        status ? (term('state', status) ?? status) : t('all'),
        status === 'unknown' && !!unknown && h('span.count.warn', null, number(unknown)),
      ],
      status === typed.status,
    ]),
  );
}

/** @param {Listing<Message>} list */
function allThatMatch(list) {
  const { query } = list.filters;
  const reload = () => list.reload();
  return (
    may('sender') &&
    query?.status &&
    list.rows.length > 0 &&
    h(
      'div.actions',
      null,
      actionsFor(query.status).map((action) =>
        button(t(`${action}.all`), () => changeAll(action, query, reload), { class: 'small' }),
      ),
    )
  );
}

/** @param {Listing<Message>} list */
function bulkBar(list) {
  const { selected } = list;
  const done = () => {
    list.select(selected, false);
    return list.reload();
  };
  /** @param {typeof ACTIONS[number]} action */
  function offer(action) {
    const able = selected.filter(({ status }) => actionsFor(status).includes(action));
    return (
      able.length > 0 &&
      button(t(`${action}.some`, { n: able.length }), () => change(action, able, done))
    );
  }
  return (
    selected.length > 0 &&
    h(
      'div.bulk',
      { role: 'group', 'aria-label': t('bulk') },
      h('strong', { role: 'status' }, t('bulk.selected', { n: selected.length })),
      ACTIONS.map(offer),
      button(t('bulk.clear'), () => list.select(selected, false), { class: 'quiet' }),
    )
  );
}

/** @param {Listing<Message>} list @param {Message[]} rows @param {string} label */
function selector(list, rows, label) {
  const count = rows.filter((row) => list.isSelected(row)).length;
  return h(
    'label',
    { 'data-title': label },
    h('input', {
      type: 'checkbox',
      'aria-label': label,
      checked: count === rows.length,
      indeterminate: count > 0 && count < rows.length,
      oninput: () => list.select(rows, count < rows.length),
    }),
  );
}

/** @param {Listing<Message>} list */
function messageTable(list) {
  const open = (/** @type {Message} */ message) => showMessage(message, () => list.reload());
  return grid(
    t('nav.messages'),
    [
      may('sender') && {
        title: selector(list, list.rows, t('bulk.page')),
        style: 'pick',
        cell: (message) => selector(list, [message], t('bulk.one', { id: String(message.id) })),
      },
      {
        title: t('recipient'),
        style: 'lead',
        cell: (message) =>
          h(
            'button.link',
            { onclick: () => open(message) },
            foreign(message.recipient.trim() || NONE, 'number'),
          ),
      },
      {
        title: t('text'),
        style: 'wide',
        cell: (message) => [
          messageText(message.body, 'clipped'),
          message.error_code && h('div.reason.clipped', null, reason(message)),
        ],
      },
      { title: t('state'), style: 'end', cell: statusBadge },
      { title: t('modem'), style: 'minor', cell: ({ modem }) => foreign(modem ?? NONE) },
      { title: t('parts'), style: 'amount minor', cell: ({ parts }) => parts ?? NONE },
      { title: t('created'), style: 'amount bare', cell: (message) => time(message.created_at) },
    ],
    list.rows,
    (message) => ({
      key: message.id,
      class: list.isSelected(message) ? 'opens selected' : 'opens',
      onclick(/** @type {Event} */ { target }) {
        const onControl = /** @type {Element} */ (target).closest('button, .pick');
        if (!onControl && !getSelection()?.toString()) open(message);
      },
    }),
  );
}

/** @param {string} status */
function blank(status) {
  if (status === 'unknown') return empty('good', t('unknown.none'));
  if (status) return empty('messages', t('messages.noneSuch'));
  return empty(
    'messages',
    t('messages.none'),
    t('messages.none.text'),
    may('sender') && h('a.button', { href: link('send') }, t('send.title')),
  );
}

/** @param {URLSearchParams} query @returns {Page} */
export function messagesPage(query) {
  /** @type {Listing<Message>} */
  const list = new Listing('messages', FILTERS, query, ({ id }) => String(id));
  const { filters } = list;
  return {
    refresh: () => list.refresh(),
    close: () => list.close(),
    view: () => [
      heading(t('nav.messages'), databasePicker(list.search), list.exportLinks()),
      statusTabs(list),
      filters.typed.status === 'unknown' &&
        notice('warn', h('strong', null, t('unknown.title')), h('p', null, t('unknown.text'))),
      h(
        'div.card.list',
        null,
        filters.view(
          [
            filters.searchBox('recipient', t('search.number')),
            may('sender') && filters.searchBox('text', t('search.text')),
          ],
          ['client_ref', 'campaign', 'created_by'].map((name) => filters.textField(name)),
        ),
        allThatMatch(list),
        list.view(messageTable(list), blank(filters.typed.status)),
      ),
      bulkBar(list),
    ],
  };
}
