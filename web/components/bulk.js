/* Cancelling, resending and dismissing: counted first, done in steps, and never done twice. */
/** @import { Message } from '#api' */
/** @import { Child } from './dom.js' */
import {
  Failure,
  address,
  failureOf,
  get,
  inquire,
  known,
  messageAddress,
  post,
  refreshOverview,
} from '../api.js';
import { ask } from './dialogs.js';
import { h, redraw } from './dom.js';
import { filterFacts } from './filters.js';
import { progressBar } from './search.js';
import { bind, checkbox, facts, failureNotice, field, notice, select } from './ui.js';
import { t } from '../i18n/words.js';

/** @typedef {'cancel' | 'resend' | 'dismiss'} Action */
/** @typedef {{ count: number, doubles: number }} Tally Doubles may have arrived already. */

/** @param {string} status @returns {Action[]} */
export function actionsFor(status) {
  if (['waiting', 'queued', 'sending'].includes(status)) return ['cancel'];
  if (status === 'unknown') return ['resend', 'dismiss'];
  return status === 'other' ? [] : ['resend'];
}

/** What the operator is told and may choose, before an action on the rows of `tally`. */
class Choices {
  as = 'cancelled';
  withDoubles = false;

  /** @param {Action} action @param {Tally} tally */
  constructor(action, tally) {
    this.action = action;
    this.tally = tally;
  }

  get #skipsDoubles() {
    const { count, doubles } = this.tally;
    return this.action === 'resend' && doubles < count && !this.withDoubles;
  }

  get count() {
    return this.tally.count - (this.#skipsDoubles ? this.tally.doubles : 0);
  }

  get fields() {
    if (this.action === 'dismiss') return { as: this.as };
    return this.#skipsDoubles ? { skip_may_have_left: true } : {};
  }

  #doubles() {
    const { count, doubles } = this.tally;
    if (doubles === count) return t(count === 1 ? 'resend.double' : 'resend.allDoubles');
    return [
      h('p', null, t('resend.doubles', { n: doubles })),
      checkbox(t('resend.withDoubles', { n: doubles }), bind(this, 'withDoubles')),
    ];
  }

  view() {
    return [
      h('p', null, t(`${this.action}.text`)),
      this.action === 'resend' && this.tally.doubles > 0 && notice('warn', this.#doubles()),
      this.action === 'dismiss' &&
        field(
          t('dismiss.as'),
          select(bind(this, 'as'), [
            ['cancelled', t('dismiss.cancelled')],
            ['sent', t('dismiss.sent')],
            ['failed', t('dismiss.failed')],
          ]),
        ),
    ];
  }
}

/** @param {Action} action @param {number} changed @param {number} wanted
 * @param {string[]} [unconfirmed] The nodes that may still send what was cancelled. */
function outcome(action, changed, wanted, unconfirmed = []) {
  const sentences = [
    changed > 0 && t(`${action}.done`, { n: changed }),
    changed < wanted && t(`${action}.left`, { n: wanted - changed }),
    unconfirmed.length > 0 && t('cancel.unconfirmed', { nodes: unconfirmed.join(', ') }),
  ];
  const isWhole = changed >= wanted && !unconfirmed.length;
  return {
    text: sentences.filter(Boolean).join(' '),
    tone: /** @type {'good' | 'warn'} */ (isWhole ? 'good' : 'warn'),
  };
}

/** @param {Message} message @returns {Promise<number>} How many were queued. */
async function resendOne(message) {
  const { version, status } = message;
  try {
    await post(messageAddress(message, 'resend'), { version });
    return 1;
  } catch (error) {
    if (failureOf(error).code !== 'conflict') throw error;
    const now = await get(messageAddress(message));
    if (now.version === version && now.status === status) throw new Failure({ code: 'no_resend' });
    return 0;
  }
}

/**
 * A resend names the rows as the operator saw them, so the server skips any that went again since.
 * @param {Action} action @param {(Message & { as_of?: string })[]} messages @param {object} fields
 * @returns {Promise<{ changed: number, unconfirmed?: string[] }>}
 */
async function changeRows(action, messages, fields) {
  if (action === 'resend' && messages.length === 1)
    return { changed: await resendOne(messages[0]) };
  const [{ database }] = messages;
  const [seen] = messages.map((message) => message.as_of).sort();
  const ids = messages.map((message) => message.id);
  return post(address(`messages/${action}`, { database }), { ids, as_of: seen, ...fields });
}

/** @param {Action} action @param {Message[]} messages @param {() => unknown} done */
export function change(action, messages, done) {
  const doubles = messages.filter((message) => message.may_have_left).length;
  const choices = new Choices(action, { count: messages.length, doubles });
  ask({
    title: t(`${action}.title`, { n: messages.length }),
    verb: () => t(`${action}.some`, { n: choices.count }),
    danger: action === 'cancel',
    view: () => choices.view(),
    async action() {
      const { count, fields } = choices;
      const { changed, unconfirmed } = await changeRows(action, messages, fields);
      done();
      await refreshOverview();
      return outcome(action, changed, count, unconfirmed);
    },
  });
}

/** An action on all that a filter matches. Every step can be repeated without harm. */
class BulkChange {
  count = 0;
  doubles = 0;
  changed = 0;
  /** @type {'counting' | 'counted' | 'changing' | 'done'} */
  stage = 'counting';
  stopped = false;
  /** @type {number | null} */
  progress = null;
  /** @type {Set<string>} */
  unconfirmed = new Set();
  /** @type {{ as_of: string, start: string | null } | null} Keeps out what came after the count. */
  #first = null;
  /** @type {string | null} */
  #after = null;
  #database = known.database;

  /** @param {Action} action @param {Record<string, string>} filter */
  constructor(action, filter) {
    this.action = action;
    this.filter = filter;
  }

  /** @param {string} route */
  #url = (route) => address(`messages/${route}`, { database: this.#database });

  async countAll() {
    const { action, filter } = this;
    while (this.stage === 'counting' && !this.stopped) {
      const step = await inquire(this.#url('count'), { action, filter, after: this.#after });
      this.#first ??= step;
      this.count += step.count;
      this.doubles += step.may_have_left;
      this.progress = step.progress;
      this.#after = step.next ?? this.#first?.start ?? null;
      if (!step.next) this.stage = 'counted';
    }
  }

  /** @param {object} fields */
  async changeAll(fields) {
    const { action, filter } = this;
    this.stopped = false;
    this.stage = 'changing';
    while (this.stage === 'changing' && !this.stopped) {
      const step = await post(this.#url(action), {
        filter,
        after: this.#after,
        as_of: this.#first?.as_of,
        ...fields,
      });
      this.changed += step.changed;
      for (const node of step.unconfirmed ?? []) this.unconfirmed.add(node);
      this.#after = step.next;
      if (!step.next) this.stage = 'done';
    }
  }
}

/** @param {BulkChange} bulk @param {Choices} choices @returns {Child} */
function stageView({ stage, count, changed, progress }, choices) {
  const working = (/** @type {string} */ text, /** @type {number | null} */ fraction) =>
    h('div.working', null, h('strong', null, text), progressBar(fraction, text));
  if (stage === 'counting') return working(t('bulk.counting', { n: count }), progress);
  if (stage !== 'counted')
    return working(t('bulk.progress', { changed, n: choices.count }), changed / choices.count);
  return [
    h('strong', { role: 'status' }, t('bulk.count', { n: count })),
    count > 0 && choices.view(),
  ];
}

/** @param {Action} action @param {Record<string, string>} query @param {() => unknown} done */
export function changeAll(action, query, done) {
  const filter =
    action === 'cancel' && query.status === 'queued' ? { ...query, status: 'waiting' } : query;
  const bulk = new BulkChange(action, filter);
  const choices = new Choices(action, bulk);
  const described = facts(filterFacts(filter));
  /** @type {Failure | null} */
  let failure = null;
  let counting = false;

  async function count() {
    if (counting) return;
    counting = true;
    failure = await bulk.countAll().then(() => null, failureOf);
    counting = false;
    redraw();
  }

  ask({
    title: t(`${action}.all.title`),
    verb: () =>
      bulk.stage === 'counting'
        ? t(`${action}.all`)
        : t(`${action}.some`, { n: Math.max(0, choices.count - bulk.changed) }),
    danger: true,
    refresh: count,
    ready: () => bulk.stage !== 'counting' && choices.count > 0,
    stop: () => {
      bulk.stopped = true;
    },
    view: () => [described, stageView(bulk, choices), failureNotice(failure)],
    async action() {
      await bulk.changeAll(choices.fields).finally(done);
      await refreshOverview();
      const { changed, stage, unconfirmed } = bulk;
      if (stage === 'done') return outcome(action, changed, choices.count, [...unconfirmed]);
      const { text } = outcome(action, changed, changed, [...unconfirmed]);
      return { text: `${t('bulk.stopped')} ${text}`, tone: 'warn' };
    },
  });
}
