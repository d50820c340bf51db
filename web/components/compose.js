/* Writing and sending one message: on the Send page, as a reply, and as a modem's test. */
/** @import { Blocked, Count, Message, Received } from '#api' */
/** @import { Child, Props } from './dom.js' */
/** @import { Fields } from './draft.js' */
import { Failure, Latest, address, get, inquire, known, table } from '../api.js';
import { ask } from './dialogs.js';
import { h } from './dom.js';
import { Draft } from './draft.js';
import { isUnanswered, postOnce } from './once.js';
import { bind, checkbox, field, foreign, notice } from './ui.js';
import { shortTime, t, term } from '../i18n/words.js';

const TYPING_MS = 120;
const LOOK_UP_MS = 400;
const HOUR_MS = 3_600_000;
const DUPLICATE_MS = 24 * HOUR_MS;
const NEVER_ARRIVED = ['failed', 'undelivered', 'expired', 'cancelled'];

/** A sender may be a name, which takes no reply. @param {string} text */
export const isNumber = (text) =>
  /^\+?(\d[\s()./-]*){3,}$/.test(text.normalize('NFKC').replace(/^[\s(]+/, ''));

/** @param {string} phone @returns {Promise<Blocked | null>} */
const findBlock = async (phone) =>
  (await get(table('blocklist', { phone, limit: 1 }))).numbers[0] ?? null;

/** @param {Message} message @param {string} body */
const isDuplicate = ({ status, created_at: created, ...message }, body) =>
  message.body === body &&
  (message.may_have_left || !NEVER_ARRIVED.includes(status)) &&
  (status === 'queued' ||
    Date.parse(known.overview.now) - Date.parse(created ?? '') < DUPLICATE_MS);

export class MessageDraft extends Draft {
  /** @type {Latest<Count>} */
  #count = new Latest();
  /** @type {Latest<Blocked | null>} */
  #block = new Latest();
  /** @type {{ message: Message, recipient: string, accepted: boolean } | null} The same text, sent before. */
  #duplicate = null;
  /** The modem that received what this answers. */
  #answers = '';
  #sending = false;

  /** @param {ConstructorParameters<typeof Draft>} what */
  constructor(...what) {
    super(...what);
    this.recount();
    this.lookUp();
  }

  /** The server counts, because the languages that it is set to use decide the coding. */
  recount = () => {
    const { body } = this.fields;
    this.keep();
    if (body) this.#count.ask(() => inquire(address('count'), { body }), TYPING_MS);
    else this.#count.clear();
  };

  /** Asks whether the recipient is blocked. */
  lookUp = () => {
    const { recipient } = this.fields;
    this.keep();
    this.#block.clear();
    if (isNumber(recipient)) this.#block.ask(() => findBlock(recipient), LOOK_UP_MS);
  };

  /** A block may come or go while the draft is open. */
  refresh = () => {
    const { recipient } = this.fields;
    if (isNumber(recipient) && !this.#block.busy) this.#block.ask(() => findBlock(recipient));
  };

  /** Chooses the SIM that was written to, if this node has it. @param {string} [modem] */
  answerThrough(modem = '') {
    if (modem === this.#answers) return;
    const isFirst = !this.#answers;
    this.#answers = modem;
    if (!isFirst || !this.fields.body)
      this.fields.route = known.overview.routes.includes(modem) ? modem : '';
  }

  get #request() {
    return { recipient: this.fields.recipient.trim(), body: this.fields.body, ...this.options };
  }

  get #currentDuplicate() {
    const { recipient, body } = this.#request;
    return this.#duplicate?.recipient === recipient && this.#duplicate.message.body === body
      ? this.#duplicate
      : null;
  }

  /** A warning has to be dealt with first. */
  get isHeld() {
    return !!this.#block.value || this.#currentDuplicate?.accepted === false;
  }

  /** @param {Message} message @param {string} recipient */
  #warnOfDuplicate(message, recipient) {
    this.#duplicate = { message, recipient, accepted: false };
    return null;
  }

  /** Null if there is a warning to read first. @returns {Promise<(Message & { again: boolean }) | null>} */
  async #queueNew() {
    const [url, request] = [table('messages'), this.#request];
    const accepted = this.#currentDuplicate?.accepted && this.#duplicate?.message.id;
    const { recipient: phone, body } = request;
    if (this.problem) throw this.problem;
    if (!body.trim()) throw new Failure({ code: 'blank_text', field: 'body' });
    if (!phone) throw new Failure({ code: 'bad_field', field: 'recipient' });
    /** @type {[Blocked | null, { messages: Message[] }, Count]} */
    const [block, { messages }, count] = await Promise.all([
      findBlock(phone),
      get(table('messages', { phone })),
      inquire(address('count'), { body }),
    ]);
    if (count.parts > count.max_parts) throw new Failure({ code: 'long_text', field: 'body' });
    if (block) {
      await this.#block.ask(async () => block);
      return null;
    }
    const duplicate = messages.find((message) => isDuplicate(message, body));
    if (duplicate && duplicate.id !== accepted) return this.#warnOfDuplicate(duplicate, phone);
    // Two operators who send the same thing at the same moment arrive at the same client_ref.
    const hour = Math.floor(Date.parse(known.overview.now) / HOUR_MS);
    const identity = [phone.replace(/\D/g, ''), body, messages[0]?.id, accepted || null, hour];
    const queued = await postOnce(url, request, identity).catch((error) =>
      // The row with that client_ref has been deleted, as cancelling does on some tables.
      error.code === 'conflict' ? postOnce(url, request) : Promise.reject(error),
    );
    return queued.again ? this.#warnOfDuplicate(queued, phone) : queued;
  }

  /** Null if there is a warning to read first. `fields` is what was sent. */
  async send() {
    const [url, request, fields] = [table('messages'), this.#request, { ...this.fields }];
    this.#sending = true;
    /** @type {(Message & { again: boolean }) | null} */
    const message = await (
      isUnanswered(url, request) ? postOnce(url, request) : this.#queueNew()
    ).finally(() => {
      this.#sending = false;
    });
    if (!message) return null;
    this.#duplicate = null;
    return {
      message,
      fields,
      outcome: t(message.again ? 'send.already' : 'send.done', { id: String(message.id) }),
    };
  }

  /** Keeps what was typed while `sent` was on its way. @param {Fields} sent */
  clearText(sent) {
    if (this.fields.body === sent.body) this.fields.body = '';
    this.recount();
  }

  /** As `clearText`, for all fields. @param {Fields} sent */
  clearAll(sent) {
    if (JSON.stringify(sent) === JSON.stringify(this.fields)) this.reset();
    this.recount();
    this.lookUp();
  }

  /** What the writer should know before sending. */
  warnings() {
    const [block, duplicate, modem] = [this.#block.value, this.#currentDuplicate, this.#answers];
    const unanswered = !this.#sending && isUnanswered(table('messages'), this.#request);
    return [
      block &&
        notice(
          'bad',
          h('strong', null, t('send.blocked')),
          block.reason && foreign(block.reason),
          h('p', null, t('send.blocked.text')),
        ),
      unanswered && notice('warn', t('send.unanswered')),
      duplicate &&
        !unanswered &&
        notice(
          'warn',
          t('send.duplicate', {
            id: String(duplicate.message.id),
            time: shortTime(duplicate.message.created_at ?? known.overview.now),
            status: term('state', duplicate.message.status),
          }),
          checkbox(t('send.duplicate.accept'), bind(duplicate, 'accepted')),
        ),
      !block &&
        modem &&
        modem !== this.fields.route &&
        notice(
          'warn',
          t(known.overview.routes.includes(modem) ? 'reply.otherModem' : 'reply.noModem', {
            modem,
          }),
        ),
    ];
  }

  /** @param {Props} [props] */
  recipientField(props) {
    return field(
      t('recipient'),
      h('input', {
        ...bind(this.fields, 'recipient', this.lookUp),
        maxlength: 64,
        type: 'tel',
        required: true,
        autocomplete: 'off',
        ...props,
      }),
      t('send.recipient.hint'),
    );
  }

  #counter() {
    const { value: count, failure } = this.#count;
    if (failure) return failure.text;
    const over = count && count.parts > count.max_parts;
    return h(
      'span.counter',
      { class: over && 'bad' },
      t('count.characters', { n: count?.characters ?? 0 }),
      ' · ',
      h('strong', { role: 'status' }, t('count.parts', { n: count?.parts ?? 0 })),
      count && ` · ${over ? t('count.over', { n: count.max_parts }) : t(`count.${count.coding}`)}`,
    );
  }

  /** @param {Props} [props] */
  bodyField(props, label = t('text')) {
    return field(
      label,
      h('textarea', {
        ...bind(this.fields, 'body', this.recount),
        rows: 5,
        dir: 'auto',
        required: true,
        ...props,
      }),
      this.#counter(),
    );
  }

  reopen() {
    super.reopen();
    this.lookUp();
  }
}

/** @param {string} title @param {MessageDraft} draft @param {() => Child} fields */
const sendDialog = (title, draft, fields) =>
  ask({
    title,
    verb: t('send'),
    hasFields: true,
    ready: () => !draft.isHeld,
    refresh: draft.refresh,
    view: () => [fields(), draft.warnings()],
    action: async () => (await draft.send())?.outcome ?? null,
  });

/** @param {string} title @param {Partial<Fields>} given */
export function composeDialog(title, given) {
  const draft = new MessageDraft(given);
  sendDialog(title, draft, () => [draft.recipientField({ autofocus: true }), draft.bodyField()]);
}

/** @param {Received} message */
export function replyDialog({ sender, modem, body }) {
  const draft = new MessageDraft({ recipient: sender });
  draft.answerThrough(modem);
  sendDialog(t('reply.title', { number: sender }), draft, () => [
    body && foreign(body, 'bubble'),
    draft.bodyField({ autofocus: true }),
    draft.routeField(),
  ]);
}
