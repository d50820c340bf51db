/** @import { Page } from '../components/ui.js' */
import { known } from '../api.js';
import { MessageDraft } from '../components/compose.js';
import { Submission, tell } from '../components/dialogs.js';
import { h } from '../components/dom.js';
import { sendTabs } from '../components/draft.js';
import { FollowedMessage, reason, showMessage, statusBadge } from '../components/message.js';
import {
  button,
  card,
  databasePicker,
  empty,
  failureNotice,
  foreign,
  form,
  heading,
} from '../components/ui.js';
import { t } from '../i18n/words.js';

const MOST_RECENT = 5;
const FOLLOW_MS = 600_000;

// Kept outside the page, so that the draft is still there after a visit to another page.
/** @type {MessageDraft} */
let draft;
const submission = new Submission();
/** @type {FollowedMessage[]} */
let recent = [];

async function send() {
  const sent = await draft.send();
  if (!sent) return;
  recent = [new FollowedMessage(sent.message), ...recent].slice(0, MOST_RECENT);
  draft.clearAll(sent.fields);
  tell(sent.outcome);
}

function refresh() {
  draft.refresh();
  for (const entry of recent) if (Date.now() - entry.since < FOLLOW_MS) entry.refresh();
}

/** @param {FollowedMessage} entry */
function recentView(entry) {
  const { message } = entry;
  return h(
    'li',
    { key: entry.since },
    h(
      'div.addressee',
      null,
      h(
        'button.link',
        { onclick: () => showMessage(message, entry.load) },
        foreign(message.recipient, 'number'),
      ),
      statusBadge(message),
    ),
    foreign(message.body, 'clipped muted'),
    message.error_code && h('div.reason', null, reason(message)),
  );
}

function view() {
  const shown = recent.filter(({ message }) => message.database === known.database);
  return [
    heading(t('send.title'), databasePicker(draft.lookUp)),
    sendTabs(false),
    h(
      'div.pair.uneven',
      null,
      h(
        'div.card.padded',
        null,
        form(
          () => submission.run(send),
          draft.recipientField({ 'aria-invalid': submission.failure?.field === 'recipient' }),
          draft.bodyField({ 'aria-invalid': submission.failure?.field === 'body' }),
          draft.optionFields(),
          draft.warnings(),
          failureNotice(submission.failure),
          h(
            'footer.actions',
            null,
            button(draft.fields.send_at ? t('send.later') : t('send'), null, {
              class: 'primary',
              icon: 'send',
              disabled: submission.busy || draft.isHeld,
            }),
          ),
        ),
      ),
      card(
        t('send.recent'),
        null,
        shown.length
          ? h('ul.recent', null, shown.map(recentView))
          : empty('send', t('send.recent.none'), t('send.recent.text')),
      ),
    ),
  ];
}

/** @returns {Page} */
export function sendPage() {
  draft ??= new MessageDraft({}, 'send');
  draft.reopen();
  return { refresh, view };
}
