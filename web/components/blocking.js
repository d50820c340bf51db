/* Blocking and unblocking a phone. Each database has its own list. */
import {
  Failure,
  address,
  choosesDatabase,
  databaseNames,
  failureOf,
  known,
  post,
  request,
  table,
} from '../api.js';
import { ask } from './dialogs.js';
import { h } from './dom.js';
import { bind, checkbox, facts, field, foreign, notice } from './ui.js';
import { t } from '../i18n/words.js';

/** @param {string} sentence @param {string[]} names */
const inDatabases = (sentence, names) =>
  choosesDatabase()
    ? `${sentence} ${t('block.where', { n: names.length, names: names.join(', ') })}`
    : sentence;

/** @param {string} number @param {() => unknown} [done] */
export function blockDialog(number, done) {
  const entry = { number, reason: '', everywhere: false };
  const { database } = known;
  const others = databaseNames().filter((name) => name !== database);
  ask({
    title: t('block.title'),
    verb: t('block'),
    hasFields: true,
    view: () => [
      field(
        t('number'),
        h('input', { ...bind(entry, 'number'), type: 'tel', required: true, autofocus: true }),
        t('block.hint'),
      ),
      field(t('block.reason'), h('input', bind(entry, 'reason'))),
      choosesDatabase() &&
        notice(
          'info',
          h('p', null, t('block.ownList', { name: database })),
          checkbox(t('block.everywhere', { names: others.join(', ') }), bind(entry, 'everywhere')),
        ),
    ],
    async action() {
      const body = { number: entry.number, reason: entry.reason.trim() || null };
      const names = entry.everywhere ? [database, ...others] : [database];
      // One database that is away must not leave the number open in the others.
      const answers = await Promise.all(
        names.map((name) => post(address('blocklist', { database: name }), body).catch(failureOf)),
      );
      await done?.();
      const missed = names.filter((_, i) => answers[i] instanceof Failure);
      if (missed.length === names.length) throw answers[0];
      if (missed.length) throw new Failure({ code: 'partly_blocked', name: missed.join(', ') });
      const added = answers.some((answer) => answer.added);
      const listed = body.reason ? 'block.newReason' : 'block.already';
      return inDatabases(t(added ? 'block.done' : listed, body), names);
    },
  });
}

/** @param {string} number @param {() => unknown} done */
export const unblockDialog = (number, done) =>
  ask({
    title: t('unblock.title'),
    verb: t('unblock'),
    danger: true,
    view: () => [
      h('div.addressee', null, foreign(number, 'number')),
      choosesDatabase() && facts([[t('database'), known.database]]),
      h('p', null, t('unblock.text')),
    ],
    async action() {
      const { database } = known;
      await request('DELETE', table('blocklist', { number })).catch((error) => {
        // Another operator, or a request whose answer was lost, has removed it.
        if (error.code !== 'not_found') throw error;
      });
      await done();
      return inDatabases(t('unblock.done', { number }), [database]);
    },
  });
