/* The service's verdict and problems, in the reader's words. Nothing is worked out here. */
/** @import { Problem } from '#api' */
/** @import { Tone } from './ui.js' */
import { known, link, may } from '../api.js';
import { sentence, t, term, translated } from '../i18n/words.js';

/**
 * @typedef {object} Concern
 * @property {Tone} tone
 * @property {string} title
 * @property {string} [advice]
 * @property {string} [detail] The modem's or server's own words.
 * @property {string} [href] Where to act on it.
 */

const TONES = /** @type {const} */ ({ ok: 'good', warning: 'warn', error: 'bad' });
/** Their words cannot say all that the detail does. */
const NEED_DETAIL = /^(port_|recovering|sim_locked|sim_foreign|store_|link_)/;

/** @param {Problem} problem */
function placeOf({ code, modem, database }) {
  if (code === 'messages_failing') return link('messages', { database });
  if (code === 'no_modem' && may('admin')) return '#/setup';
  return (modem && '#/modems') ?? (database && '#/databases');
}

/** @param {Problem} problem @returns {Concern} */
function concern(problem) {
  const { code, severity, text, detail, cause, count } = problem;
  const [name] = Object.entries(problem)
    .filter(([key]) => !['code', 'severity', 'text', 'detail', 'cause', 'count'].includes(key))
    .map(([, value]) => String(value));
  const values = { name, n: count };
  const isLink = known.overview.modems.some(
    (each) => each.name === problem.modem && each.kind === 'smpp',
  );
  const title = (isLink && term('linkProblem', code, values)) || term('problem', code, values);
  const ofCause = term('cause', cause, values);
  return {
    tone: TONES[severity],
    title: title ?? sentence(text),
    advice: ofCause ?? ((isLink && term('linkAdvice', code)) || term('advice', code)),
    detail:
      title && (!ofCause || isLink || NEED_DETAIL.test(cause ?? '')) && cause !== 'paused'
        ? detail && translated(detail)
        : undefined,
    href: placeOf(problem),
  };
}

/** The banner says that the whole node is paused, so each modem need not. */
export const shownProblems = () =>
  known.overview.attention.filter(({ cause }) => cause !== 'node_paused');

/** @param {'modem' | 'database'} kind @param {string} name */
export const concernsOf = (kind, name) =>
  shownProblems()
    .filter((problem) => problem[kind] === name)
    .map(concern);

/** The worst first. */
export const concerns = () =>
  shownProblems()
    .map(concern)
    .sort((a, b) => Number(b.tone === 'bad') - Number(a.tone === 'bad'));

/** @returns {{ state: string, tone: Tone, title: string, short: string, why?: string }} */
export function verdict() {
  if (known.lost)
    return {
      state: 'lost',
      tone: 'bad',
      title: t('verdict.lost'),
      short: t('verdictShort.lost'),
      why: t('verdict.lost.text'),
    };
  const { state, severity, cause, text, other_nodes: others } = known.overview.verdict;
  const why = [
    known.overview.paused && t('verdict.paused.text'),
    term('verdictCause', cause),
    others > 0 && !known.overview.healthy && t('verdict.otherNodes', { n: others }),
  ];
  return {
    state,
    tone: TONES[severity],
    title: (others > 0 && term('verdictHere', state)) || (term('verdict', state) ?? sentence(text)),
    short: term('verdictShort', state) ?? state,
    why: why.filter(Boolean).join(' '),
  };
}
