/* Translation, and numbers and times as the reader writes them. */
import { en, zh } from './index.js';
import { inChinese } from './sentences.js';

/** @typedef {keyof typeof en} Key */
/** @typedef {Record<string, string | number | null | undefined>} Values */

const STORED = 'smsbridge.language';
/** @type {Record<string, string>} */
let words = en;
let locale = 'en';
/** @type {Map<string, Intl.DateTimeFormat>} */
const formats = new Map();
/** @type {Intl.NumberFormat} Making one takes much longer than using it. */
let numbers;

/** @param {string} language */
function useLanguage(language) {
  const chinese = language.startsWith('zh');
  words = chinese ? zh : en;
  locale = chinese ? 'zh-CN' : (navigator.languages.find((each) => /^en\b/.test(each)) ?? 'en');
  document.documentElement.lang = chinese ? 'zh-CN' : 'en';
  formats.clear();
  numbers = new Intl.NumberFormat(locale, { maximumFractionDigits: 1 });
}
useLanguage(localStorage.getItem(STORED) ?? navigator.language);

export const inEnglish = () => words === en;

export function switchLanguage() {
  const language = inEnglish() ? 'zh' : 'en';
  localStorage.setItem(STORED, language);
  useLanguage(language);
}

/** @param {number} value */
export const number = (value) => numbers.format(value);

/** A sum of money. @param {number} value */
export const amount = (value) =>
  value.toLocaleString(locale, {
    minimumFractionDigits: Number.isInteger(value) ? 0 : 2,
    maximumFractionDigits: 4,
  });

/** @param {string} phrase `singular|plural` goes by the value `n`. @param {Values} values */
function fill(phrase, values) {
  const [one, many = one] = phrase.split('|');
  return (values.n === 1 ? one : many).replace(/\{(\w+)\}/g, (whole, name) => {
    const value = name in values ? (values[name] ?? '') : whole;
    return typeof value === 'number' ? number(value) : value;
  });
}

/** @param {Key} key @param {Values} [values] */
export const t = (key, values = {}) => fill(words[key], values);

/**
 * The phrase for a code that the server gave, if there is one.
 * @param {string} group @param {string | null | undefined} code @param {Values} [values]
 */
export function term(group, code, values = {}) {
  const phrase = words[`${group}.${code}`];
  return phrase === undefined ? undefined : fill(phrase, values);
}

/** The server's sentences start in lower case. @param {string} text */
export const sentence = (text) => text.replace(/^[a-z](?=[a-z]*\s)/, (c) => c.toUpperCase());

/** The server's own words, in the reader's language as far as we have them. @param {string} text */
export const translated = (text) => (!inEnglish() && inChinese(text)) || text;

/** @param {number} seconds */
export function duration(seconds) {
  const whole = Math.max(0, Math.round(seconds));
  const [m, hours, d] = [60, 3600, 86400].map((unit) => Math.floor(whole / unit));
  if (d) return t('time.days', { d, h: hours % 24 });
  if (hours) return t('time.hours', { h: hours, m: m % 60 });
  return m ? t('time.minutes', { m, s: whole % 60 }) : t('time.seconds', { s: whole });
}

/** @param {string | number} when @param {Intl.DateTimeFormatOptions} options */
function format(when, options) {
  const key = JSON.stringify(options);
  const found =
    formats.get(key) ??
    new Intl.DateTimeFormat(locale, {
      hour: '2-digit',
      minute: '2-digit',
      hourCycle: 'h23',
      ...options,
    });
  formats.set(key, found);
  const date = new Date(when);
  return Number.isNaN(date.getTime()) ? String(when) : found.format(date);
}

/** @param {string | number} when @param {boolean} [seconds] */
export const clock = (when, seconds = true) => format(when, seconds ? { second: '2-digit' } : {});

/** @param {string | number} when */
export const fullTime = (when) =>
  format(when, {
    year: 'numeric',
    month: 'short',
    day: 'numeric',
    second: '2-digit',
    timeZoneName: 'short',
  });

/** A day or a month of the gateway's calendar, which the reader's zone must not move.
 * @param {string} when Such as 2030-01-31 or 2030-01. @param {boolean} [brief] */
export const calendarDate = (when, brief) =>
  format(when, {
    timeZone: 'UTC',
    year: brief && when.length > 7 ? undefined : 'numeric',
    month: 'short',
    day: when.length > 7 ? 'numeric' : undefined,
    hour: undefined,
    minute: undefined,
  });

/** As short as is unambiguous. @param {string} when */
export function shortTime(when) {
  const [then, now] = [new Date(when), new Date()];
  if (then.toDateString() === now.toDateString()) return clock(when);
  const year = then.getFullYear() === now.getFullYear() ? undefined : 'numeric';
  return format(when, { year, month: 'short', day: 'numeric' });
}
