/* The problems of one modem or database, on its card. */
import { h } from './dom.js';
import { notice } from './ui.js';
import { concernsOf } from './verdict.js';

/** @param {'modem' | 'database'} kind @param {string} name */
export const problemNotices = (kind, name) =>
  concernsOf(kind, name).map(({ tone, title, advice, detail }) =>
    notice(
      tone,
      h('strong', null, title),
      advice && h('p', null, advice),
      detail && h('p.detail', null, detail),
    ),
  );
