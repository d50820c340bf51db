/* One message: its status and text in a list, and all about it in a drawer. */
/** @import { Attempt, Message, Received } from '#api' */
import { Latest, get, known, link, may, messageAddress } from '../api.js';
import { actionsFor, change } from './bulk.js';
import { openDialog } from './dialogs.js';
import { h } from './dom.js';
import { here, notePlace, place } from './place.js';
import {
  badge,
  button,
  facts,
  failureNotice,
  foreign,
  loading,
  messageText,
  notice,
  time,
} from './ui.js';
import { fullTime, shortTime, t, term } from '../i18n/words.js';

const ICONS = /** @type {const} */ ({ cancel: 'close', resend: 'again', dismiss: 'good' });

/** @param {Message} message */
const isScheduled = ({ status, send_at: due }) =>
  status === 'queued' && !!due && Date.parse(due) > Date.parse(known.overview.now);
/** @param {Message} message */
export const reason = ({ error_code: code, error_text: text }) =>
  term('error', code) ?? text ?? code;

/** @param {Message} message */
function advice({ error_code: code }) {
  const phrase = term('errorAdvice', code);
  return phrase && h('p', null, phrase);
}

/** @param {Message} message */
export const statusBadge = (message) =>
  isScheduled(message)
    ? h(
        'span.badge',
        { title: fullTime(message.send_at ?? '') },
        t('scheduledFor', { time: shortTime(message.send_at ?? '') }),
      )
    : h('span.badges', null, badge(message.status), message.replaced && badge('replaced'));

/** @param {Received} message @param {string} style */
export const receivedText = ({ body, data, complete }, style) => [
  (!data || body) && messageText(body, style),
  data && [
    h('span.tag', null, t('inbox.binary', { n: data.length / 2 })),
    h('code.foreign', null, data),
  ],
  !complete && h('div.reason', null, t('inbox.incomplete')),
];

/** @param {string} phone */
export const phoneLink = (phone) =>
  h(
    'a',
    { href: link('find', { phone }), title: t('find.conversation') },
    foreign(phone, 'number'),
  );

/** A message that was just queued, read again until its status is final. */
export class FollowedMessage {
  /** @type {Latest<Message>} */
  #latest = new Latest();
  #queued;
  since = Date.now();

  /** @param {Message} queued */
  constructor(queued) {
    this.#queued = queued;
  }

  get message() {
    return this.#latest.value ?? this.#queued;
  }

  load = () => this.#latest.ask(() => get(messageAddress(this.#queued)));

  refresh() {
    if (!this.#latest.busy && ['queued', 'sending', 'sent'].includes(this.message.status))
      this.load();
  }
}

/** @param {Attempt} attempt */
function attemptView({ part, state, at, modem, reference, report_status: status, ...attempt }) {
  const notes = [
    modem,
    reference !== null && t('attempt.reference', { reference }),
    status !== null &&
      t('attempt.report', { status: status.toString(16).toUpperCase().padStart(2, '0') }),
  ];
  return h(
    'li',
    null,
    h('strong', null, t('attempt.part', { part })),
    badge(state),
    time(at),
    h(
      'p.muted',
      null,
      notes.filter(Boolean).join(' · '),
      attempt.reported_at && [' · ', time(attempt.reported_at)],
    ),
    attempt.error_text && h('p.detail', { lang: 'en' }, attempt.error_text),
  );
}

/** @param {Message} message */
function messageFacts(message) {
  const when = (/** @type {string | null} */ value) => value && fullTime(value);
  return facts([
    [t('created'), when(message.created_at)],
    [t('send.at'), when(message.send_at)],
    [t('state.sent'), when(message.sent_at)],
    [t('state.delivered'), when(message.delivered_at)],
    [t('send.expires'), when(message.expires_at)],
    [t('modem'), message.modem],
    [t('node'), message.node],
    [t('send.route'), message.route && foreign(message.route)],
    [t('parts'), message.parts],
    [t('attempts'), message.attempts],
    [t('send.priority'), message.priority],
    [
      t('send.options'),
      [message.want_report && t('send.report'), message.flash && t('send.flash')]
        .filter(Boolean)
        .join(' · '),
    ],
    [t('clientRef'), message.client_ref && foreign(message.client_ref)],
    [t('filter.campaign'), message.campaign && foreign(message.campaign)],
    [t('filter.created_by'), message.created_by && foreign(message.created_by)],
    [t('database'), message.database],
  ]);
}

/** @param {Message} message @param {() => unknown} changed */
const messageView = (message, changed) => [
  h('div.addressee', null, phoneLink(message.recipient), statusBadge(message)),
  messageText(message.body, 'bubble'),
  message.replaced && notice('info', t('replaced.text')),
  (message.error_code || message.error_text) &&
    notice(
      ['failed', 'undelivered'].includes(message.status) ? 'bad' : 'warn',
      h('strong', null, reason(message)),
      advice(message),
      h(
        'p.detail',
        { lang: 'en' },
        [message.error_code, message.error_text].filter(Boolean).join(': '),
      ),
    ),
  may('sender') &&
    h(
      'div.actions',
      null,
      actionsFor(message.status).map((action) =>
        button(t(action), () => change(action, [message], changed), {
          icon: ICONS[action],
          key: action,
        }),
      ),
    ),
  messageFacts(message),
];

/** @param {Attempt[]} attempts */
const attemptsView = (attempts) => [
  h('h3', null, t('attempts.title')),
  attempts.length
    ? h('ol.attempts', null, attempts.map(attemptView))
    : h('p.muted', null, t('attempts.none')),
];

/** Opens the message that the address names.
 * @param {string} id @param {Message} [listed] @param {() => unknown} [changed] */
export function openMessage(id, listed, changed) {
  /** @type {Latest<[Message, { attempts: Attempt[] }]>} */
  const answer = new Latest();
  const database = listed?.database ?? known.database;
  const read = (action = '') => get(messageAddress({ id, database }, action));
  const load = () => answer.ask(() => Promise.all([read(), read('attempts')]));

  function view() {
    const { value, failure } = answer;
    const [message, tried] = value ?? [listed];
    if (failure?.code === 'not_found') return notice('warn', t('message.gone'));
    return [
      failureNotice(failure),
      message && messageView(message, () => Promise.all([load(), changed?.()])),
      tried ? attemptsView(tried.attempts) : !failure && loading(),
    ];
  }

  const dialog = openDialog({
    title: t('message.title', { id }),
    style: 'drawer',
    view,
    refresh: () => answer.busy || load(),
  });
  dialog.addEventListener('close', () => {
    if (place().query.get('open') === id && !document.querySelector('.drawer[open]'))
      notePlace({ open: '' });
  });
}

/** The browser's Back closes it. @param {Message} listed @param {() => unknown} [changed] */
export function showMessage(listed, changed) {
  history.pushState(null, '', here({ open: listed.id }));
  openMessage(String(listed.id), listed, changed);
}
