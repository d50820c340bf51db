/* One's own password; and for administrators, users and tokens. */
/** @import { Account } from '#api' */
/** @import { Page } from '../components/ui.js' */
import {
  Latest,
  ROLES,
  address,
  addressOf,
  databaseNames,
  get,
  known,
  may,
  post,
  renewSession,
  request,
} from '../api.js';
import { ask, openDialog } from '../components/dialogs.js';
import { h } from '../components/dom.js';
import { Entry, NAME, copyable } from '../components/entry.js';
import {
  button,
  card,
  empty,
  facts,
  failureNotice,
  foreign,
  grid,
  heading,
  loading,
  notice,
  optionsOf,
} from '../components/ui.js';
import { t } from '../i18n/words.js';

/** @typedef {'users' | 'tokens'} Kind */

const LIMIT = { inputmode: 'numeric', autocomplete: 'off' };

/** @type {Record<Kind, Latest<Account[]>>} */
const lists = { users: new Latest(), tokens: new Latest() };

/** @param {Kind} kind */
const load = (kind) => lists[kind].ask(async () => (await get(address(kind)))[kind]);
/** @param {Kind} kind @param {Account} account */
const isMe = (kind, { name }) => kind === 'users' && name === known.session.name;

/** @param {Partial<Account>} account */
const rightsOf = ({ role = 'sender', database, limit_per_day: day, limit_per_month: month }) => ({
  role,
  database: database ?? '',
  limit_per_day: String(day || ''),
  limit_per_month: String(month || ''),
});

/** What is no number goes as it is, to be refused. @param {string} text */
const limitOf = (text) => (/^\s*\d*\s*$/.test(text) ? Number(text) : text);

/** @param {Entry} entry */
const rightsIn = ({ values }) => ({
  role: values.role,
  database: values.role === 'admin' ? null : values.database || null,
  limit_per_day: limitOf(values.limit_per_day),
  limit_per_month: limitOf(values.limit_per_month),
});

/** @param {Entry} entry */
function rightsFields(entry) {
  const role = /** @type {Account['role']} */ (entry.values.role);
  // A database that has left the configuration must not pass for “all”.
  const databases = optionsOf([...databaseNames(), entry.values.database]);
  return [
    entry.choice(
      'role',
      t('accounts.role'),
      ROLES.map((each) => [each, t(`role.${each}`)]),
      t(`roleMay.${role}`),
    ),
    role !== 'admin' && entry.choice('database', t('database'), [['', t('all')], ...databases]),
    role !== 'watcher' &&
      h(
        'div.fields',
        null,
        entry.input('limit_per_day', t('accounts.perDay'), LIMIT, t('accounts.noLimit')),
        entry.input('limit_per_month', t('accounts.perMonth'), LIMIT, t('accounts.noLimit')),
      ),
  ];
}

/** @param {Account} account */
const showToken = ({ name, token = '' }) =>
  openDialog({
    title: t('accounts.token', { name }),
    view: () => [notice('warn', t('accounts.token.once')), copyable(token)],
  });

/** @param {Kind} kind */
function addDialog(kind) {
  const entry = new Entry({ name: '', password: '', again: '', ...rightsOf({}) });
  ask({
    title: t(`addAccount.${kind}`),
    verb: t('accounts.add'),
    hasFields: true,
    view: () => [
      entry.input(
        'name',
        t('accounts.name'),
        { ...NAME, autofocus: true, autocomplete: 'off' },
        t('entry.name.hint'),
      ),
      kind === 'users' && entry.newPassword('password', t('login.password')),
      rightsFields(entry),
    ],
    action: () =>
      entry.submit(async () => {
        const { name, password } = entry.values;
        const body = {
          name: name.trim(),
          ...(kind === 'users' && { password }),
          ...rightsIn(entry),
        };
        /** @type {Account} */
        const added = await post(address(kind), body);
        if (added.token) showToken(added);
        await load(kind);
        return t('accounts.added', { name: added.name });
      }),
  });
}

/** @param {Kind} kind @param {Account} account */
function rightsDialog(kind, account) {
  const entry = new Entry(rightsOf(account));
  ask({
    title: t('accounts.rightsOf', { name: account.name }),
    verb: t('accounts.save'),
    hasFields: true,
    view: () => [
      rightsFields(entry),
      kind === 'users' && h('p.hint', null, t('accounts.signsOut')),
    ],
    action: () =>
      entry.submit(async () => {
        await post(addressOf(kind, account.name), rightsIn(entry));
        await load(kind);
        return t('accounts.saved');
      }),
  });
}

/** @param {Account} user */
function passwordDialog(user) {
  const entry = new Entry({ password: '', again: '' });
  ask({
    title: t('accounts.passwordOf', { name: user.name }),
    verb: t('accounts.save'),
    hasFields: true,
    view: () => entry.newPassword('password', t('accounts.newPassword')),
    action: () =>
      entry.submit(async () => {
        await post(addressOf('users', user.name, 'password'), { password: entry.values.password });
        return t('accounts.passwordSet');
      }),
  });
}

function ownPasswordDialog() {
  const entry = new Entry({ password: '', new_password: '', again: '' });
  ask({
    title: t('accounts.ownPassword'),
    verb: t('accounts.save'),
    hasFields: true,
    view: () => [
      entry.input('password', t('accounts.oldPassword'), {
        required: true,
        autofocus: true,
        type: 'password',
        autocomplete: 'current-password',
      }),
      entry.newPassword('new_password', t('accounts.newPassword')),
    ],
    action: () =>
      entry.submit(async () => {
        const { password, new_password } = entry.values;
        await renewSession(address('session/password'), { password, new_password });
        return t('accounts.passwordSet');
      }),
  });
}

/** @param {Kind} kind @param {Account} account */
const removeDialog = (kind, account) =>
  ask({
    title: t('accounts.removeName', { name: account.name }),
    verb: t('accounts.remove'),
    danger: true,
    view: () => [h('p', null, t(`removeAccount.${kind}`))],
    async action() {
      await request('DELETE', addressOf(kind, account.name));
      await load(kind);
      return t('accounts.removed', { name: account.name });
    },
  });

/** @param {Account} account */
const rightsText = ({ role, database, limit_per_day: day, limit_per_month: month }) =>
  [
    t(`role.${role}`),
    database && t('databaseNamed', { name: database }),
    day && t('accounts.aDay', { n: day }),
    month && t('accounts.aMonth', { n: month }),
  ]
    .filter(Boolean)
    .join(' · ');

/** @param {Kind} kind @param {Account} account */
const actionsOn = (kind, account) =>
  h(
    'div.actions',
    null,
    button(t('accounts.rights'), () => rightsDialog(kind, account), { class: 'small' }),
    kind === 'users' &&
      button(
        t('login.password'),
        () => (isMe(kind, account) ? ownPasswordDialog() : passwordDialog(account)),
        { class: 'small' },
      ),
    button(t('accounts.remove'), () => removeDialog(kind, account), { class: 'small' }),
  );

/** @param {Kind} kind */
function listView(kind) {
  const { value, failure } = lists[kind];
  if (failure) return h('div.padded', null, failureNotice(failure));
  if (!value) return loading();
  if (!value.length) return empty('accounts', t('accounts.none'), t('accounts.none.text'));
  return grid(
    t(`accountList.${kind}`),
    [
      { title: t('accounts.name'), style: 'lead', cell: ({ name }) => foreign(name) },
      { title: t('accounts.rights'), style: 'wide', cell: rightsText },
      {
        title: h('span.unseen', null, t('actions')),
        style: 'last',
        cell: (account) => actionsOn(kind, account),
      },
    ],
    value,
    ({ name }) => ({ key: name }),
  );
}

/** @returns {Page} */
export function accountsPage() {
  /** @type {Kind[]} */
  const kinds = may('admin') ? ['users', 'tokens'] : [];
  kinds.forEach(load);
  return {
    refresh: () => kinds.filter((kind) => !lists[kind].busy).forEach(load),
    view: () => [
      heading(t('nav.accounts')),
      card(
        t('accounts.own'),
        button(t('accounts.ownPassword'), ownPasswordDialog),
        h(
          'div.padded',
          null,
          facts([
            [t('login.name'), known.session.name],
            [t('accounts.role'), t(`role.${known.session.role}`)],
            [t('database'), known.session.database],
          ]),
        ),
      ),
      kinds.map((kind) =>
        h(
          'div.accounts',
          null,
          card(
            t(`accountList.${kind}`),
            button(t(`addAccount.${kind}`), () => addDialog(kind)),
            listView(kind),
          ),
        ),
      ),
    ],
  };
}
