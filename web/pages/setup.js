/* The guide from a new installation to a delivered message. Each step shows how things stand now. */
/** @import { Modem } from '#api' */
/** @import { Child, Children } from '../components/dom.js' */
/** @import { Page } from '../components/ui.js' */
import { Latest, get, known, refreshOverview, table } from '../api.js';
import { Submission } from '../components/dialogs.js';
import { h } from '../components/dom.js';
import { Entry, copyable } from '../components/entry.js';
import { icon } from '../components/icons.js';
import { FollowedMessage, reason, statusBadge } from '../components/message.js';
import { ModemScan } from '../components/modem_scan.js';
import { postOnce } from '../components/once.js';
import { SectionForm, editSection } from '../components/settings_form.js';
import { databaseBadge, modemBadges, problemNotices } from '../components/states.js';
import { button, failureNotice, foreign, form, heading, notice } from '../components/ui.js';
import { t, term } from '../i18n/words.js';

/** @param {number} number @param {string} title @param {boolean} done @param {Children} content */
const step = (number, title, done, ...content) =>
  h(
    'section.card.step',
    { 'aria-label': title },
    h(
      'header',
      null,
      h(
        'span.mark',
        { class: done && 'good' },
        done ? [icon('good'), h('span.unseen', null, t('setup.done'))] : number,
      ),
      h('h2', null, title),
    ),
    h('div.padded', null, content),
  );

/** @param {Modem} modem @returns {Child} */
function modemAdvice({ name, cause }) {
  if (cause !== 'pin_needed' && cause !== 'pin_refused') return problemNotices('modem', name);
  return notice(
    'warn',
    h('p', null, cause === 'pin_needed' ? t('setup.pin') : t('setup.pin.refused')),
    button(t('setup.pin.enter'), () => editSection('modem', name, { only: ['pin'] }), {
      class: 'primary',
    }),
  );
}

/** @param {Modem} modem */
const modemView = (modem) =>
  h(
    'div.part',
    { key: modem.name },
    h(
      'div.actions',
      null,
      h('strong', null, modem.name),
      modemBadges(modem),
      foreign([modem.model, modem.operator].filter(Boolean).join(' · '), 'muted'),
    ),
    modemAdvice(modem),
  );

/** @param {ModemScan} scan */
function modemStep(scan) {
  const { modems } = known.overview;
  return step(
    1,
    t('setup.modem'),
    modems.some(({ state }) => state === 'ready'),
    modems.length ? modems.map(modemView) : h('p', null, t('setup.modem.text')),
    scan.view(),
  );
}

/** @param {SectionForm | null} settings @param {() => unknown} toggled */
function databaseStep(settings, toggled) {
  const database = known.overview.databases.find(({ name }) => name === known.database);
  return step(
    2,
    t('setup.database'),
    !!database?.connected && !database.reason,
    h(
      'div.actions',
      null,
      h('strong', null, known.database),
      database && databaseBadge(database),
      h('span.muted', null, database?.engine),
    ),
    problemNotices('database', known.database),
    h('p', null, database?.engine === 'sqlite' ? t('setup.sqlite') : t('setup.server')),
    h(
      'details',
      { ontoggle: toggled },
      h('summary', null, t('setup.database.change')),
      settings?.view(),
    ),
  );
}

class TestMessage {
  entry = new Entry({ recipient: '', body: t('setup.test.body') });
  submission = new Submission();
  /** @type {FollowedMessage | null} */
  sent = null;

  async send() {
    const body = { ...this.entry.values, want_report: true };
    const queued = await this.entry.submit(() => postOnce(table('messages'), body));
    this.sent = queued && new FollowedMessage(queued);
  }

  view() {
    const { entry, submission } = this;
    const message = this.sent?.message;
    return step(
      3,
      t('setup.test'),
      message?.status === 'delivered',
      form(
        () => submission.run(() => this.send()),
        h(
          'div.fields',
          null,
          entry.input(
            'recipient',
            t('setup.test.number'),
            { required: true, type: 'tel', autocomplete: 'tel' },
            t('setup.test.hint'),
          ),
          entry.input('body', t('text'), { required: true }),
        ),
        failureNotice(submission.failure),
        h(
          'div.actions',
          null,
          button(t('send'), null, { class: 'primary', icon: 'send', disabled: submission.busy }),
        ),
      ),
      message &&
        h(
          'div.actions',
          { role: 'status' },
          statusBadge(message),
          message.error_code ? reason(message) : term('setupTest', message.status),
        ),
    );
  }
}

/** @param {Latest<{ sql: string }>} example */
const insertStep = ({ value, failure }) =>
  step(
    4,
    t('setup.insert'),
    false,
    h('p', null, t('setup.insert.text')),
    failureNotice(failure) || (value && copyable(value.sql)),
    h('p', null, t('setup.api'), ' ', h('a', { href: '#/accounts' }, t('addAccount.tokens'))),
    h('div.actions', null, h('a.button.primary', { href: '#/overview' }, t('setup.finish'))),
  );

/** @returns {Page} */
export function setupPage() {
  const test = new TestMessage();
  /** @type {Latest<{ sql: string }>} */
  const example = new Latest();
  const loadExample = () => example.ask(() => get(table('insert-example')));
  const scan = new ModemScan({ added: refreshOverview });
  /** @type {SectionForm | null} Made when it is opened, since adding a modem changes the file. */
  let settings = null;
  function saved() {
    test.sent = null;
    loadExample();
  }
  function toggled() {
    const only = ['url', 'password', 'layout'];
    settings = settings ? null : new SectionForm('database', known.database, { only, saved });
  }
  loadExample();
  return {
    refresh() {
      test.sent?.refresh();
      if (example.failure && !example.busy) loadExample();
    },
    view: () =>
      h(
        'div.guide',
        null,
        heading(t('setup.title')),
        modemStep(scan),
        databaseStep(settings, toggled),
        test.view(),
        insertStep(example),
      ),
  };
}
