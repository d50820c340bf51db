/* Modal dialogs, and the short notes that say what an action did. */
/** @import { Child, Children } from './dom.js' */
/** @import { Failure } from '../api.js' */
import { failureOf } from '../api.js';
import { h, mount, redraw } from './dom.js';
import { button, failureNotice, form, iconButton, notice } from './ui.js';
import { t } from '../i18n/words.js';

const TOAST_MS = 6000;
const FOCUSABLE = 'a[href], button, input, select, textarea, summary, [tabindex="0"]';

/** @type {Map<HTMLDialogElement, (() => unknown) | undefined>} What refreshes each. */
const opened = new Map();
/** @type {{ tone: 'good' | 'warn' | 'bad', text: string } | null} */
let lastToast = null;

/** @param {string} text @param {'good' | 'warn' | 'bad'} [tone] */
export function toast(text, tone = 'good') {
  const mine = (lastToast = { tone, text });
  redraw();
  setTimeout(
    () => {
      if (lastToast === mine) lastToast = null;
      redraw();
    },
    tone === 'good' ? TOAST_MS : 2 * TOAST_MS,
  );
}

export const toastView = () =>
  h('div.toast', { role: 'status' }, lastToast && notice(lastToast.tone, lastToast.text));

/** @param {unknown} error */
export const tellFailure = (error) => toast(failureOf(error).text, 'bad');

/** For an action that needs no dialog. @param {Promise<unknown>} action @param {string} done */
export const report = (action, done) => action.then(() => toast(done), tellFailure);

/** Browsers let Tab leave a modal dialog for their own controls.
 * @param {HTMLDialogElement} dialog @param {KeyboardEvent} event */
function trapFocus(dialog, event) {
  const stops = /** @type {HTMLElement[]} */ ([...dialog.querySelectorAll(FOCUSABLE)]);
  if (event.shiftKey) stops.reverse();
  if (event.key !== 'Tab' || document.activeElement !== stops.at(-1)) return;
  event.preventDefault();
  stops[0].focus();
}

/**
 * @param {{ title: string, view: () => Child, style?: string, refresh?: () => unknown }} what
 */
export function openDialog({ title, view, style = '', refresh }) {
  const dialog = document.body.appendChild(document.createElement('dialog'));
  const close = () => dialog.close();
  const unmount = mount(dialog, () => [
    h('header', null, h('h2', null, title), iconButton('close', t('close'), close)),
    h('div.content', null, view()),
  ]);
  dialog.className = style;
  dialog.setAttribute('aria-label', title);
  dialog.addEventListener('keydown', (event) => trapFocus(dialog, event));
  dialog.addEventListener('close', () => {
    unmount();
    opened.delete(dialog);
    dialog.remove();
    // The browser returns focus to the opener, unless an update has removed that.
    const rest = [...opened.keys()].at(-1)?.querySelector('button') ?? document.querySelector('h1');
    if (document.activeElement === document.body) rest?.focus({ preventScroll: true });
  });
  opened.set(dialog, refresh);
  dialog.showModal();
  refresh?.();
  return dialog;
}

export const refreshDialogs = () => [...opened.values()].forEach((refresh) => refresh?.());
export const closeDialogs = () => [...opened.keys()].forEach((dialog) => dialog.close());

/** A form's request: one at a time, and its failure kept to be shown. */
export class Submission {
  busy = false;
  /** @type {Failure | null} */
  failure = null;

  /** @param {() => Promise<unknown>} action */
  async run(action) {
    if (this.busy) return;
    this.busy = true;
    this.failure = await action().then(() => null, failureOf);
    this.busy = false;
    redraw();
  }
}

/** @typedef {string | { text: string, tone: 'good' | 'warn' }} Outcome What an action did. */

/** @param {Outcome} outcome */
export const tell = (outcome) =>
  typeof outcome === 'string' ? toast(outcome) : toast(outcome.text, outcome.tone);

/**
 * Asks before `action`, and stays open with the reason if that fails.
 * @param {object} what
 * @param {string} what.title
 * @param {string | (() => string)} what.verb The label of the button that acts.
 * @param {() => Children} what.view
 * @param {() => Promise<Outcome | null>} what.action Null keeps the dialog open.
 * @param {() => boolean} [what.ready] Whether the action may start.
 * @param {() => unknown} [what.stop] Ends the action early. Leaving the dialog calls it too.
 * @param {() => unknown} [what.refresh]
 * @param {boolean} [what.danger]
 * @param {boolean} [what.hasFields] Otherwise focus starts on the button that does nothing.
 */
export function ask({ title, verb, view, action, ready, stop, refresh, danger, hasFields }) {
  const submission = new Submission();
  const isHeld = () => submission.busy || ready?.() === false;
  async function submit() {
    if (isHeld()) return;
    await submission.run(async () => {
      const outcome = await action();
      if (!outcome) return;
      tell(outcome);
      dialog.close();
    });
    if (submission.failure && !dialog.open) tellFailure(submission.failure);
  }
  const wayOut = () =>
    submission.busy && stop
      ? button(t('stop'), stop)
      : button(t('back'), () => dialog.close(), {
          autofocus: !hasFields,
          disabled: submission.busy,
        });
  const dialog = openDialog({
    title,
    refresh,
    view: () =>
      form(
        submit,
        view(),
        failureNotice(submission.failure),
        h(
          'footer.actions',
          null,
          wayOut(),
          button(typeof verb === 'string' ? verb : verb(), null, {
            class: danger ? 'danger' : 'primary',
            disabled: isHeld(),
          }),
        ),
      ),
  });
  dialog.addEventListener('close', () => {
    if (stop) stop();
    else if (submission.busy) toast(t('goesOn'), 'warn');
  });
  return dialog;
}
