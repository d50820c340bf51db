/* Everything that went to and came from one phone, and a box to answer it. */
/** @import { Blocked, Message, Received } from '#api' */
import { known, may } from '../api.js';
import { blockDialog, unblockDialog } from './blocking.js';
import { MessageDraft, isNumber } from './compose.js';
import { Submission, tell } from './dialogs.js';
import { h } from './dom.js';
import { reason, receivedText, showMessage, statusBadge } from './message.js';
import { CHEAP_REQUESTS, Search, searchAgain, searchProgress } from './search.js';
import { button, empty, failureNotice, foreign, form, loading, messageText, time } from './ui.js';
import { t } from '../i18n/words.js';

const PAGE_ROWS = 30;

/** @param {Message | Received} row */
const timeOf = (row) =>
  Date.parse(('received_at' in row ? row.received_at : (row.created_at ?? row.sent_at)) ?? '') || 0;

export class Conversation {
  #submission = new Submission();
  #refreshing = false;
  /** @type {MessageDraft | undefined} Made once the inbox has said which modem to answer through. */
  #draft;

  /** @param {string} phone */
  constructor(phone) {
    this.phone = phone;
    /** @type {Search<Message>} */
    this.sent = new Search('messages', { phone }, PAGE_ROWS);
    /** @type {Search<Received>} */
    this.received = new Search('inbox', { phone }, PAGE_ROWS);
    /** @type {Search<Blocked>} */
    this.blocked = new Search('blocklist', { phone }, 1);
    this.loaded = Promise.all(this.#searches.map((search) => search.run()));
  }

  get #searches() {
    return [this.sent, this.received, this.blocked];
  }

  /** The ways in which the rows spell this phone. */
  get spellings() {
    return [
      this.phone,
      ...this.sent.rows.map(({ recipient }) => recipient),
      ...this.received.rows.map(({ sender }) => sender),
      ...this.blocked.rows.map(({ number }) => number),
    ];
  }

  /** A long search is repeated only if `always`. @param {'sent' | 'received' | 'blocked'} name */
  async #renew(name, always = false) {
    /** @type {Search<any>} */
    const shown = this[name];
    if (shown.failure && !shown.running) await shown.run();
    else if (always || (shown.finished && shown.requests <= CHEAP_REQUESTS)) {
      const { wanted } = shown;
      const fresh = await new Search(shown.path, shown.query, wanted).run({
        requests: CHEAP_REQUESTS,
      });
      if (this[name] !== shown || shown.wanted !== wanted || fresh.failure) return;
      shown.stop();
      this[name] = /** @type {Search<any>} */ (fresh);
      if (!fresh.finished) fresh.run();
    }
  }

  async refresh() {
    if (this.#refreshing) return;
    this.#refreshing = true;
    this.#draft?.refresh();
    await Promise.all([this.#renew('sent'), this.#renew('received'), this.#renew('blocked')]);
    this.#refreshing = false;
  }

  close() {
    for (const search of this.#searches) search.stop();
  }

  /** Oldest first. It goes back only as far as both lists do, so that it has no gaps. */
  get #rows() {
    const lists = [this.sent, this.received];
    const ends = lists.map(({ finished, next, rows }) =>
      finished && next ? timeOf(rows[rows.length - 1]) : 0,
    );
    return [...this.received.rows.toReversed(), ...this.sent.rows.toReversed()]
      .filter((row) => timeOf(row) >= Math.max(...ends))
      .sort((a, b) => timeOf(a) - timeOf(b));
  }

  /** @param {Message} message */
  #sentView(message) {
    const open = () => showMessage(message, () => this.#renew('sent', true));
    return h(
      'li.ours',
      { key: `sent ${message.id}` },
      messageText(message.body, 'bubble'),
      message.error_code && h('div.reason', null, reason(message)),
      h(
        'footer',
        null,
        time(message.created_at),
        statusBadge(message),
        h('button.link', { onclick: open }, t('message.title', { id: String(message.id) })),
      ),
    );
  }

  /** @param {Received} message */
  #receivedView(message) {
    return h(
      'li.theirs',
      { key: `received ${message.id}` },
      receivedText(message, 'bubble'),
      h('footer', null, time(message.received_at), t('find.receivedOn', { modem: message.modem })),
    );
  }

  #thread() {
    const lists = [this.sent, this.received];
    const rows = this.#rows;
    if (!rows.length && lists.some(({ running }) => running)) return loading();
    if (!rows.length)
      return lists.every(({ finished }) => finished) && empty('messages', t('find.silent'));
    const earlier = lists.filter(({ finished, next }) => finished && next);
    return h(
      'div.thread',
      { tabindex: 0, role: 'group', 'aria-label': t('find.conversation') },
      h(
        'ol',
        null,
        earlier.length > 0 &&
          h(
            'li.earlier',
            null,
            button(t('find.earlier'), () => earlier.forEach((list) => list.extend(PAGE_ROWS)), {
              class: 'small',
            }),
          ),
        rows.map((row) => ('received_at' in row ? this.#receivedView(row) : this.#sentView(row))),
      ),
    );
  }

  #blockState() {
    const [entry] = this.blocked.rows;
    const renew = () => Promise.all([this.#renew('blocked', true), this.#draft?.lookUp()]);
    if (!this.blocked.finished || (!entry && !isNumber(this.phone))) return null;
    return h(
      'div.actions',
      null,
      h('span.badge', { class: entry && 'bad' }, t(entry ? 'find.blocked' : 'find.notBlocked')),
      entry
        ? may('admin') &&
            button(t('unblock'), () => unblockDialog(entry.number, renew), { class: 'small' })
        : may('sender') &&
            button(t('block'), () => blockDialog(this.phone, renew), { class: 'small' }),
    );
  }

  /** @param {MessageDraft} draft */
  async #send(draft) {
    const sent = await draft.send();
    if (!sent) return;
    tell(sent.outcome);
    draft.clearText(sent.fields);
    await this.#renew('sent', true);
  }

  #replyBox() {
    if (!may('sender') || !isNumber(this.phone) || !this.received.requests) return null;
    const draft = (this.#draft ??= new MessageDraft(
      { recipient: this.phone },
      `reply ${known.database} ${this.phone}`,
    ));
    draft.answerThrough(this.received.rows[0]?.modem);
    const { busy, failure } = this.#submission;
    return h(
      'div.padded.reply',
      null,
      form(
        () => this.#submission.run(() => this.#send(draft)),
        draft.bodyField({ rows: 2 }, t('reply')),
        draft.warnings(),
        failureNotice(failure),
        h(
          'footer.actions',
          null,
          draft.routeField(),
          button(t('send'), null, {
            class: 'primary',
            icon: 'send',
            disabled: busy || draft.isHeld,
          }),
        ),
      ),
    );
  }

  view() {
    const costly = [this.sent, this.received].some(
      ({ finished, requests }) => finished && requests > CHEAP_REQUESTS,
    );
    const again = () => Promise.all([this.#renew('sent', true), this.#renew('received', true)]);
    return h(
      'section.card.conversation',
      { key: this.phone },
      h('header', null, h('h2', null, foreign(this.phone, 'number')), this.#blockState()),
      searchProgress(this.#searches),
      this.#thread(),
      costly && searchAgain(again),
      this.#replyBox(),
    );
  }
}
