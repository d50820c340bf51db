/* Dialling USSD codes and walking their menus, and checking a SIM's credit. */
/** @import { Modem } from '#api' */
import { addressOf, failureOf, post, refreshOverview, request } from '../api.js';
import { Submission, openDialog } from './dialogs.js';
import { drawNow, h } from './dom.js';
import { bind, button, failureNotice, field, foreign, form, notice } from './ui.js';
import { amount, t } from '../i18n/words.js';

/** @typedef {{ asked: string, reply: string, menu?: boolean, garbled?: boolean }} Step */

/** @param {Modem} modem @param {string} action */
export const modemAddress = ({ name }, action) => addressOf('modems', name, action);

/** @param {Step} step */
const stepView = ({ asked, reply, garbled }) =>
  h(
    'li',
    null,
    h('code', null, asked),
    foreign(reply, 'bubble'),
    garbled && h('p.muted', null, t('ussd.garbled')),
  );

/** @param {Modem} modem */
export function ussdDialog(modem) {
  const typed = { code: '' };
  const submission = new Submission();
  /** @type {Step[]} */
  let steps = [];
  let menu = false;
  const hangUp = () => request('DELETE', modemAddress(modem, 'ussd'));
  const end = () =>
    submission.run(async () => {
      await hangUp();
      menu = false;
    });
  async function dial() {
    await submission.run(async () => {
      const asked = typed.code.trim();
      const answer = await post(modemAddress(modem, 'ussd'), { code: asked });
      steps = [...(menu ? steps : []), { asked, ...answer }];
      menu = !!answer.menu;
      typed.code = '';
    });
    if (!dialog.open) return leave();
    drawNow();
    dialog.querySelector('input')?.focus();
    return dialog.querySelector('footer')?.scrollIntoView({ block: 'nearest' });
  }
  // A menu that is left open would keep the credit from being checked.
  const leave = () => menu && !submission.busy && hangUp().catch(failureOf);
  const dialog = openDialog({
    title: t('ussd.title', { name: modem.name }),
    view: () =>
      form(
        dial,
        h(
          'div',
          { role: 'status' },
          h('ol.ussd', null, steps.map(stepView)),
          submission.busy
            ? h('p.muted', null, t('ussd.waiting'))
            : menu && h('p', null, t('ussd.menu')),
        ),
        field(
          t(menu ? 'ussd.choice' : 'ussd.code'),
          h('input', {
            ...bind(typed, 'code'),
            autocapitalize: 'none',
            autocomplete: 'off',
            required: true,
            autofocus: true,
          }),
          !menu && t('ussd.hint'),
        ),
        failureNotice(submission.failure),
        h(
          'footer.actions',
          null,
          menu && button(t('ussd.end'), end, { key: 'end', disabled: submission.busy }),
          button(t(menu ? 'ussd.answer' : 'ussd.dial'), null, {
            key: 'dial',
            class: 'primary',
            disabled: submission.busy,
          }),
        ),
      ),
  });
  dialog.addEventListener('close', leave);
}

/** It shows the reply too, so that a pattern which does not fit can be put right.
 * @param {Modem} modem */
export function creditDialog(modem) {
  const submission = new Submission();
  /** @type {{ reply: string, amount: number | null } | undefined} */
  let result;
  submission.run(async () => {
    result = await post(modemAddress(modem, 'credit'));
    await refreshOverview();
  });
  openDialog({
    title: t('credit.title', { name: modem.name }),
    view: () =>
      h(
        'div.form',
        { role: 'status' },
        failureNotice(submission.failure),
        !result
          ? submission.busy && h('p.muted', null, t('ussd.waiting'))
          : [
              foreign(result.reply, 'bubble'),
              result.amount === null
                ? notice('warn', t('advice.credit_unreadable'))
                : notice('good', t('credit.read', { amount: amount(result.amount) })),
            ],
      ),
  });
}
