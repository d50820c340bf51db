/* What was sent over a range of days, split by one thing at a time, and the limits. */
/** @import { Usage, UsageFigures, UsageLimit, UsageLimits, UsageRow } from '#api' */
/** @import { Page } from '../components/ui.js' */
import { Latest, address, databaseNames, get, known, queryText } from '../api.js';
import { Chart } from '../components/chart.js';
import { h } from '../components/dom.js';
import { icon } from '../components/icons.js';
import {
  bind,
  button,
  card,
  empty,
  failureNotice,
  field,
  figure,
  foreign,
  form,
  gauge,
  grid,
  heading,
  loading,
  optionsOf,
  select,
  tabs,
} from '../components/ui.js';
import { calendarDate, number, t, term } from '../i18n/words.js';

/** @typedef {'day' | 'month' | 'database' | 'account' | 'campaign' | 'modem' | 'sim'} Split */
/** @typedef {Record<string, string>} Choice What the page's address says. */

const DAY_MS = 86_400_000;
const REFRESH_MS = 10_000;
const MOST_BARS = 93;
const MOST_ROWS = 400;
const FILTERS = /** @type {const} */ (['account', 'campaign', 'modem', 'sim']);
const OUTCOMES = /** @type {const} */ ([
  'delivered',
  'sent',
  'undelivered',
  'failed',
  'expired',
  'unknown',
]);

// The days are the gateway's, so they are handled in UTC, where the reader's zone cannot move them.

/** @param {string} day @param {number} days */
const plus = (day, days) => new Date(Date.parse(day) + days * DAY_MS).toISOString().slice(0, 10);
/** @param {string} day */
const firstOfMonth = (day) => `${day.slice(0, 7)}-01`;

/** @param {Usage} usage @returns {string[]} Each of its days or months. */
function stepsOf({ from, to, by }) {
  const byDay = by.includes('day');
  const steps = [];
  for (let day = from; day <= to; day = byDay ? plus(day, 1) : nextMonth(day))
    steps.push(byDay ? day : day.slice(0, 7));
  return steps;
}

/** @param {string} day */
const nextMonth = (day) => firstOfMonth(plus(firstOfMonth(day), 31));

/** @param {string} today @returns {Record<string, [string, string]>} */
function presets(today) {
  const endOfLast = plus(firstOfMonth(today), -1);
  return {
    recent: [plus(today, -29), today],
    month: [firstOfMonth(today), today],
    lastMonth: [firstOfMonth(endOfLast), endOfLast],
    year: [nextMonth(`${Number(today.slice(0, 4)) - 1}${firstOfMonth(today).slice(4)}`), today],
  };
}

/** @param {string} label Such as token:shop. */
function accountName(label) {
  const [, kind, name] = /^(\w+):(.*)/s.exec(label) ?? [];
  return term('usageKind', kind, { name }) ?? label;
}

/** @param {Split} split @param {string} value */
function nameOf(split, value) {
  if (split === 'day' || split === 'month') return calendarDate(value);
  return split === 'account' ? accountName(value) : value;
}

/** @param {UsageFigures} total */
function figures(total) {
  const named = (/** @type {string} */ name, /** @type {number} */ value) =>
    figure(term('usageFigure', name), number(value), term('usageNote', name));
  return h(
    'dl.card.figures',
    null,
    named('parts', total.parts),
    named('delivered', total.delivered),
    named('sent', total.sent),
    named('bad', total.undelivered + total.failed + total.expired + total.unknown),
  );
}

/** @param {UsageLimit[]} limits */
const limitTable = (limits) =>
  card(
    t('usage.limits'),
    null,
    grid(
      t('usage.limits'),
      [
        {
          title: t('usage.limitOf'),
          style: 'lead',
          cell: ({ kind, name }) => foreign(accountName(`${kind}:${name}`)),
        },
        {
          title: t('usage.used'),
          style: 'wide',
          cell: ({ used, limit, period }) =>
            h(
              'div.quota',
              null,
              gauge(used, limit),
              term('usageUsed', period, { used, limit }),
              used >= limit && h('span.badge.warn', null, t('usage.reached')),
            ),
        },
        {
          title: t('usage.resets'),
          style: 'amount',
          cell: (limit) => calendarDate(limit.resets_on),
        },
      ],
      limits,
    ),
  );

/** It stays while another split of the same days loads, so that the page does not jump.
 * @type {{ subject: string, usage: Latest<[Usage, Usage]> } | undefined} */
let kept;

class UsagePage {
  /** @type {Latest<[Usage, Usage]>} Over time, and by the chosen split. */
  #usage;
  /** @type {Latest<UsageLimits>} */
  #limits = new Latest();
  #parts = new Chart('bars');
  #outcomes = new Chart('bars');
  #askedAt = 0;
  /** @type {Choice} */
  #choice;
  #typed;
  #typing = false;

  /** @param {URLSearchParams} query */
  constructor(query) {
    const names = ['from', 'to', 'by', 'only', ...FILTERS];
    this.#choice = Object.fromEntries(names.map((name) => [name, query.get(name) ?? '']));
    this.#typed = { from: this.#choice.from, to: this.#choice.to };
    const subject = this.#link({ by: '' });
    if (kept?.subject !== subject) kept = { subject, usage: new Latest() };
    this.#usage = kept.usage;
    this.#ask();
  }

  /** @returns {Split[]} */
  #splits() {
    const seesAll = !known.session.database;
    const several = seesAll && known.overview.databases.length > 1;
    const splits = ['day', 'month', several && 'database', 'account', 'campaign', 'modem'];
    return /** @type {Split[]} */ ([...splits, seesAll && 'sim'].filter(Boolean));
  }

  get #split() {
    return this.#splits().find((split) => split === this.#choice.by) ?? 'day';
  }

  /** @param {string} path @param {string} by */
  #address(path, by) {
    const { only, ...rest } = this.#choice;
    return address(path, { ...rest, by, database: only });
  }

  /** @param {Choice} change */
  #link(change) {
    return `#/usage${queryText({ ...this.#choice, ...change })}`;
  }

  /** @param {Choice} change */
  #go(change) {
    location.hash = this.#link(change);
  }

  async #load() {
    /** @type {Usage} */
    const split = await get(this.#address('usage', this.#split));
    const days = (Date.parse(split.to) - Date.parse(split.from)) / DAY_MS;
    const step = days < MOST_BARS ? 'day' : 'month';
    const overTime = step === this.#split ? split : await get(this.#address('usage', step));
    return /** @type {[Usage, Usage]} */ ([overTime, split]);
  }

  refresh() {
    if (!this.#usage.busy && Date.now() - this.#askedAt >= REFRESH_MS) this.#ask();
  }

  #ask() {
    this.#askedAt = Date.now();
    this.#usage.ask(() => this.#load());
    this.#limits.ask(() => get(address('usage/limits')));
  }

  /** A date that is being typed passes through others, so it applies only when asked.
   * @param {Usage} [usage] */
  #dayFields(usage) {
    if (usage && !this.#typing) this.#typed = { from: usage.from, to: usage.to };
    const dayField = (/** @type {'from' | 'to'} */ name) =>
      field(
        t(`usageDay.${name}`),
        h('input', {
          type: 'date',
          required: true,
          min: '2000-01-01',
          max: '2099-12-31',
          ...bind(this.#typed, name, () => (this.#typing = true)),
        }),
      );
    return form(
      () => this.#go(this.#typed),
      dayField('from'),
      dayField('to'),
      button(t('usage.show'), null),
    );
  }

  #databaseField() {
    const choose = (/** @type {Event} */ event) =>
      this.#go({ only: /** @type {HTMLSelectElement} */ (event.target).value });
    return (
      this.#splits().includes('database') &&
      field(
        t('database'),
        select({ value: this.#choice.only, oninput: choose }, [
          ['', t('usage.all')],
          ...optionsOf(databaseNames()),
        ]),
      )
    );
  }

  /** @param {Usage} [usage] */
  #controls(usage) {
    const ranges = Object.entries(usage ? presets(usage.today) : {});
    const filters = FILTERS.filter((name) => this.#choice[name]);
    return h(
      'div.usage-controls',
      null,
      h(
        'div.segments',
        { role: 'group', 'aria-label': t('range') },
        ranges.map(([name, [from, to]]) =>
          button(term('usageRange', name), () => this.#go({ from, to }), {
            'aria-pressed': from === usage?.from && to === usage?.to,
          }),
        ),
      ),
      this.#dayFields(usage),
      this.#databaseField(),
      filters.map((name) =>
        h(
          'a.button.usage-filter',
          { href: this.#link({ [name]: '' }), title: t('usage.unfilter') },
          term('usageBy', name),
          foreign(nameOf(name, this.#choice[name]), 'clipped'),
          icon('close'),
        ),
      ),
    );
  }

  /** @param {Usage} usage */
  #charts(usage) {
    const steps = stepsOf(usage);
    const rows = new Map(usage.rows.map((row) => [row.day ?? row.month, row]));
    const layer = (/** @type {keyof UsageFigures} */ name) => ({
      name,
      label: term('state', name) ?? t('usage.parts'),
      values: steps.map((step) => rows.get(step)?.[name] ?? 0),
    });
    const span = {
      names: steps.map((step) => calendarDate(step, true)),
      per: term('usagePer', usage.by[0]) ?? '',
      ended: usage.to < usage.today,
    };
    return h(
      'div.pair.usage-charts',
      null,
      this.#parts.view(t('usage.partsSent'), [layer('parts')], span),
      this.#outcomes.view(t('usage.outcomes'), OUTCOMES.map(layer), span),
    );
  }

  /** A name leads to its own days. @param {UsageRow} row @param {Split} split */
  #nameCell(row, split) {
    const value = row[split];
    if (!value) return h('span.muted', null, term('usageNone', split));
    const name = foreign(nameOf(split, value));
    if (split === 'day' || split === 'month') return name;
    const change = { [split === 'database' ? 'only' : split]: value, by: '' };
    return h('a', { href: this.#link(change), title: value }, name);
  }

  /** @param {Usage} usage */
  #table({ rows, by: [split] }) {
    const sorted =
      split === 'day' || split === 'month'
        ? [...rows].reverse()
        : [...rows].sort((a, b) => b.parts - a.parts);
    return h(
      'section.card.usage-table',
      null,
      grid(
        t('nav.usage'),
        [
          {
            title: term('usageBy', split),
            style: 'lead',
            cell: (row) => this.#nameCell(row, split),
          },
          { title: t('usage.parts'), style: 'amount parts', cell: ({ parts }) => number(parts) },
          ...OUTCOMES.map((name) => ({
            title: term('state', name),
            style: 'amount',
            cell: (/** @type {UsageRow} */ row) => row[name] !== 0 && number(row[name]),
          })),
        ],
        sorted.slice(0, MOST_ROWS),
      ),
      rows.length > MOST_ROWS &&
        h('p.padded.muted', null, t('usage.more', { shown: MOST_ROWS, n: rows.length })),
    );
  }

  /** @param {Usage} overTime @param {Usage} split */
  #report(overTime, split) {
    if (!split.rows.length)
      return h('section.card', null, empty('usage', t('usage.none'), t('usage.none.text')));
    return [
      figures(split.total),
      this.#charts(overTime),
      tabs(
        t('usage.split'),
        this.#splits().map((by) => [this.#link({ by }), term('usageBy', by), by === this.#split]),
      ),
      this.#table(split),
    ];
  }

  /** @param {'xlsx' | 'csv'} type */
  #exportLink(type) {
    const by = [
      'day',
      'database',
      'account',
      'campaign',
      'modem',
      !known.session.database && 'sim',
    ];
    return h(
      'a.button',
      { href: this.#address(`export/usage.${type}`, by.filter(Boolean).join()), download: '' },
      icon('download'),
      term('usageExport', type),
    );
  }

  view() {
    const { value, failure } = this.#usage;
    const limits = this.#limits.value?.limits ?? [];
    return [
      heading(t('nav.usage'), this.#exportLink('xlsx'), this.#exportLink('csv')),
      this.#controls(value?.[1]),
      failureNotice(failure ?? this.#limits.failure),
      value ? this.#report(...value) : !failure && loading(),
      limits.length > 0 && limitTable(limits),
    ];
  }
}

/** @param {URLSearchParams} query @returns {Page} */
export const usagePage = (query) => new UsagePage(query);
