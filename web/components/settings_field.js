/* The control for one setting, chosen by its type. */
/** @import { Section, Setting, Settings } from '#api' */
/** @import { Props } from './dom.js' */
import { h } from './dom.js';
import { labelOf, sectionsOf, settingHelp, switchWord } from './settings.js';
import { NONE, checkbox, select, wrongNote } from './ui.js';
import { t } from '../i18n/words.js';

/**
 * @typedef {object} FieldState
 * @property {Settings} all
 * @property {string} kind
 * @property {Setting} setting
 * @property {Section['values'][string] | undefined} stored
 * @property {string | null | undefined} typed Null removes a hidden value.
 * @property {(value: string | null) => void} change
 * @property {string} [wrong]
 */

/** @type {Record<string, string[]>} The kinds of section that a setting of this name refers to. */
const REFERENCES = {
  modems: ['modem', 'smpp', 'group'],
  route: ['modem', 'smpp', 'group'],
  backup: ['group', 'modem', 'smpp'],
  inbox: ['database'],
  database: ['database'],
  hook: ['hook'],
  webhook: ['webhook'],
  spool: ['spool'],
};

/** @param {FieldState} state */
function namesFor({ all, kind, setting }) {
  if (!setting.takes.startsWith('a name')) return [];
  return (REFERENCES[setting.name] ?? [])
    .filter((other) => other !== kind || setting.type !== 'list')
    .flatMap((other) => sectionsOf(all, other).map(({ name }) => name ?? ''));
}

/** @param {FieldState} state */
function choicesFor(state) {
  const { type, choices = [] } = state.setting;
  if (type === 'switch') return ['yes', 'no'];
  return type === 'text' ? namesFor(state) : choices;
}

/** @param {FieldState} state @param {Props} props */
function control(state, props) {
  const { setting, stored, typed } = state;
  const hidden = stored?.hidden && typed !== null;
  const value = typed ?? (stored && !stored.hidden ? stored.text : '');
  const choices = choicesFor(state);
  const usual = setting.default && t('settings.default', { value: switchWord(setting.default) });
  if (choices.length) {
    const offered = [...new Set([...choices, value])].filter(Boolean);
    return select({ ...props, value }, [
      ['', usual ?? t('settings.unset')],
      ...offered.map((each) => /** @type {[string, string]} */ ([each, switchWord(each)])),
    ]);
  }
  const text = {
    ...props,
    value,
    placeholder: hidden ? stored.text : usual,
    autocomplete: setting.secret ? 'new-password' : 'off',
    autocapitalize: 'off',
    spellcheck: 'false',
  };
  if (setting.type === 'repeated') return h('textarea', { ...text, rows: 2 });
  return h('input', { ...text, type: setting.secret ? 'password' : 'text' });
}

/** @param {FieldState} state */
function notes(state) {
  const { setting, stored } = state;
  const names = setting.type === 'list' ? namesFor(state) : [];
  if (!setting.editable) return [t('settings.fileOnly')];
  return [
    stored?.hidden && t(`storedIn.${stored.source}`),
    names.length > 0 && t('settings.among', { names: names.join(', ') }),
    setting.type === 'list' && t('settings.commas'),
    setting.name === 'webhook' && t('settings.ruleWebhook'),
    setting.type === 'repeated' && t('settings.lines'),
    setting.type === 'repeated' && stored?.hidden && t('settings.replacesAll'),
    setting.type === 'duration' && !setting.default && t('settings.durations'),
    setting.type === 'window' && t('settings.windows'),
    setting.restart && t('settings.needsRestart'),
  ].filter(Boolean);
}

/** @param {FieldState} state */
export function settingField(state) {
  const { all, kind, setting, stored, typed, change, wrong } = state;
  const { name } = setting;
  const id = `${kind}-${name}`;
  const label = labelOf(kind, name);
  const title = h('span', null, label, label !== name && h('code', { 'aria-hidden': true }, name));
  const editable = setting.editable && !all.locked;
  const shown = switchWord(stored?.text ?? setting.default ?? NONE);
  const props = {
    name,
    'aria-invalid': !!wrong,
    'aria-describedby': `${id}-about`,
    oninput: (/** @type {Event} */ { target }) =>
      change(/** @type {HTMLInputElement} */ (target).value),
  };
  return h(
    'div.field.setting',
    { key: name },
    editable
      ? h('label', null, title, control(state, props))
      : h('div.fixed', null, title, h('bdi.code', null, shown)),
    h(
      'div',
      { id: `${id}-about` },
      wrong && wrongNote(wrong),
      h('p.hint', null, settingHelp(kind, setting), ' ', notes(state).join(' ')),
    ),
    editable &&
      stored?.hidden &&
      checkbox(t('settings.removeStored'), {
        name: `remove-${name}`,
        checked: typed === null,
        oninput: () => change(typed === null ? '' : null),
      }),
  );
}
