/* One search of a list. A request reads only part of a large table, so a search may take many. */
import { failureOf, get, known, sleep, table } from '../api.js';
import { h, redraw } from './dom.js';
import { button, failureNotice } from './ui.js';
import { t } from '../i18n/words.js';

export const MOST_ROWS = 500;
/** A search that needs more requests than this is not repeated by itself. */
export const CHEAP_REQUESTS = 4;

/** @template {object} T */
export class Search {
  /** @type {(T & { as_of: string })[]} Each has the time at which it was read. */
  rows = [];
  /** @type {number | null} How much of the table has been read, if that is known. */
  progress = null;
  /** @type {import('../api.js').Failure | null} */
  failure = null;
  /** What was searched for is one whole phone number. */
  isOnePhone = false;
  requests = 0;
  running = false;
  #turn = 0;

  /**
   * @param {'messages' | 'inbox' | 'blocklist'} path @param {import('../api.js').Query} query
   * @param {number} wanted @param {string | null} [after]
   */
  constructor(path, query, wanted, after = null) {
    this.path = path;
    this.query = { database: known.database, ...query };
    this.wanted = wanted;
    this.next = after;
  }

  /** It has as many rows as were wanted, or all that there are. */
  get finished() {
    return this.requests > 0 && (!this.next || this.rows.length >= this.wanted);
  }

  /** Starts, or goes on from where it stopped.
   * @param {{ delay?: number, requests?: number }} [limits] The delay lets typing finish. */
  async run({ delay = 0, requests = Infinity } = {}) {
    const turn = ++this.#turn;
    this.running = true;
    if (delay) await sleep(delay);
    while (turn === this.#turn && !this.finished && this.requests < requests) {
      const limit = Math.min(MOST_ROWS, this.wanted - this.rows.length);
      const outcome = await get(table(this.path, { ...this.query, after: this.next, limit })).then(
        (answer) => ({ answer, failure: null }),
        (error) => ({ answer: null, failure: failureOf(error) }),
      );
      if (turn !== this.#turn) break;
      this.failure = outcome.failure;
      if (this.failure) break;
      this.#take(outcome.answer);
    }
    if (turn === this.#turn) this.running = false;
    redraw();
    return this;
  }

  /** @param {{ messages?: T[], numbers?: T[], next: string | null, progress: number | null,
   * as_of: string, phone?: string | null }} answer */
  #take({ messages, numbers, next, progress, as_of, phone }) {
    this.rows.push(...(messages ?? numbers ?? []).map((row) => ({ ...row, as_of })));
    Object.assign(this, { next, progress, isOnePhone: !!phone, requests: this.requests + 1 });
  }

  stop() {
    this.#turn++;
    this.running = false;
  }

  /** @param {number} rows */
  extend(rows) {
    this.wanted = this.rows.length + rows;
    return this.run();
  }
}

/** @param {number | null} fraction Null if it is not known. @param {string} label */
export const progressBar = (fraction, label) =>
  h('progress', {
    'aria-label': label,
    key: fraction === null,
    ...(fraction !== null && { value: fraction }),
  });

/** For a search that is too long to be repeated by itself. @param {() => unknown} again */
export const searchAgain = (again) =>
  h(
    'footer.pager',
    null,
    h('span.muted', null, t('search.still')),
    button(t('search.again'), again),
  );

/** Says that what is shown is not yet all. @param {Search<any>[]} searches */
export function searchProgress(searches) {
  const open = searches.filter(({ finished }) => !finished);
  const failure = open.find((search) => search.failure)?.failure;
  const running = open.some((search) => search.running);
  if (!failure && open.every((search) => search.running && !search.requests)) return null;
  const fractions = open.flatMap(({ progress }) => progress ?? []);
  const fraction = fractions.length ? Math.min(...fractions) : null;
  const n = searches.reduce((sum, { rows }) => sum + rows.length, 0);
  return [
    failure && !known.lost && h('div.padded', null, failureNotice(failure)),
    (!failure || n > 0) &&
      h(
        'div.searching',
        { class: running ? 'info' : 'warn' },
        h('span', null, t(running ? 'search.running' : 'search.stopped', { n })),
        (running || fraction !== null) && progressBar(fraction, t('search.progress')),
        button(
          t(running ? 'stop' : 'search.goOn'),
          () => open.forEach((search) => (running ? search.stop() : search.run())),
          { class: 'small' },
        ),
      ),
  ];
}
