/* The rows of a list in a preview: those that will be sent, and those that are left out. */
/** @import { Preview } from '#api' */
/** @import { Child, Children } from './dom.js' */
/** @import { Tone } from './ui.js' */
import { h } from './dom.js';
import { foreign, grid, notice } from './ui.js';
import { t, term } from '../i18n/words.js';

/** @typedef {Preview['problems'][number] | Preview['left_out'][number]} NamedRow */

/** @param {NamedRow} row */
const reasonOf = (row) =>
  term('row', row.code, {
    column: row.column,
    row: 'first_row' in row ? String(row.first_row) : '',
  }) ?? row.text;

/**
 * @param {Tone} tone @param {string} title @param {number} count Of which `rows` are the first.
 * @param {NamedRow[]} rows @param {Children} rest
 */
export const namedRows = (tone, title, count, rows, ...rest) =>
  count > 0 &&
  notice(
    tone,
    h('strong', null, title),
    rows.length > 0 &&
      h(
        'ul.problems',
        { tabindex: 0, 'aria-label': title },
        rows.map((row) =>
          h(
            'li',
            null,
            h('strong', null, t('campaign.rowNumber', { row: String(row.row) })),
            ' ',
            row.value && [foreign(row.value, 'code'), ' '],
            reasonOf(row),
          ),
        ),
        count > rows.length && h('li', null, t('campaign.more', { n: count - rows.length })),
      ),
    rest,
  );

/** @param {Preview['sample']} sample @returns {Child} */
export const sampleRows = (sample) =>
  sample.length > 0 &&
  grid(
    t('campaign.preview'),
    [
      { title: t('campaign.row'), style: 'minor', cell: ({ row }) => row },
      {
        title: t('recipient'),
        style: 'lead',
        cell: ({ recipient }) => foreign(recipient, 'number'),
      },
      { title: t('text'), style: 'wide', cell: ({ body }) => foreign(body, 'whole') },
      { title: t('parts'), style: 'amount', cell: ({ parts }) => parts },
    ],
    sample,
  );

const SKIPPED_CODES = [
  'scientific_number',
  'error_value',
  'no_result',
  'bad_recipient',
  'not_allowed',
  'empty_body',
  'too_long',
  'bad_encoding',
  'extra_cells',
  'blocked',
  'failed_before',
];

/** The words for the workbook of skipped rows, in the reader's language. */
export const skippedWords = () => ({
  ...Object.fromEntries(SKIPPED_CODES.map((code) => [code, term('row', code)])),
  empty_field: t('campaign.skipped.empty'),
  repeated_phone: t('campaign.skipped.repeated'),
  row: t('campaign.skipped.row'),
  reason: t('campaign.skipped.reason'),
});
