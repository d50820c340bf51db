/* The recent log, the audit log and the support bundle. */
/** @import { Log } from '#api' */
/** @import { Page } from '../components/ui.js' */
import { Latest, address, get, saveFile } from '../api.js';
import { report } from '../components/dialogs.js';
import { h } from '../components/dom.js';
import {
  bind,
  button,
  checkbox,
  empty,
  failureNotice,
  foreign,
  heading,
  loading,
  searchBox,
  tabs,
  time,
} from '../components/ui.js';
import { t } from '../i18n/words.js';

const TYPING_MS = 300;
const TONES = { error: 'bad', warning: 'warn' };

async function saveBundle() {
  const text = JSON.stringify(await get(address('support-bundle')), null, 2);
  saveFile('smsbridge-support.json', new Blob([text], { type: 'application/json' }));
}

/** A line keeps its element, and so its selection, when older lines drop out.
 * @param {Log['lines']} lines */
function withKeys(lines) {
  const repeats = new Map();
  return lines.map((line) => {
    const content = `${line.at} ${line.text}`;
    repeats.set(content, (repeats.get(content) ?? 0) + 1);
    return { ...line, key: `${repeats.get(content)} ${content}` };
  });
}

/** @param {Log['lines'][number] & { key: string }} line */
const lineView = ({ at, level = 'info', text, key }) =>
  h(
    'li',
    { key },
    h(
      'div',
      null,
      time(at),
      level !== 'info' && h('span.badge', { class: TONES[level] }, t(`logLevel.${level}`)),
    ),
    foreign(text),
  );

/** @param {URLSearchParams} _ @param {string} name @returns {Page} */
export function logsPage(_, name) {
  const isAudit = name === 'audit';
  const wanted = { text: '', onlyProblems: false };
  /** @type {Latest<Log>} */
  const log = new Latest();
  const load = (delay = 0) =>
    log.ask(
      () => get(isAudit ? address('audit-log', { text: wanted.text }) : address('log')),
      delay,
    );
  const lines = () =>
    (log.value?.lines ?? []).filter(
      ({ level, text }) =>
        isAudit ||
        (text.toLowerCase().includes(wanted.text.toLowerCase()) &&
          !(wanted.onlyProblems && level === 'info')),
    );

  function linesView() {
    if (!log.value) return !log.failure && loading();
    const shown = withKeys(lines()).map(lineView).reverse();
    if (shown.length) return h('ol.log', null, shown);
    return empty('logs', t(wanted.text || wanted.onlyProblems ? 'logs.none' : 'logs.empty'));
  }

  load();
  return {
    refresh: () => !isAudit && !log.busy && load(),
    close: () => log.clear(),
    view: () => [
      heading(
        t('nav.logs'),
        button(t('logs.bundle'), () => report(saveBundle(), t('logs.bundle.saved')), {
          icon: 'download',
        }),
      ),
      tabs(t('nav.logs'), [
        ['#/logs', t('logs.recent'), !isAudit],
        ['#/logs/audit', t('logs.audit'), isAudit],
      ]),
      h(
        'div.card',
        null,
        h(
          'div.padded',
          null,
          searchBox(t('logs.search'), {
            ...bind(wanted, 'text', () => isAudit && load(TYPING_MS)),
            maxlength: 64,
          }),
          !isAudit && checkbox(t('logs.troubles'), bind(wanted, 'onlyProblems')),
          h('p.hint', null, isAudit ? t('logs.audit.hint') : t('logs.recent.hint')),
          failureNotice(log.failure),
        ),
        linesView(),
      ),
    ],
  };
}
