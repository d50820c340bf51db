/* The pieces that pages are made of. */
/** @import { Child, Children, Props } from './dom.js' */
/** @import { Icon } from './icons.js' */
/** @import { Failure } from '../api.js' */
import { choosesDatabase, databaseNames, known } from '../api.js';
import { h } from './dom.js';
import { icon } from './icons.js';
import { notePlace } from './place.js';
import { fullTime, shortTime, switchLanguage, t, term } from '../i18n/words.js';

/** @typedef {'good' | 'warn' | 'bad' | 'info'} Tone */
/**
 * @typedef {object} Page
 * @property {() => Child} view
 * @property {() => unknown} [refresh] Called every 2 seconds.
 * @property {() => unknown} [close] Ends its requests.
 * @property {string} [focus] Selects what takes the focus, in place of the heading.
 */

export const NONE = '–';

/** @type {Record<string, Tone>} Of messages, attempts, modems, hosts and nodes. */
const TONES = {
  delivered: 'good',
  ready: 'good',
  up: 'good',
  alive: 'good',
  connected: 'good',
  sending: 'info',
  sent: 'info',
  going: 'info',
  accepted: 'info',
  starting: 'info',
  connecting: 'info',
  unknown: 'warn',
  doubtful: 'warn',
  paused: 'warn',
  limited: 'warn',
  read_only: 'warn',
  failed: 'bad',
  undelivered: 'bad',
  absent: 'bad',
  sim_trouble: 'bad',
  unregistered: 'bad',
  silent: 'bad',
  failing: 'bad',
  refused: 'bad',
  erring: 'bad',
  away: 'bad',
  disconnected: 'bad',
};

/** @param {string} state */
export const badge = (state) =>
  h('span.badge', { class: TONES[state] }, term('state', state) ?? state);

/**
 * A disabled button still takes focus, so that keyboard users keep their place. The second click of
 * a double click does nothing, because by then Pause may have become Resume.
 * @param {Child} label @param {(() => unknown) | null} action Null submits the form.
 * @param {Props & { icon?: Icon, disabled?: boolean }} [props]
 */
export function button(label, action, { icon: name, disabled, ...props } = {}) {
  return h(
    'button.button',
    {
      type: action ? 'button' : 'submit',
      'aria-disabled': disabled || null,
      onclick: (/** @type {MouseEvent} */ event) =>
        disabled || event.detail > 1 ? event.preventDefault() : action?.(),
      ...props,
    },
    name && icon(name),
    label,
  );
}

/** @param {Icon} name @param {string} label @param {() => unknown} action */
export const iconButton = (name, label, action) =>
  button(null, action, { icon: name, class: 'quiet square', 'aria-label': label, title: label });

/** @param {string} title @param {Children} actions */
export const heading = (title, ...actions) =>
  h('header.heading', null, h('h1', { tabindex: -1 }, title), h('div.actions', null, actions));

/** @param {Child} title @param {Child} aside @param {Children} content */
export const card = (title, aside, ...content) =>
  h('section.card', null, h('header', null, h('h2', null, title), aside), content);

/** @param {Tone} tone @param {Children} content */
export const notice = (tone, ...content) =>
  h(
    'div.notice',
    { class: tone, role: tone === 'bad' ? 'alert' : null },
    icon(tone),
    h('div', null, content),
  );

/** @param {Failure | null} failure */
export const failureNotice = (failure) => failure && notice('bad', failure.text);

/** @param {Icon} name @param {string} title @param {Children} rest */
export const empty = (name, title, ...rest) =>
  h(
    'div.empty',
    null,
    icon(name),
    h('strong', null, title),
    rest.map((x) => h('div', null, x)),
  );

export const loading = () => h('div.empty', { role: 'status' }, h('span.spinner'), t('loading'));

/** Somebody else's text, which must not reorder or cover what is around it.
 * @param {string | null} text @param {string} [style] */
export const foreign = (text, style) => h('bdi.foreign', { class: style }, text);

/** @param {string | null} body Null for a watcher. @param {string} [style] */
export const messageText = (body, style) =>
  body === null ? h('span.muted', null, t('textHidden')) : foreign(body, style);

/** @param {string | null} when */
export const time = (when) =>
  when ? h('time', { datetime: when, title: fullTime(when) }, shortTime(when)) : NONE;

/** Leaves out what is not known. @param {[string, Child][]} pairs */
export const facts = (pairs) =>
  h(
    'dl.facts',
    null,
    pairs.map(
      ([name, value]) =>
        (value || value === 0) && h('div', null, h('dt', null, name), h('dd', null, value)),
    ),
  );

/** @param {Child} label @param {Child} value @param {Child} note */
export const figure = (label, value, note) =>
  h('div', null, h('dt', null, label), h('dd.figure', null, value), h('dd.muted', null, note));

/** @param {number} used @param {number} most */
export const gauge = (used, most) =>
  h(
    'svg.gauge',
    { 'aria-hidden': true, class: used >= most * 0.9 && 'warn' },
    h('rect', { width: `${Math.min(100, (100 * used) / most)}%`, height: '100%' }),
  );

/**
 * @template T
 * @typedef {object} Column
 * @property {Child} title
 * @property {(row: T) => Child} cell
 * @property {string} [style] On a phone, `lead`, `end` and `wide` place it; `minor` hides it.
 */

/**
 * @template T
 * @param {string} label @param {(Column<T> | false)[]} columns @param {T[]} rows
 * @param {(row: T) => Props} [rowProps]
 */
export function grid(label, columns, rows, rowProps) {
  const shown = columns.filter((column) => column !== false);
  return h(
    'table',
    { 'aria-label': label },
    h(
      'thead',
      null,
      h(
        'tr',
        null,
        shown.map(({ title, style }) => h('th', { scope: 'col', class: style }, title)),
      ),
    ),
    h(
      'tbody',
      null,
      rows.map((row) =>
        h(
          'tr',
          rowProps?.(row),
          shown.map((column) =>
            h(
              'td',
              {
                class: column.style,
                'data-title': typeof column.title === 'string' && column.title,
              },
              column.cell(row),
            ),
          ),
        ),
      ),
    ),
  );
}

/** @param {string} label @param {[string, Child, boolean][]} links Address, label, is current. */
export const tabs = (label, links) =>
  h(
    'nav.tabs',
    { 'aria-label': label },
    links.map(([href, text, current]) => h('a', { href, 'aria-current': current && 'page' }, text)),
  );

// Forms

/** Ties a control to `model[name]`.
 * @param {Record<string, any>} model @param {string} name @param {() => unknown} [changed] */
export function bind(model, name, changed) {
  const property = typeof model[name] === 'boolean' ? 'checked' : 'value';
  return {
    name,
    [property]: model[name],
    oninput(/** @type {Event} */ event) {
      model[name] = /** @type {HTMLInputElement} */ (event.target)[property];
      changed?.();
    },
  };
}

/**
 * Like `bind`, for a date or a time. A half-typed one has no value and raises no input event, so
 * `unfinished` keeps it from passing for an empty one.
 * @param {Record<string, any>} model @param {string} name @param {Set<string>} unfinished
 * @param {() => unknown} [changed]
 */
export function bindTime(model, name, unfinished, changed) {
  function read(/** @type {Event} */ event) {
    const { value, validity } = /** @type {HTMLInputElement} */ (event.target);
    if (value === model[name] && validity.badInput === unfinished.has(name)) return;
    model[name] = value;
    unfinished[validity.badInput ? 'add' : 'delete'](name);
    changed?.();
  }
  const invalid = unfinished.has(name);
  return {
    name,
    value: model[name],
    'aria-invalid': invalid,
    oninput: read,
    onkeyup: read,
    onblur: read,
  };
}

/** @param {string} label @param {Child} control @param {Child} [hint] */
export const field = (label, control, hint) =>
  h(
    'div.field',
    null,
    h('label', null, h('span', null, label), control),
    hint && h('div.hint', null, hint),
  );

/** Why a field was refused. @param {string} text */
export const wrongNote = (text) => h('p.wrong', { role: 'alert' }, text);

/** @param {string} label @param {Props} props */
export const searchBox = (label, props) =>
  h(
    'label.search',
    null,
    icon('find'),
    h('input', {
      type: 'search',
      maxlength: 255,
      placeholder: label,
      'aria-label': label,
      ...props,
    }),
  );

/** @param {string} label @param {Props} props */
export const checkbox = (label, props) =>
  h('label.check', null, h('input', { type: 'checkbox', ...props }), label);

/** @param {Props} props @param {[string, string][]} options Value and label. */
export const select = (props, options) =>
  h(
    'select',
    props,
    options.map(([value, label]) => h('option', { value }, label)),
  );

/** An option for each name, once. @param {string[]} names @returns {[string, string][]} */
export const optionsOf = (names) => [...new Set(names)].filter(Boolean).map((name) => [name, name]);

/** The browser's own check would speak the browser's language. @param {HTMLFormElement} element */
function isFilledIn(element) {
  const controls = /** @type {HTMLInputElement[]} */ ([...element.elements]);
  for (const control of controls) control.setCustomValidity('');
  const wrong = controls.find(({ type, validity }) => !validity.valid && type !== 'datetime-local');
  wrong?.setCustomValidity(t(wrong.validity.valueMissing ? 'form.missing' : 'form.wrong'));
  return !wrong || wrong.reportValidity();
}

/** @param {() => unknown} submit @param {Children} content */
export const form = (submit, ...content) =>
  h(
    'form.form',
    {
      novalidate: true,
      oninput: (/** @type {Event} */ { target }) =>
        /** @type {HTMLInputElement} */ (target).setCustomValidity(''),
      onsubmit(/** @type {Event} */ event) {
        event.preventDefault();
        if (isFilledIn(/** @type {HTMLFormElement} */ (event.target))) submit();
      },
    },
    content,
  );

/** @param {() => unknown} [changed] */
export function databasePicker(changed) {
  const choose = () => {
    notePlace();
    changed?.();
  };
  return (
    choosesDatabase() &&
    select(
      { ...bind(known, 'database', choose), 'aria-label': t('database') },
      databaseNames().map((name) => [name, t('databaseNamed', { name })]),
    )
  );
}

export const brand = () =>
  h('span.brand', null, h('img', { src: 'icon.svg', alt: '' }), 'smsbridge');

export function preferences() {
  const { dataset } = document.documentElement;
  const other = dataset.theme === 'dark' ? 'light' : 'dark';
  return [
    button(t('otherLanguage'), switchLanguage, { class: 'quiet', lang: t('otherLanguageCode') }),
    iconButton(other, t(`theme.${other}`), () => {
      dataset.theme = other;
      localStorage.setItem('smsbridge.theme', other);
    }),
  ];
}
