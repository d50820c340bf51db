/* The recent log, the audit log and the support bundle. */
/** @import { Log } from '#api' */
/** @import { Page } from '../components/ui.js' */
import { Latest, address, get } from '../api.js';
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
  tabs,
  time,
} from '../components/ui.js';
import { t } from '../i18n/words.js';

const TYPING_MS = 300;
const KEEP_FILE_MS = 60_000;
const TONES = { error: 'bad', warning: 'warn' };

async function saveBundle() {
  const text = JSON.stringify(await get(address('support-bundle')), null, 2);
  const href = URL.createObjectURL(new Blob([text], { type: 'application/json' }));
  Object.assign(document.createElement('a'), { href, download: 'smsbridge-support.json' }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_FILE_MS);
}

/** @param {Log['lines'][number]} line @param {number} place */
const lineView = ({ at, level = 'info', text }, place) =>
  h(
    'li',
    { key: `${at} ${place}` },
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
  const wanted = { text: '', troubles: false };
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
          !(wanted.troubles && level === 'info')),
    );

  function linesView() {
    if (!log.value) return !log.failure && loading();
    const shown = lines().map(lineView).reverse();
    return shown.length ? h('ol.log', null, shown) : empty('logs', t('logs.none'));
  }

  load();
  return {
    refresh: () => !isAudit && load(),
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
          h('input', {
            ...bind(wanted, 'text', () => isAudit && load(TYPING_MS)),
            type: 'search',
            maxlength: 64,
            placeholder: t('logs.search'),
            'aria-label': t('logs.search'),
          }),
          !isAudit && checkbox(t('logs.troubles'), bind(wanted, 'troubles')),
          h('p.hint', null, isAudit ? t('logs.audit.hint') : t('logs.recent.hint')),
          failureNotice(log.failure),
        ),
        linesView(),
      ),
    ],
  };
}
