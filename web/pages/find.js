/* One box for a number, its last digits, an id or a reference. */
/** @import { Blocked, Message, Received } from '#api' */
/** @import { Page } from '../components/ui.js' */
import { link } from '../api.js';
import { isNumber } from '../components/compose.js';
import { Conversation } from '../components/conversation.js';
import { h, redraw } from '../components/dom.js';
import { showMessage, statusBadge } from '../components/message.js';
import { notePlace } from '../components/place.js';
import { Search, searchProgress } from '../components/search.js';
import {
  bind,
  button,
  card,
  databasePicker,
  empty,
  foreign,
  heading,
  loading,
  messageText,
  searchBox,
  time,
} from '../components/ui.js';
import { t } from '../i18n/words.js';

const TYPING_MS = 300;
const PAGE_ROWS = 100;

/** @param {string} text */
const digitsOf = (text) => text.normalize('NFKC').replace(/\D/g, '');

/** The phones that one text finds, and the conversation of one of them. */
class Finding {
  /** @type {Conversation | null} */
  conversation = null;
  #deciding = false;
  #closed = false;

  /** @param {string} q @param {string} phone Chosen already, or empty. @param {number} [delay] */
  constructor(q, phone, delay) {
    this.q = q;
    /** @type {Search<Message>} */
    this.sent = new Search('messages', { q }, PAGE_ROWS);
    /** @type {Search<Received>} */
    this.received = new Search('inbox', { q }, PAGE_ROWS);
    /** @type {Search<Blocked>} */
    this.blocked = new Search('blocklist', { number: q }, PAGE_ROWS);
    this.searches =
      phone || !q ? [] : [this.sent, this.received, ...(isNumber(q) ? [this.blocked] : [])];
    if (phone) this.conversation = new Conversation(phone);
    this.#deciding = this.searches.length > 0;
    Promise.all(this.searches.map((search) => search.run({ delay }))).then(() => this.#decide());
  }

  /** Each spelling that was found, with its newest row. */
  get #phones() {
    // The blocklist also finds digits in the middle of a number.
    const blocked = this.blocked.rows.filter(
      ({ number }) => this.blocked.isOnePhone || digitsOf(number).endsWith(digitsOf(this.q)),
    );
    const rows = [
      ...this.sent.rows.map((row) => ({
        phone: row.recipient,
        body: row.body,
        at: row.created_at,
      })),
      ...this.received.rows.map((row) => ({
        phone: row.sender,
        body: row.body,
        at: row.received_at,
      })),
      ...blocked.map((row) => ({ phone: row.number, body: t('find.blocked'), at: row.created_at })),
    ].sort((a, b) => (a.at ?? '').localeCompare(b.at ?? ''));
    const newest = new Map(rows.map((row) => [row.phone, row]));
    return rows.filter((row) => row.phone.trim() && newest.get(row.phone) === row).reverse();
  }

  /** Opens a conversation only if all that was found is in it, so that no reply goes astray. */
  async #decide() {
    if (this.#closed || !this.searches.length) return;
    const phones = this.#phones.map(({ phone }) => phone);
    const phone =
      phones.find((each) => each.startsWith('+')) ?? phones[0] ?? (this.sent.isOnePhone && this.q);
    if (phone && this.searches.every(({ finished }) => finished)) {
      const conversation = (this.conversation = new Conversation(phone));
      if (phones.length > 1) await conversation.loaded;
      const { spellings } = conversation;
      if (!phones.every((each) => spellings.includes(each))) this.conversation = null;
    }
    this.#deciding = false;
    redraw();
  }

  refresh() {
    const failed = this.searches.filter(({ failure, running }) => failure && !running);
    if (failed.length) Promise.all(failed.map((search) => search.run())).then(() => this.#decide());
    this.conversation?.refresh();
  }

  close() {
    this.#closed = true;
    for (const search of this.searches) search.stop();
    this.conversation?.close();
  }

  /** The messages whose id or reference it is. */
  #namedView() {
    const named = this.sent.rows.filter(({ id, client_ref: ref }) =>
      [String(id), ref].includes(this.q),
    );
    const current = (/** @type {Message} */ row) =>
      this.conversation?.sent.rows.find(({ id }) => id === row.id) ?? row;
    const item = (/** @type {Message} */ message) =>
      h(
        'li',
        null,
        h(
          'button.link',
          { onclick: () => showMessage(message) },
          h(
            'div.addressee',
            null,
            h('strong', null, t('message.title', { id: String(message.id) })),
            statusBadge(message),
          ),
          messageText(message.body, 'clipped muted'),
        ),
      );
    return (
      named.length > 0 &&
      card(t('find.named'), null, h('ul.matches', null, named.map(current).map(item)))
    );
  }

  #phonesView() {
    const shown = this.#deciding ? [] : (this.conversation?.spellings ?? []);
    const phones = this.#phones.filter(({ phone }) => !shown.includes(phone));
    const isWhole = shown.length > 0 && this.sent.isOnePhone;
    const further = isWhole ? [] : this.searches.filter(({ finished, next }) => finished && next);
    const progress = searchProgress(this.searches);
    if (!progress && this.#deciding) return h('div.card', null, loading());
    if (!progress && !phones.length && !further.length)
      return (
        !shown.length &&
        !this.sent.rows.length &&
        h('div.card', null, empty('find', t('search.nothing'), t('find.hint')))
      );
    return card(
      t(shown.length ? 'find.otherPhones' : 'find.phones'),
      null,
      progress,
      h(
        'ul.matches',
        null,
        phones.map(({ phone, body, at }) =>
          h(
            'li',
            { key: phone },
            h(
              'a',
              { href: link('find', { phone }) },
              h('div.addressee', null, foreign(phone, 'number'), time(at)),
              messageText(body, 'clipped muted'),
            ),
          ),
        ),
      ),
      further.length > 0 &&
        h(
          'footer.pager',
          null,
          h('span.muted', null, t('find.more')),
          button(t('find.further'), () =>
            further.forEach((search) => search.extend(5 * PAGE_ROWS)),
          ),
        ),
    );
  }

  view() {
    if (!this.searches.length)
      return (
        this.conversation?.view() ??
        h('div.card', null, empty('find', t('find.start'), t('find.hint')))
      );
    return [this.#namedView(), this.#phonesView(), !this.#deciding && this.conversation?.view()];
  }
}

/** @param {URLSearchParams} query @returns {Page} */
export function findPage(query) {
  let phone = query.get('phone') ?? '';
  const box = { q: phone || (query.get('q') ?? '') };
  let finding = new Finding(box.q.trim(), phone);
  /** @param {number} [delay] */
  function search(delay) {
    finding.close();
    finding = new Finding(box.q.trim(), phone, delay);
  }
  function typed() {
    phone = '';
    notePlace({ q: box.q, phone });
    search(TYPING_MS);
  }
  return {
    refresh: () => finding.refresh(),
    close: () => finding.close(),
    focus: box.q ? undefined : '[name=q]',
    view: () => [
      heading(t('nav.find'), databasePicker(search)),
      h(
        'div.finding',
        null,
        h(
          'div',
          { role: 'search' },
          searchBox(t('find.box'), { ...bind(box, 'q', typed), autocomplete: 'off' }),
        ),
        finding.view(),
      ),
    ],
  };
}
