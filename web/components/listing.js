/*
 * A searchable list that is paged by key and stays live. While someone is at work in it (the
 * pointer or focus is on it, rows are selected, or it is scrolled), rows change in place and new
 * ones wait behind a button, so that nothing moves under a click.
 */
/** @import { Child } from './dom.js' */
import { download, known, table } from '../api.js';
import { tellFailure } from './dialogs.js';
import { h, redraw } from './dom.js';
import { Filters } from './filters.js';
import { notePlace } from './place.js';
import { CHEAP_REQUESTS, MOST_ROWS, Search, searchAgain, searchProgress } from './search.js';
import { button, empty, failureNotice, loading, notice } from './ui.js';
import { t } from '../i18n/words.js';

const PAGE_ROWS = 50;
const TYPING_MS = 300;
const QUIET_MS = 15_000;
/** A table shows an event a little after the counts do. */
const SETTLE_MS = 5000;

/** Differs whenever the gateway has done something. */
function activity() {
  const { queue, series } = known.overview;
  const counts = Object.values(series)
    .filter(Array.isArray)
    .map((values) => values.filter(Boolean));
  return JSON.stringify([queue.waiting, queue.scheduled, queue.sending, queue.unknown, counts]);
}

/** @template {object} T */
export class Listing {
  /** @type {Search<T> | null} Null while a filter is wrong. */
  #shown = null;
  /** @type {string[]} Where each page after the first begins. */
  #trail;
  /** How many rows have come since those that are shown. */
  #newer = 0;
  #costly = false;
  #updating = false;
  #exporting = false;
  #askedAt = 0;
  /** Counts the reloads and the turns of a page. An answer to an earlier one is dropped. */
  #turn = 0;
  #last = { activity: '', at: 0 };
  /** @type {Set<string>} */
  #selected = new Set();

  /**
   * @param {'messages' | 'inbox' | 'blocklist'} path
   * @param {string[]} names Its filters.
   * @param {URLSearchParams} query
   * @param {(row: T) => string} keyOf
   */
  constructor(path, names, query, keyOf) {
    this.path = path;
    this.keyOf = keyOf;
    this.filters = new Filters(names, query, this.search);
    const after = query.get('after');
    this.#trail = after ? [after] : [];
    this.reload();
  }

  get rows() {
    return this.#shown?.rows ?? [];
  }
  get selected() {
    return this.rows.filter((row) => this.isSelected(row));
  }
  /** @param {T} row */
  isSelected(row) {
    return this.#selected.has(this.keyOf(row));
  }

  /** @param {T[]} rows @param {boolean} chosen */
  select(rows, chosen) {
    for (const row of rows) this.#selected[chosen ? 'add' : 'delete'](this.keyOf(row));
  }

  /** @param {number} wanted @returns {Search<T> | null} */
  #newSearch(wanted) {
    const { query } = this.filters;
    this.#askedAt = Date.now();
    return query && new Search(this.path, query, wanted, this.#trail.at(-1));
  }

  /** @param {Search<T> | null} search */
  #show(search) {
    this.#shown?.stop();
    this.#shown = search;
    this.#newer = 0;
    this.#costly = false;
    redraw();
  }

  /** Keeps the old rows in view until the first answer has come. */
  async reload() {
    const turn = ++this.#turn;
    const search = this.#newSearch(PAGE_ROWS);
    if (this.#shown) await search?.run({ requests: 1 });
    if (turn !== this.#turn) return;
    this.#show(search);
    search?.run();
  }

  close() {
    this.#turn++;
    this.#show(null);
  }

  #inUse() {
    return (
      this.selected.length > 0 ||
      scrollY > 0 ||
      !!getSelection()?.toString() ||
      !!document.querySelector('tbody:hover, tbody:focus-within, dialog')
    );
  }

  /** @param {Search<T>} shown @param {Search<T>} fresh */
  #updateInPlace(shown, fresh) {
    const fetched = new Map(fresh.rows.map((row) => [this.keyOf(row), row]));
    const keys = shown.rows.map(this.keyOf);
    // A missing row no longer matches, unless the answer stopped short of it.
    const reach = fresh.next ? keys.findLastIndex((key) => fetched.has(key)) : keys.length;
    shown.rows = shown.rows.flatMap((row, i) => fetched.get(keys[i]) ?? (i > reach ? row : []));
    shown.wanted = shown.rows.length;
    const first = fresh.rows.findIndex((row) => keys.includes(this.keyOf(row)));
    this.#newer = first < 0 ? fresh.rows.length : first;
  }

  /** @param {Search<T>} shown @param {boolean} inPlace */
  async #update(shown, inPlace) {
    this.#updating = true;
    const wanted = inPlace ? Math.min(MOST_ROWS, 2 * PAGE_ROWS + this.#newer) : PAGE_ROWS;
    const fresh = await this.#newSearch(wanted)?.run({ requests: CHEAP_REQUESTS });
    this.#updating = false;
    if (!fresh || shown !== this.#shown) return;
    shown.failure = fresh.failure;
    if (fresh.failure) return;
    if (inPlace) this.#updateInPlace(shown, fresh);
    else if (fresh.finished) this.#show(fresh);
    else this.#costly = true;
  }

  get #isStill() {
    return this.#costly || (this.#shown?.requests ?? 0) > CHEAP_REQUESTS;
  }

  /** Asks the database again only if there is reason to, and never repeats a long search. */
  refresh() {
    const shown = this.#shown;
    if (!shown || shown.running || this.#updating) return;
    if (!shown.finished && shown.failure) shown.run();
    if (!shown.finished || this.#isStill) return;
    const now = Date.now();
    if (this.#last.activity !== activity()) this.#last = { activity: activity(), at: now };
    const due = now - this.#last.at < SETTLE_MS || now - this.#askedAt > QUIET_MS;
    const inUse = this.#inUse() && shown.rows.length > 0;
    if (due || shown.failure || (this.#newer && !inUse)) this.#update(shown, inUse);
  }

  /** @param {string[]} trail @param {number} [delay] */
  #turnTo(trail, delay) {
    this.#turn++;
    this.#trail = trail;
    this.#selected.clear();
    notePlace({ ...this.filters.typed, after: trail.at(-1) });
    this.#show(this.#newSearch(PAGE_ROWS));
    this.#shown?.run({ delay });
  }

  search = () => this.#turnTo([], TYPING_MS);

  /** @param {Record<string, string>} query */
  async #exportWorkbook(query) {
    const name = `${this.path}.xlsx`;
    this.#exporting = true;
    await download(name, table(`export/${name}`, query)).catch(tellFailure);
    this.#exporting = false;
  }

  exportLinks() {
    const { query } = this.filters;
    return (
      query && [
        button(t('export.xlsx'), () => this.#exportWorkbook(query), {
          icon: 'download',
          disabled: this.#exporting,
        }),
        h(
          'a.button.quiet',
          { href: table(`export/${this.path}.csv`, query), download: '' },
          t('export'),
        ),
      ]
    );
  }

  /** @param {Search<T>} shown */
  #pager({ next, rows }) {
    const turn = (/** @type {string[]} */ trail) => {
      this.#turnTo(trail);
      scrollTo(0, 0);
    };
    const isFirst = !this.#trail.length;
    if (isFirst && !next)
      return (
        rows.length > 0 &&
        !this.#newer &&
        h('footer.pager.muted', null, t('list.whole', { n: rows.length }))
      );
    return h(
      'footer.pager',
      null,
      h('span.muted', null, t(next ? 'list.more' : 'list.end')),
      button(t('previous'), () => turn(this.#trail.slice(0, -1)), { disabled: isFirst }),
      button(t('next'), () => next && turn([...this.#trail, next]), { disabled: !next }),
    );
  }

  /** @param {Child} blank What to say when there are no rows, and nothing was searched for. */
  #nothing(blank) {
    if (this.#trail.length || this.#shown?.next) return null;
    const { narrows, clear, typed } = this.filters;
    const hint = /\d$/.test(typed.recipient ?? typed.sender ?? typed.number) && t('search.star');
    return narrows
      ? empty('find', t('search.nothing'), hint, button(t('search.clear'), clear))
      : blank;
  }

  /** @param {Child} rows @param {Child} blank */
  view(rows, blank) {
    const shown = this.#shown;
    if (!shown) return h('div.padded', null, notice('warn', t('filter.wrongTime')));
    const { finished, failure } = shown;
    return [
      searchProgress([shown]),
      finished && failure && !known.lost && h('div.padded', null, failureNotice(failure)),
      h(
        'div.newer',
        null,
        this.#newer > 0 &&
          button(t('list.newer', { n: this.#newer }), () => this.#turnTo(this.#trail), {
            class: 'primary',
          }),
      ),
      !shown.requests && !failure && loading(),
      shown.rows.length ? rows : finished && this.#nothing(blank),
      finished && this.#isStill && searchAgain(() => this.reload()),
      finished && this.#pager(shown),
    ];
  }
}
