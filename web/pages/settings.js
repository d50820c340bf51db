/* The configuration file, with a tab for each kind of section. */
/** @import { Section, SectionKind, Settings } from '#api' */
/** @import { Page } from '../components/ui.js' */
import { Latest, address, failureOf, known, post } from '../api.js';
import { ask, openDialog, toast } from '../components/dialogs.js';
import { h } from '../components/dom.js';
import { ModemScan } from '../components/modem_scan.js';
import {
  labelOf,
  loadSettings,
  lockText,
  outcomeOf,
  refusalText,
  sectionHelp,
  sectionsOf,
  switchWord,
  titleOf,
} from '../components/settings.js';
import { SectionForm, editSection } from '../components/settings_form.js';
import { databaseBadge, modemBadges } from '../components/states.js';
import {
  button,
  card,
  empty,
  facts,
  failureNotice,
  foreign,
  heading,
  loading,
  notice,
  tabs,
} from '../components/ui.js';
import { t } from '../i18n/words.js';

/** The others keep the table's order, between these. */
const FIRST = ['modem', 'smpp', 'group', 'database', 'sending', 'receiving'];
const LAST = ['http', 'service'];
/** A new one needs a program or a folder. */
const NEED_FILE = ['hook', 'spool'];

/** @param {Settings} all */
function kindsInOrder({ kinds }) {
  const middle = kinds.map(({ kind }) => kind).filter((kind) => !LAST.includes(kind));
  return [...new Set([...FIRST, ...middle, ...LAST])].flatMap((wanted) =>
    kinds.filter(({ kind, settings }) => kind === wanted && settings.length),
  );
}

/** @param {Section} section */
function stateOf({ kind, name }) {
  const { modems, databases } = known.overview;
  const isIt = (/** @type {{ name: string }} */ each) => each.name === name;
  const modem = ['modem', 'smpp'].includes(kind) && modems.find(isIt);
  const database = kind === 'database' && databases.find(isIt);
  if (database) return databaseBadge(database);
  return modem && modemBadges(modem);
}

/** @param {Section} section @param {Settings} all @param {() => Promise<unknown>} reload */
function askRemoval({ kind, name }, { version }, reload) {
  ask({
    title: t('settings.remove.title', { name }),
    verb: t('settings.remove'),
    danger: true,
    view: () => [h('p', null, t(`removing.${kind === 'database' ? kind : 'other'}`))],
    async action() {
      try {
        return outcomeOf(await post(address(`settings/${kind}/remove`), { version, name }));
      } catch (error) {
        return { tone: 'warn', text: refusalText(failureOf(error), kind) };
      } finally {
        await reload();
      }
    },
  });
}

/** @param {URLSearchParams} _ @param {string} wanted @returns {Page} */
export function settingsPage(_, wanted) {
  /** @type {Latest<Settings>} */
  const loaded = new Latest();
  const reload = () => loaded.ask(loadSettings);
  const options = { saved: reload };
  /** @type {SectionForm | undefined} */
  let single;

  async function apply() {
    await post(address('reload')).catch((error) => toast(failureOf(error).text, 'warn'));
    await reload();
  }

  function scan() {
    const finder = new ModemScan({ added: reload });
    openDialog({ title: t('scan.title'), view: () => finder.view() });
  }

  /** @param {Settings} all */
  const notices = (all) => [
    all.locked && notice(all.locked === 'turned_off' ? 'info' : 'warn', lockText(all)),
    !all.applied &&
      all.sections.length > 0 &&
      notice(
        'warn',
        t('settings.byHand'),
        ' ',
        button(t('settings.apply'), apply, { class: 'small' }),
      ),
    all.restart.length > 0 &&
      notice('warn', t('settings.restart', { names: all.restart.join(', ') })),
  ];

  /** @param {Section} section @param {Settings} all */
  function sectionCard(section, all) {
    const { kind, name, implicit, values } = section;
    const callsHook = kind === 'rule' && 'hook' in values;
    return card(
      h(
        'span.actions',
        null,
        foreign(name),
        implicit && h('span.tag', null, t('settings.builtIn')),
      ),
      stateOf(section),
      h(
        'div.padded',
        null,
        facts(
          Object.entries(values).map(([setting, { text }]) => [
            labelOf(kind, setting),
            foreign(switchWord(text) ?? '', 'whole'),
          ]),
        ),
        callsHook && h('p.hint', null, t('settings.callsHook')),
        !all.locked &&
          !callsHook &&
          h(
            'div.actions',
            null,
            button(t('settings.edit'), () => editSection(kind, name, options)),
            !implicit && button(t('settings.remove'), () => askRemoval(section, all, reload)),
          ),
      ),
    );
  }

  /** @param {SectionKind} described @param {Settings} all */
  function content({ kind, named }, all) {
    const sections = sectionsOf(all, kind);
    if (!all.sections.length) return null;
    if (!named) {
      single ??= new SectionForm(kind, '', options);
      return h('div.card.padded.single', null, single.view());
    }
    if (!sections.length) return h('div.card', null, empty('settings', t('settings.none')));
    return h(
      'div.pair.sections',
      null,
      sections.map((section) => sectionCard(section, all)),
    );
  }

  /** @param {Settings} all */
  function whole(all) {
    const kinds = kindsInOrder(all);
    const shown = kinds.find(({ kind }) => kind === wanted) ?? kinds[0];
    const needsFile = NEED_FILE.includes(shown.kind);
    const mayAdd = shown.named && !all.locked && !needsFile;
    return [
      h(
        'div.kinds',
        null,
        tabs(
          t('nav.settings'),
          kinds.map(({ kind }) => [`#/settings/${kind}`, titleOf(kind), kind === shown.kind]),
        ),
      ),
      notices(all),
      h(
        'div.about',
        null,
        h('p.muted', null, sectionHelp(shown), needsFile && [' ', t('settings.addInFile')]),
        mayAdd &&
          h(
            'div.actions',
            null,
            shown.kind === 'modem' && button(t('scan.title'), scan, { class: 'primary' }),
            button(t('settings.add'), () => editSection(shown.kind, null, options), {
              class: shown.kind !== 'modem' && 'primary',
            }),
          ),
      ),
      content(shown, all),
      h('p.hint', null, t('settings.file', { path: all.path })),
    ];
  }

  reload();
  return {
    refresh: () => loaded.failure && !loaded.busy && reload(),
    view: () => [
      heading(t('nav.settings')),
      failureNotice(loaded.failure),
      loaded.value ? whole(loaded.value) : !loaded.failure && loading(),
    ],
  };
}
