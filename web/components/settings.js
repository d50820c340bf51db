/* The configuration as the service describes it, and the words for its settings. */
/** @import { Section, SectionKind, Setting, Settings, SettingsState } from '#api' */
/** @import { Failure } from '../api.js' */
/** @import { Outcome } from './dialogs.js' */
import { address, get } from '../api.js';
import { h } from './dom.js';
import { inChinese } from '../i18n/sentences.js';
import { inEnglish, sentence, t, term, translated } from '../i18n/words.js';

/**
 * What a file in i18n/settings/ exports. A section without one is shown in English.
 * @typedef {object} SectionWords
 * @property {string[]} [title] In English and in Chinese.
 * @property {string} [help] In Chinese.
 * @property {string[]} [common] The settings that are not folded away.
 * @property {Record<string, string[]>} [settings] The label in English and in Chinese, the help in
 *   Chinese, and perhaps in Chinese what a right value must keep to.
 */

const COMMON_WITHOUT_WORDS = 5;
/** @type {Map<string, SectionWords>} */
const words = new Map();

/** @param {SectionKind} described */
async function loadWords({ kind, settings }) {
  if (words.has(kind) || !settings.length) return;
  const file = await import(`../i18n/settings/${kind}.js`).catch(() => ({ default: {} }));
  words.set(kind, file.default);
}

/** @returns {Promise<Settings>} */
export async function loadSettings() {
  /** @type {Settings} */
  const all = await get(address('settings'));
  await Promise.all(all.kinds.map(loadWords));
  return all;
}

/** @param {string[] | undefined} pair */
const pick = (pair) => pair?.[inEnglish() ? 0 : 1];
/** @param {string} kind @param {string} name */
const wordsOf = (kind, name) => words.get(kind)?.settings?.[name];

/** @param {string} text Has `code` in it. */
const withCode = (text) => text.split('`').map((part, i) => (i % 2 ? h('code', null, part) : part));

/** @param {string} kind */
export const titleOf = (kind) => pick(words.get(kind)?.title) ?? kind;
/** @param {string} kind @param {string} name */
export const labelOf = (kind, name) => pick(wordsOf(kind, name)) ?? name;

/** @param {SectionKind} described */
export const sectionHelp = ({ kind, help }) =>
  withCode((!inEnglish() && words.get(kind)?.help) || help);
/** @param {string} kind @param {Setting} setting */
export const settingHelp = (kind, { name, help }) =>
  withCode((!inEnglish() && wordsOf(kind, name)?.[2]) || help);

/** @param {SectionKind} described */
export const commonOf = ({ kind, settings }) =>
  words.get(kind)?.common ?? settings.slice(0, COMMON_WITHOUT_WORDS).map(({ name }) => name);

/** @param {Settings} all @param {string} kind @returns {Section[]} */
export const sectionsOf = (all, kind) => all.sections.filter((section) => section.kind === kind);

/** @param {string | undefined} text */
export const switchWord = (text) => (text === 'yes' || text === 'no' ? t(text) : text);

/** The reasons about which the service's sentence says more than our words. */
const WITH_SENTENCE = ['invalid', 'conflict', 'required', 'other_section'];

/** Why a change was refused. @param {Failure} failure @param {string} kind @param {Setting} [setting] */
export function refusalText(failure, kind, setting) {
  const { reason = '' } = failure.answer;
  const { detail } = failure;
  const summary = term('settingReason', reason);
  if (!summary) return (!inEnglish() && inChinese(detail)) || failure.text;
  if (reason === 'not_writable' || reason === 'file_mistake')
    return lockText({ locked: reason, detail });
  if (!WITH_SENTENCE.includes(reason)) return summary;
  if (inEnglish()) return sentence(detail);
  if (failure.field === 'name') return t('settings.name.hint');
  const { type, lowest, highest } = setting ?? {};
  return (
    inChinese(detail) ||
    (reason === 'required' && summary) ||
    (reason === 'invalid' && term('settingTakes', type, { lowest, highest })) ||
    (setting && wordsOf(kind, setting.name)?.[3]) ||
    t('withDetail', { summary, detail })
  );
}

/** @param {SettingsState} state @returns {Outcome} */
export function outcomeOf({ applied, restart, detail }) {
  if (!applied) return { tone: 'warn', text: t('settings.notApplied', { detail }) };
  if (!restart.length) return t('settings.saved');
  return { tone: 'warn', text: t('settings.savedRestart', { names: restart.join(', ') }) };
}

/** @param {{ locked: string | null, detail: string | null }} state */
export function lockText({ locked, detail }) {
  const summary = term('settingReason', locked) ?? '';
  return locked === 'turned_off'
    ? summary
    : t('withDetail', { summary, detail: translated(detail ?? '') });
}
