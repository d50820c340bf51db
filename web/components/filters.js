/* What a list is narrowed by: as typed, as the API takes it, and in words. */
/** @import { Child, Children } from './dom.js' */
import { known } from '../api.js';
import { h } from './dom.js';
import { bind, bindTime, button, field, foreign, optionsOf, searchBox, select } from './ui.js';
import { fullTime, t, term } from '../i18n/words.js';

export const TIME_FILTERS = ['since', 'since_time', 'until', 'until_time'];
const FOLDED = ['modem', 'client_ref', 'campaign', 'created_by', ...TIME_FILTERS];

export class Filters {
  /** @type {Set<string>} The dates and times that are half typed. */
  #unfinished = new Set();
  #expanded;
  #changed;

  /** @param {string[]} names @param {URLSearchParams} query @param {() => unknown} changed */
  constructor(names, query, changed) {
    this.typed = Object.fromEntries(names.map((name) => [name, query.get(name) ?? '']));
    this.#expanded = FOLDED.some((name) => this.typed[name]);
    this.#changed = changed;
  }

  /**
   * A date without a time means that whole day.
   * @param {'since' | 'until'} name @returns {string | null} Empty if not set, null if wrong.
   */
  #moment(name) {
    const [date, time] = [this.typed[name], this.typed[`${name}_time`]];
    if (this.#unfinished.has(name) || this.#unfinished.has(`${name}_time`)) return null;
    if (!date && !time) return '';
    if (!/^(19[7-9]|2\d\d)\d-\d\d-\d\d$/.test(date)) return null;
    const moment = new Date(`${date}T${time || '00:00'}`);
    if (name === 'until' && !time) moment.setDate(moment.getDate() + 1);
    return moment.toJSON();
  }

  /** Null while a date or a time is wrong, because leaving it out would match too much.
   * @returns {Record<string, string> | null} */
  get query() {
    const [since, until] = [this.#moment('since'), this.#moment('until')];
    if (since === null || until === null) return null;
    // Spaces around a campaign's name make it another campaign.
    const texts = Object.entries(this.typed)
      .filter(([name]) => !TIME_FILTERS.includes(name))
      .map(([name, text]) => [name, name === 'campaign' ? text : text.trim()]);
    return Object.fromEntries(
      [...texts, ['since', since], ['until', until]].filter(([, text]) => text),
    );
  }

  get narrows() {
    return Object.entries(this.typed).some(([name, text]) => name !== 'status' && text.trim());
  }

  clear = () => {
    for (const name of Object.keys(this.typed)) if (name !== 'status') this.typed[name] = '';
    this.#changed();
  };

  /** @param {string} name @param {string} label */
  searchBox(name, label) {
    return searchBox(label, bind(this.typed, name, this.#changed));
  }

  /** @param {string} name */
  textField(name) {
    return field(term('filter', name) ?? name, h('input', bind(this.typed, name, this.#changed)));
  }

  /** @param {'since' | 'until'} name */
  #timeField(name) {
    const box = (/** @type {string} */ key) =>
      bindTime(this.typed, key, this.#unfinished, this.#changed);
    return h(
      'div.moment',
      null,
      field(t(`filter.${name}`), h('input', { ...box(name), type: 'date', max: '2999-12-31' })),
      h('input', { ...box(`${name}_time`), type: 'time', 'aria-label': t(`filter.${name}_time`) }),
    );
  }

  #modemField() {
    const names = [...known.overview.modems.map(({ name }) => name), this.typed.modem];
    return field(
      t('modem'),
      select(bind(this.typed, 'modem', this.#changed), [['', t('any')], ...optionsOf(names)]),
    );
  }

  #toggle = () => {
    this.#expanded = !this.#expanded;
    if (!this.#unfinished.size) return;
    this.#unfinished.clear();
    this.#changed();
  };

  /** @param {Children} always @param {Children} [extra] Behind "Filters", with modem and times. */
  view(always, extra) {
    const set = FOLDED.filter((name) => this.typed[name] && !name.endsWith('_time')).length;
    return h(
      'div',
      { role: 'search' },
      h(
        'div.toolbar',
        null,
        always,
        extra &&
          button(
            [t('filters'), set > 0 && h('span.count.info', { 'aria-hidden': true }, set)],
            this.#toggle,
            { icon: 'filter', 'aria-expanded': this.#expanded },
          ),
      ),
      extra &&
        this.#expanded &&
        h(
          'div.toolbar.fields',
          null,
          this.#timeField('since'),
          this.#timeField('until'),
          this.#modemField(),
          extra,
        ),
    );
  }
}

/** @param {Record<string, string>} query @returns {[string, Child][]} */
export function filterFacts({ status, since, until, ...texts }) {
  /** @type {[string, Child][]} */
  const named = Object.entries(texts).map(([name, text]) => [
    term('filter', name) ?? name,
    foreign(text),
  ]);
  return [
    [t('database'), known.database],
    [t('state'), status === 'waiting' ? t('filter.waiting') : term('state', status)],
    ...named,
    [t('filter.createdFrom'), since ? fullTime(since) : !until && t('filter.anyTime')],
    [t('filter.createdBefore'), until && fullTime(until)],
  ];
}
