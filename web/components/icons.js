import { h } from './dom.js';

const RING = 'M21 12a9 9 0 1 1-18 0 9 9 0 0 1 18 0';
const PATHS = {
  overview: 'M3 12h4l3-8 4 16 3-8h4',
  find: 'M17 10a7 7 0 1 1-14 0 7 7 0 0 1 14 0M15 15l6 6',
  more: 'M4 6h16M4 12h16M4 18h16',
  messages: 'M4 5h16v12H10l-4 4v-4H4zM8 9h8M8 13h5',
  inbox: 'M3 13l3-8h12l3 8v6H3zM3 13h5l1.5 3h5l1.5-3h5',
  send: 'M21 3L3 10l7 4 4 7zM21 3L10 14',
  campaigns: 'M4 10v4h4l10 5V5L8 10zM8 14l1 6h3l-1-4.5M21 10v4',
  modems: 'M6 3h8l5 5v13H6zM10 12h5v5h-5z',
  databases: 'M4 6c0-4 16-4 16 0s-16 4-16 0v12c0 4 16 4 16 0V6M4 12c0 4 16 4 16 0',
  usage: 'M4 20h16M7 20v-7M12 20V5M17 20v-10',
  blocklist: `${RING}M6 6l12 12`,
  accounts: 'M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM4 20c1-7 15-7 16 0',
  logs: 'M6 3h12v18H6zM9 8h6M9 12h6M9 16h4',
  settings: 'M4 7h9M17 7h3M4 17h3M11 17h9M13 5h4v4h-4zM7 15h4v4H7z',
  good: `${RING}M8 12l3 3 5-6`,
  warn: 'M12 3L2 20h20zM12 10v4M12 17v.1',
  bad: `${RING}M12 7v6M12 16.5v.1`,
  info: `${RING}M12 11v6M12 7.5v.1`,
  pause: 'M8 5v14M16 5v14',
  play: 'M7 4l13 8-13 8z',
  close: 'M6 6l12 12M18 6L6 18',
  download: 'M12 4v11M7 11l5 5 5-5M5 20h14',
  filter: 'M4 7h16M7 12h10M10 17h4',
  again: 'M4 4v6h6M4 10c3-9 16-7 16 2 0 8-11 11-15 4',
  dark: 'M20 14A8.5 8.5 0 1 1 10 4a7 7 0 0 0 10 10',
  light:
    'M16 12a4 4 0 1 1-8 0 4 4 0 0 1 8 0M12 2v2M12 20v2M2 12h2M20 12h2M5 5l1 1M18 18l1 1' +
    'M5 19l1-1M18 6l1-1',
  leave: 'M10 4H4v16h6M10 12h11M17 8l4 4-4 4',
};

/** @typedef {keyof typeof PATHS} Icon */

/** @param {Icon} name */
export const icon = (name) =>
  h('svg.icon', { viewBox: '0 0 24 24', 'aria-hidden': true }, h('path', { d: PATHS[name] }));
