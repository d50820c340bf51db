/*
 * A message to each row of a list. The campaign's name is what keeps a phone from getting it twice:
 * the server remembers the phones, and the browser remembers the names that it has used.
 */
/** @import { Preview, Queued } from '#api' */
/** @import { Child, Children } from '../components/dom.js' */
/** @import { Page } from '../components/ui.js' */
import { Latest, campaignLink, download, failureOf, inquire, known, post, table } from '../api.js';
import { ask, tellFailure } from '../components/dialogs.js';
import { byId, h, redraw } from '../components/dom.js';
import { Draft, sendTabs } from '../components/draft.js';
import { ListFile } from '../components/list_file.js';
import { namedRows, sampleRows, skippedWords } from '../components/list_rows.js';
import { earlierName, rememberName } from '../components/list_names.js';
import { fingerprint } from '../components/once.js';
import { notePlace } from '../components/place.js';
import {
  bind,
  button,
  card,
  checkbox,
  databasePicker,
  empty,
  facts,
  failureNotice,
  field,
  foreign,
  form,
  heading,
  loading,
  notice,
  optionsOf,
  select,
} from '../components/ui.js';
import { number, t } from '../i18n/words.js';

const TYPING_MS = 400;
const NAME_FROM_TEXT = 32; // characters
const LONGEST_NAME = 100;

const blankChoices = () => ({
  name: '',
  sheet: '',
  header_row: '',
  recipient_column: '',
  keep_repeats: false,
  retry_failed: false,
  skip_bad_rows: false,
});

// These outlast the page, so that a look elsewhere loses no draft.
/** @type {Draft} */
let draft;
const choices = blankChoices();
/** @type {Latest<Preview & { campaign: string }>} */
const preview = new Latest();
/** @type {ListFile | null} */
let file = null;
/**
 * The last import, while its result is shown.
 * @type {{ answer: Queued, database: string, request: ReturnType<typeof request>,
 *   fields: Draft['fields'], choices: typeof choices } | null}
 */
let done = null;

/** The same text, or else the same file, gives the same name to every operator. */
function suggestedName() {
  const text = draft.fields.body.replace(/\s+/g, ' ').trim();
  const start = (/** @type {string} */ whole, /** @type {number} */ length) =>
    [...whole.replace(/[\p{Cc}/\\]/gu, ' ')].slice(0, length).join('').trim();
  const cut = [...text].length > NAME_FROM_TEXT ? '…' : '';
  if (text) return `${start(text, NAME_FROM_TEXT)}${cut} (${fingerprint(text).slice(-5)})`.trim();
  return start(file?.name.replace(/( ?\(\d+\))?\.\w+$/, '') ?? '', LONGEST_NAME) || 'list';
}

const campaignName = () => choices.name.trim() || preview.value?.campaign || suggestedName();

const request = () => ({
  ...file?.fields,
  body: draft.fields.body,
  campaign: campaignName(),
  sheet: choices.sheet || null,
  header_row: choices.header_row === '' ? null : Number(choices.header_row),
  recipient_column: choices.recipient_column || null,
  keep_repeats: choices.keep_repeats,
  retry_failed: choices.retry_failed,
});

/** @param {string} campaign */
async function previewUnder(campaign) {
  /** @type {Preview} */
  const shown = await inquire(table('import/preview'), { ...request(), campaign });
  return { ...shown, campaign };
}

/** Unless a name is typed, messages that have gone under another name are previewed under that. */
async function previewUnderBestName() {
  const typed = choices.name.trim();
  const shown = await previewUnder(typed || suggestedName());
  const earlier = !typed && earlierName(draft.fields.body, shown.sample);
  return earlier && earlier !== shown.campaign ? previewUnder(earlier) : shown;
}

/** A choice that the file no longer offers is dropped, so that it is asked for again.
 * @returns {ReturnType<typeof previewUnder>} */
async function askForPreview() {
  const dropped = { unknown_sheet: 'sheet', unknown_column: 'recipient_column' };
  try {
    return await previewUnderBestName();
  } catch (error) {
    const name = Reflect.get(dropped, failureOf(error).answer.reason ?? '');
    if (!name || !Reflect.get(choices, name)) throw error;
    Reflect.set(choices, name, '');
    return askForPreview();
  }
}

function refreshPreview(delay = TYPING_MS) {
  if (file?.isReadable) preview.ask(askForPreview, delay);
  else preview.clear();
}

/** Other rows may be bad now, so leaving them out must be agreed to again. */
function update(delay = TYPING_MS) {
  choices.skip_bad_rows = false;
  draft.keep();
  refreshPreview(delay);
}

/** The choices stay, because the next file is most often the same one, corrected.
 * @param {Event} event */
async function choose({ target }) {
  const input = /** @type {HTMLInputElement} */ (target);
  const chosen = input.files?.[0];
  if (!chosen) return;
  const earlier = file;
  file = done = null;
  preview.clear();
  try {
    file = await ListFile.read(chosen);
    if (earlier?.name === file.name && !earlier.isEvident) file.encoding ||= earlier.encoding;
    update(0);
  } catch (error) {
    preview.failure = failureOf(error);
  }
  // Otherwise choosing the same file again would raise no event.
  input.value = '';
  redraw();
}

/** @param {string} column */
function insertField(column) {
  const box = /** @type {HTMLTextAreaElement} */ (byId('template'));
  box.setRangeText(`{${column.replace(/[{}]/g, '')}}`, box.selectionStart, box.selectionEnd, 'end');
  box.focus();
  draft.fields.body = box.value;
  update();
}

/** @param {string} database @param {() => object} content */
const downloadButton = (database, content) =>
  button(
    t('campaign.download'),
    () =>
      download(`${t('campaign.skipped.file')}.xlsx`, table('import/skipped', { database }), {
        ...content(),
        reasons: skippedWords(),
      }).catch(tellFailure),
    { icon: 'download' },
  );

// Queueing

/** What may be queued now: only ever what the preview shows. */
function approved() {
  const { value, busy, failure } = preview;
  const agreed =
    value?.messages &&
    value.campaign_state !== 'cancelled' &&
    (!value.bad_rows || choices.skip_bad_rows);
  return agreed && !busy && !failure && !draft.problem ? value : null;
}

/** @param {Preview} shown @returns {string[]} */
const leftOutLines = ({ bad_rows, repeats, blocked, hidden_rows, had_message, failed_before }) =>
  /** @type {const} */ ([
    ['campaign.bad', bad_rows],
    ['campaign.repeats', choices.keep_repeats ? 0 : repeats],
    ['campaign.blocked', blocked],
    ['campaign.hidden', hidden_rows],
    ['campaign.had', had_message],
    ['campaign.failed', failed_before],
  ])
    .filter(([, n]) => n > 0)
    .map(([key, n]) => t(key, { n }));

/** @param {Preview} shown */
const stateNotice = ({ campaign_state: state }) =>
  state !== 'running' &&
  notice('warn', t(state === 'paused' ? 'campaign.isPaused' : 'reason.campaign_closed'));

/** @param {Preview} shown @returns {Child[]} */
function confirmationView(shown) {
  const [first] = shown.sample;
  const leftOut = leftOutLines(shown);
  return [
    foreign(first.body, 'bubble'),
    facts([
      [t('campaign.firstTo'), foreign(first.recipient, 'number')],
      [t('campaign.name'), foreign(campaignName())],
      [t('campaign.file'), foreign([file?.name, shown.sheet].filter(Boolean).join(' · '))],
      [t('campaign.header'), shown.header_row || t('campaign.header.none')],
      [t('campaign.column'), foreign(shown.recipient_column)],
      [t('parts'), number(shown.parts)],
      ...draft.optionFacts(),
    ]),
    choices.keep_repeats &&
      shown.repeats > 0 &&
      notice('warn', t('campaign.repeats.kept', { n: shown.repeats })),
    choices.retry_failed && notice('warn', t('campaign.failed.retried')),
    stateNotice(shown),
    leftOut.length > 0 &&
      notice(
        'info',
        h('strong', null, t('campaign.leftOut')),
        leftOut.map((line) => h('div', null, line)),
      ),
  ];
}

const entries = () => JSON.stringify([draft.fields, choices]);

/** The next campaign starts from the defaults. @param {Preview} shown */
async function queue(shown) {
  if (draft.problem) throw draft.problem;
  const sent = { database: known.database, request: request(), fields: { ...draft.fields } };
  const [sentFile, sentEntries] = [file, entries()];
  const kept = { ...choices, name: campaignName(), retry_failed: false };
  // Before the request, since its answer may be lost.
  rememberName(kept.name, draft.fields.body, shown.sample);
  /** @type {Queued} */
  const answer = await post(table('import'), {
    ...sent.request,
    ...draft.options,
    skip_bad_rows: shown.bad_rows > 0,
    checksum: shown.checksum,
  }).catch((error) => {
    refreshPreview();
    throw error;
  });
  // The dialog can be closed while a long list is queued, and the next campaign begun.
  if (file === sentFile && entries() === sentEntries) {
    done = { ...sent, answer, choices: kept };
    file = null;
    Object.assign(choices, blankChoices());
    draft.reset();
  }
  refreshPreview();
  return answer.queued
    ? t('campaign.done', { n: answer.queued })
    : { text: t('campaign.again'), tone: /** @type {const} */ ('warn') };
}

function confirmQueueing() {
  const shown = approved();
  if (!shown) return;
  const view = confirmationView(shown);
  ask({
    title: t('campaign.confirm', { n: shown.messages }),
    verb: t('campaign.queue', { n: shown.messages }),
    view: () => view,
    action: () => queue(shown),
  });
}

/** Brings back the name, the text and the options, where they can be seen. */
function correctList() {
  if (!done) return;
  known.database = done.database;
  notePlace();
  Object.assign(draft.fields, done.fields);
  Object.assign(choices, done.choices);
  byId('list').click();
}

// The form

function sheetField() {
  const sheets = preview.failure?.answer.sheets ?? preview.value?.sheets ?? [];
  const open = !choices.sheet && !preview.failure && preview.value?.sheet;
  return (
    sheets.length > 1 &&
    field(
      t('campaign.sheet'),
      select(bind(choices, 'sheet', update), [
        ['', open ? t('campaign.found', { name: open }) : t('campaign.find')],
        ...optionsOf(sheets),
      ]),
    )
  );
}

/** @param {string[]} columns */
function columnFields(columns) {
  const shown = preview.value;
  const found = !choices.recipient_column && shown?.recipient_column;
  const automatic = shown?.candidates.length ? t('campaign.choosePrompt') : t('campaign.find');
  const header = shown && (shown.header_row || t('campaign.header.none'));
  return h(
    'div.fields',
    null,
    field(
      t('campaign.column'),
      select(bind(choices, 'recipient_column', update), [
        ['', found ? t('campaign.found', { name: found }) : automatic],
        ...optionsOf(columns),
      ]),
    ),
    field(
      t('campaign.header'),
      h('input', {
        ...bind(choices, 'header_row', update),
        type: 'number',
        min: 0,
        placeholder: header && t('campaign.found', { name: String(header) }),
      }),
      t('campaign.header.hint'),
    ),
  );
}

function listFields() {
  const columns = (file && (preview.failure?.answer.columns ?? preview.value?.columns)) ?? [];
  /** @type {[string, string][]} */
  const unchosen = file?.encoding ? [] : [['', t('campaign.choosePrompt')]];
  return [
    h(
      'label.file',
      null,
      h('input.unseen', {
        type: 'file',
        id: 'list',
        accept: '.xlsx,.xlsm,.csv,.tsv,.txt',
        onchange: choose,
      }),
      h('span.button', null, t('campaign.choose')),
      file ? foreign(file.name, 'clipped') : h('span.muted', null, t('campaign.file.hint')),
    ),
    !!file?.encodings.length &&
      field(
        t('campaign.encoding'),
        select(bind(file, 'encoding', update), [...unchosen, ...file.encodings]),
      ),
    sheetField(),
    file && columnFields(columns),
    field(
      t('text'),
      h('textarea', {
        ...bind(draft.fields, 'body', update),
        id: 'template',
        rows: 4,
        dir: 'auto',
      }),
      t('campaign.text.hint'),
    ),
    columns.length > 0 &&
      h(
        'div.actions',
        { role: 'group', 'aria-label': t('campaign.insert') },
        columns.map((name) =>
          button(foreign(`{${name}}`, 'clipped'), () => insertField(name), { class: 'small chip' }),
        ),
      ),
    field(
      t('campaign.name'),
      h('input', {
        ...bind(choices, 'name', refreshPreview),
        maxlength: LONGEST_NAME,
        autocomplete: 'off',
        placeholder: (file || draft.fields.body) && campaignName(),
      }),
      t('campaign.name.hint'),
    ),
  ];
}

// The preview

/** @param {Children} content */
const notes = (...content) => h('div.padded.notes', null, content);

/** @param {Preview} shown */
function columnQuestion({ candidates, columns, first_cells: cells }) {
  const answer = (/** @type {string} */ name) =>
    button(
      [foreign(name, 'clipped'), foreign(cells[columns.indexOf(name)], 'clipped muted')],
      () => {
        choices.recipient_column = name;
        update();
      },
    );
  return notice(
    'warn',
    h('strong', null, t('campaign.whichColumn')),
    h('div.actions', null, candidates.map(answer)),
  );
}

/** @param {Preview} shown */
function leftOutView(shown) {
  const { bad_rows: bad, repeats, blocked, hidden_rows: hidden } = shown;
  const { had_message: had, failed_before: failed } = shown;
  const rows = (/** @type {string} */ code) => shown.left_out.filter((row) => row.code === code);
  const retry = checkbox(t('campaign.failed.retry'), bind(choices, 'retry_failed', refreshPreview));
  const skipped = bad + blocked + failed + (choices.keep_repeats ? 0 : repeats);
  return notes(
    stateNotice(shown),
    namedRows(
      'warn',
      t('campaign.bad', { n: bad }),
      bad,
      shown.problems,
      shown.messages > 0 &&
        checkbox(t('campaign.skip', { n: bad }), bind(choices, 'skip_bad_rows')),
    ),
    namedRows(
      'warn',
      t('campaign.had', { n: had }),
      had,
      [],
      h('div', null, t('campaign.had.text')),
    ),
    namedRows(
      'info',
      t(choices.keep_repeats ? 'campaign.repeats.kept' : 'campaign.repeats', { n: repeats }),
      repeats,
      rows('repeated_phone'),
      checkbox(t('campaign.repeats.keep'), bind(choices, 'keep_repeats', refreshPreview)),
    ),
    choices.retry_failed
      ? notice('info', retry)
      : namedRows(
          'info',
          t('campaign.failed', { n: failed }),
          failed,
          rows('failed_before'),
          retry,
        ),
    namedRows('info', t('campaign.blocked', { n: blocked }), blocked, rows('blocked')),
    namedRows('info', t('campaign.hidden', { n: hidden }), hidden, rows('hidden_row')),
    skipped > 0 && h('div.actions', null, downloadButton(known.database, request)),
  );
}

/** @param {NonNullable<typeof done>} last */
function doneView({ answer: { queued, repeated, skipped }, database, request: sent }) {
  return notes(
    notice(
      queued ? 'good' : 'warn',
      h('strong', null, queued ? t('campaign.done', { n: queued }) : t('campaign.again')),
      h('div', null, foreign(sent.campaign)),
      queued > 0 && repeated > 0 && h('div', null, t('campaign.notAgain', { n: repeated })),
      skipped > 0 && h('div', null, t('campaign.skipped', { n: skipped })),
    ),
    h(
      'div.actions',
      null,
      h('a.button', { href: campaignLink(sent.campaign, { database }) }, t('campaign.follow')),
      skipped > 0 && downloadButton(database, () => sent),
      button(t('campaign.correct'), correctList),
    ),
  );
}

function previewView() {
  const { value: shown, failure } = preview;
  if (failure)
    return notes(
      failureNotice(failure),
      file &&
        failure.code !== 'bad_field' &&
        h('div.actions', null, button(t('campaign.tryAgain'), refreshPreview)),
    );
  if (done) return doneView(done);
  if (!file) return empty('messages', t('campaign.none'), t('campaign.none.text'));
  if (!file.isReadable) return notes(notice('warn', t('campaign.notUtf8')));
  if (!shown) return loading();
  if (!shown.rows) return notes(notice('warn', t('reason.empty_file')));
  if (!shown.recipient_column) return notes(columnQuestion(shown));
  const lacksText = shown.problems.some(({ code }) => code === 'empty_body');
  if (lacksText && !shown.messages && !draft.fields.body)
    return empty('messages', t('campaign.write'), t('campaign.write.text', { n: shown.rows }));
  return [leftOutView(shown), sampleRows(shown.sample)];
}

function previewCard() {
  const shown = preview.failure ? null : preview.value;
  const n = shown?.messages;
  const totals = !!n && `${t('count.messages', { n })} · ${t('count.parts', { n: shown.parts })}`;
  const submit = button(n ? t('campaign.queue', { n }) : t('campaign.queueNone'), null, {
    class: 'primary',
    icon: 'send',
    disabled: !approved(),
  });
  const partial = !!n && n > shown.sample.length && t('campaign.first', { n: shown.sample.length });
  return card(
    t('campaign.preview'),
    h('strong', { role: 'status' }, totals),
    h('div', null, previewView()),
    h('footer.pager', null, h('span.muted', null, partial), submit),
  );
}

/** @returns {Page} */
export function campaignPage() {
  draft ??= new Draft({}, 'campaign');
  draft.reopen();
  // The database, its blocklist and the campaign may have changed while another page was open.
  if (file) refreshPreview(0);
  return {
    view: () => [
      heading(t('send.title'), databasePicker(update)),
      sendTabs(true),
      form(
        confirmQueueing,
        h(
          'div.pair.campaign',
          null,
          h(
            'div.card.padded.form',
            null,
            listFields(),
            draft.optionFields(),
            failureNotice(draft.problem),
          ),
          previewCard(),
        ),
      ),
    ],
  };
}
