/* The form for one section of the configuration file, made from the table of settings. */
/** @import { DatabaseTest, SectionKind, Setting, Settings } from '#api' */
import { Latest, address, failureOf, inquire, post, refreshOverview } from '../api.js';
import { Submission, openDialog, tell } from './dialogs.js';
import { drawNow, h } from './dom.js';
import {
  commonOf,
  loadSettings,
  lockText,
  outcomeOf,
  refusalText,
  sectionsOf,
  titleOf,
} from './settings.js';
import { settingField } from './settings_field.js';
import { button, failureNotice, field, form, loading, notice, wrongNote } from './ui.js';
import { t, translated } from '../i18n/words.js';

/**
 * @typedef {object} FormOptions
 * @property {string[]} [only] The settings to show, in place of all.
 * @property {Record<string, string>} [values] To start from.
 * @property {string} [suggestedName]
 * @property {(name: string) => unknown} [saved]
 */

/** The settings that name the tables, columns and values of an application's own layout. */
const MAPPING = /^(table|inbox_table|\w+_column|status_\w+)$/;
const TEST_TONES = /** @type {const} */ ({ ok: 'good', warn: 'warn', failed: 'bad' });

export class SectionForm {
  /** @type {Latest<Settings>} */
  #loaded = new Latest();
  #submission = new Submission();
  /** @type {Record<string, string | null>} Only what was typed, so that the rest is left alone. */
  #typed;
  /** @type {DatabaseTest | null} */
  #tested = null;
  #unfolded = false;
  #kind;
  #name;
  #adds;
  #options;

  /** @param {string} kind @param {string | null} name Null adds one; '' if the kind takes none.
   * @param {FormOptions} [options] */
  constructor(kind, name, options = {}) {
    this.#kind = kind;
    this.#adds = name === null;
    this.#name = name ?? options.suggestedName ?? '';
    this.#options = options;
    this.#typed = { ...options.values };
    this.#loaded.ask(loadSettings);
  }

  get #all() {
    return /** @type {Settings} */ (this.#loaded.value);
  }

  get #described() {
    return /** @type {SectionKind} */ (this.#all.kinds.find(({ kind }) => kind === this.#kind));
  }

  get #stored() {
    const sections = this.#adds ? [] : sectionsOf(this.#all, this.#kind);
    return sections.find(({ name }) => (name ?? '') === this.#name)?.values ?? {};
  }

  /** @param {string} name */
  #isMapping = (name) => this.#kind === 'database' && MAPPING.test(name);

  /** @param {Setting} setting */
  #applies = ({ name }) => {
    const layout = (this.#typed.layout ?? this.#stored.layout?.text)?.toLowerCase();
    return (
      !this.#isMapping(name) ||
      layout === 'custom' ||
      (layout === 'smsserver' && !name.endsWith('_column'))
    );
  };

  /** Undefined leaves it as it is. @param {Setting} setting */
  #valueOf(setting) {
    const typed = this.#typed[setting.name];
    const stored = this.#stored[setting.name];
    if (!this.#applies(setting)) return stored && null;
    if (typed === undefined || typed === null) return typed;
    const text = setting.secret ? typed : typed.trim();
    if (stored?.hidden ? !text : text === (stored?.text ?? '')) return undefined;
    if (setting.type !== 'repeated') return text || null;
    return text.split('\n').flatMap((line) => line.trim() || []);
  }

  #body() {
    return {
      version: this.#all.version,
      name: this.#described.named ? this.#name.trim() : undefined,
      add: this.#adds,
      values: Object.fromEntries(
        this.#described.settings.map((setting) => [setting.name, this.#valueOf(setting)]),
      ),
    };
  }

  /** @param {() => Promise<unknown>} action */
  async #run(action) {
    if (this.#submission.busy) return;
    this.#tested = null;
    await this.#submission.run(() =>
      action().catch(async (error) => {
        // First, because the refusal says that the form shows the new state.
        if (failureOf(error).answer.reason === 'changed') await this.#loaded.ask(loadSettings);
        throw error;
      }),
    );
    const wrong = this.#wrongSetting()?.name;
    this.#unfolded ||= this.#groups().folded.some(({ name }) => name === wrong);
    drawNow();
    const place = document.getElementById(`form-${this.#kind}`);
    /** @type {HTMLElement | null | undefined} */ (
      place?.querySelector('[aria-invalid=true]')
    )?.focus();
    place?.querySelector('.wrong, .outcome .notice')?.scrollIntoView({ block: 'center' });
  }

  #save = () =>
    this.#run(async () => {
      const sent = { ...this.#typed };
      const state = await post(address(`settings/${this.#kind}`), this.#body());
      tell(outcomeOf(state));
      await Promise.all([this.#loaded.ask(loadSettings), refreshOverview()]);
      // What was typed meanwhile stays.
      for (const name in sent) if (this.#typed[name] === sent[name]) delete this.#typed[name];
      this.#adds = false;
      this.#name = this.#name.trim();
      this.#options.saved?.(this.#name);
    });

  #test = () =>
    this.#run(async () => {
      this.#tested = await inquire(address('settings/database/test'), this.#body());
    });

  #wrongSetting() {
    const refused = this.#submission.failure?.field;
    return this.#described.settings.find(({ name }) => `values.${name}` === refused);
  }

  /** A setting that a refusal names is shown even where `only` leaves it out. */
  #groups() {
    const { only } = this.#options;
    const { settings } = this.#described;
    const first = only ?? commonOf(this.#described);
    const wrong = this.#wrongSetting()?.name ?? '';
    const rest = settings
      .filter(this.#applies)
      .filter(({ name }) => !first.includes(name))
      .filter(
        ({ name }) => !only || name === wrong || name in this.#typed || this.#isMapping(name),
      );
    return {
      common: first.flatMap((wanted) => settings.filter(({ name }) => name === wanted)),
      mapping: rest.filter(({ name }) => this.#isMapping(name)),
      folded: rest.filter(({ name }) => !this.#isMapping(name)),
    };
  }

  /** @param {Setting[]} settings */
  #fields(settings) {
    const { failure } = this.#submission;
    const wrong = this.#wrongSetting();
    return h(
      'div.settings',
      null,
      settings.map((setting) =>
        settingField({
          all: this.#all,
          kind: this.#kind,
          setting,
          stored: this.#stored[setting.name],
          typed: this.#typed[setting.name],
          wrong: failure && setting === wrong ? refusalText(failure, this.#kind, setting) : '',
          change: (value) => {
            this.#typed[setting.name] = value;
            this.#tested = null;
            if (setting === wrong) this.#submission.failure = null;
          },
        }),
      ),
    );
  }

  #nameField() {
    const { failure } = this.#submission;
    const wrong = failure?.field === 'name' && refusalText(failure, this.#kind);
    const input = h('input', {
      name: 'name',
      value: this.#name,
      autocomplete: 'off',
      autocapitalize: 'off',
      'aria-invalid': !!wrong,
      oninput: (/** @type {Event} */ { target }) => {
        this.#name = /** @type {HTMLInputElement} */ (target).value;
      },
    });
    return field(t('settings.name'), input, wrong ? wrongNote(wrong) : t('settings.name.hint'));
  }

  /** @param {Setting[]} settings */
  #fold(settings) {
    const n = settings.filter(({ name }) => this.#stored[name] || this.#typed[name]).length;
    return h(
      'details',
      {
        open: this.#unfolded,
        ontoggle: (/** @type {Event} */ { target }) => {
          this.#unfolded = /** @type {HTMLDetailsElement} */ (target).open;
        },
      },
      h('summary', null, n ? t('settings.moreSet', { n }) : t('settings.more')),
      this.#fields(settings),
    );
  }

  #outcome() {
    const { failure } = this.#submission;
    const tested = this.#tested;
    if (failure && failure.field !== 'name' && !this.#wrongSetting())
      return notice('bad', refusalText(failure, this.#kind));
    return (
      tested &&
      notice(
        TEST_TONES[tested.outcome],
        h('strong', null, t(`databaseTest.${tested.code}`)),
        // A good finding only repeats the words above.
        [...(tested.outcome === 'ok' ? [] : [tested.finding]), ...tested.notes].map((line) =>
          h('p.detail', null, translated(line)),
        ),
      )
    );
  }

  #buttons() {
    const disabled = this.#submission.busy;
    return h(
      'footer.actions',
      null,
      disabled && h('span.spinner', { role: 'status', 'aria-label': t('loading') }),
      this.#kind === 'database' && button(t('settings.test'), this.#test, { disabled }),
      button(t('settings.save'), null, { class: 'primary', disabled }),
    );
  }

  view() {
    if (!this.#loaded.value) return failureNotice(this.#loaded.failure) ?? loading();
    const { common, mapping, folded } = this.#groups();
    const { locked } = this.#all;
    return h(
      'div',
      { id: `form-${this.#kind}` },
      form(
        this.#save,
        this.#adds && this.#nameField(),
        this.#fields(common),
        mapping.length > 0 && [h('h3', null, t('settings.mapping')), this.#fields(mapping)],
        folded.length > 0 && this.#fold(folded),
        h('div.outcome', { role: 'status' }, this.#outcome()),
        locked ? notice('info', lockText(this.#all)) : this.#buttons(),
      ),
    );
  }
}

/** The form in a dialog. @param {ConstructorParameters<typeof SectionForm>} what */
export function editSection(...[kind, name, options = {}]) {
  const section = new SectionForm(kind, name, {
    ...options,
    saved(saved) {
      dialog.close();
      options.saved?.(saved);
    },
  });
  const dialog = openDialog({
    title: name ?? t('settings.addTo', { title: titleOf(kind) }),
    style: options.only ? '' : 'broad',
    view: () => section.view(),
  });
  return dialog;
}
