/* What is typed for one message or for a campaign, and the options that both have. */
/** @import { Child } from './dom.js' */
import { Failure, known, link } from '../api.js';
import { h } from './dom.js';
import { bind, bindTime, checkbox, field, optionsOf, select, tabs } from './ui.js';
import { fullTime, t } from '../i18n/words.js';

const FURTHEST_AHEAD_MS = 366 * 86_400_000;

const blankFields = () => ({
  recipient: '',
  body: '',
  route: '',
  priority: '0',
  send_at: '',
  expires_at: '',
  want_report: true,
  flash: false,
});

/** @typedef {ReturnType<typeof blankFields>} Fields */

/** @param {boolean} campaign */
export const sendTabs = (campaign) =>
  tabs(t('nav.send'), [
    [link('send'), t('send.one'), !campaign],
    [link('campaign'), t('campaign'), campaign],
  ]);

export class Draft {
  /** @type {Set<string>} The times that are half typed. */
  #unfinished = new Set();
  #storageKey;

  /** @param {Partial<Fields>} [given] @param {string} [name] Under which it outlasts a reload. */
  constructor(given, name) {
    this.#storageKey = name && `smsbridge.draft ${known.session.name} ${name}`;
    /** @type {Partial<Fields>} */
    const kept = JSON.parse((this.#storageKey && sessionStorage.getItem(this.#storageKey)) ?? '{}');
    this.fields = { ...blankFields(), ...given, ...kept };
  }

  keep = () => {
    if (!this.#storageKey) return;
    if (this.fields.body) sessionStorage.setItem(this.#storageKey, JSON.stringify(this.fields));
    else sessionStorage.removeItem(this.#storageKey);
  };

  reset() {
    Object.assign(this.fields, blankFields());
    this.#unfinished.clear();
    this.keep();
  }

  /** Half-typed times go with the page that showed them. */
  reopen() {
    this.#unfinished.clear();
  }

  get options() {
    const { route, priority, send_at: from, expires_at: until, want_report, flash } = this.fields;
    return {
      route: route || null,
      priority: Number(priority),
      want_report,
      flash,
      send_at: new Date(from).toJSON(),
      expires_at: new Date(until).toJSON(),
    };
  }

  /** @param {'send_at' | 'expires_at'} name */
  #timeProblem(name) {
    const typed = this.fields[name];
    const ahead = Date.parse(typed) - Date.parse(known.overview.now);
    if (this.#unfinished.has(name)) return 'unfinished_time';
    if (!typed) return null;
    // A year of five digits does not parse.
    if (!(ahead <= FURTHEST_AHEAD_MS)) return 'far';
    if (ahead < -60_000) return 'past';
    return name === 'expires_at' && typed <= this.fields.send_at ? 'expires_first' : null;
  }

  /** Why the options cannot be used, or null. */
  get problem() {
    for (const name of /** @type {const} */ (['send_at', 'expires_at'])) {
      const code = this.#timeProblem(name);
      if (code) return new Failure({ code, field: name });
    }
    return null;
  }

  /** For a confirmation: every option that will apply. @returns {[string, Child][]} */
  optionFacts() {
    const { route, priority, send_at: from, expires_at: until, want_report, flash } = this.options;
    return [
      [t('database'), known.database],
      [t('send.at'), from ? fullTime(from) : t('send.atOnce')],
      [t('send.expires'), until && fullTime(until)],
      [t('send.route'), route ?? t('send.anyRoute')],
      [t('send.priority'), priority],
      [t('send.report'), t(want_report ? 'yes' : 'no')],
      [t('send.flash'), t(flash ? 'yes' : 'no')],
    ];
  }

  routeField() {
    const routes = optionsOf([...known.overview.routes, this.fields.route]);
    return field(
      t('send.route'),
      select(bind(this.fields, 'route', this.keep), [['', t('send.anyRoute')], ...routes]),
    );
  }

  optionFields() {
    const { fields } = this;
    const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
    const timeBox = (/** @type {string} */ name) =>
      h('input', {
        ...bindTime(fields, name, this.#unfinished, this.keep),
        type: 'datetime-local',
      });
    return [
      h(
        'div.fields',
        null,
        field(t('send.at'), timeBox('send_at'), t('send.at.hint', { zone })),
        field(t('send.expires'), timeBox('expires_at'), t('send.expires.hint')),
      ),
      h(
        'div.fields',
        null,
        this.routeField(),
        field(
          t('send.priority'),
          h('input', { ...bind(fields, 'priority', this.keep), type: 'number' }),
          t('send.priority.hint'),
        ),
      ),
      h(
        'div.checks',
        null,
        checkbox(t('send.report'), bind(fields, 'want_report', this.keep)),
        checkbox(t('send.flash'), bind(fields, 'flash', this.keep)),
      ),
    ];
  }
}
