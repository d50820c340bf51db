/* Signing in, and making the first administrator with the one-time link. */
/** @import { SignIn } from '#api' */
import { Latest, address, get, inquire, post } from '../api.js';
import { Submission } from '../components/dialogs.js';
import { byId, h, mount } from '../components/dom.js';
import { Entry, NAME } from '../components/entry.js';
import { brand, button, failureNotice, form, notice, preferences } from '../components/ui.js';
import { t } from '../i18n/words.js';

const LINK = '#setup-';
const KEPT_SECRET = 'smsbridge.setup';

/** @type {Latest<SignIn>} */
const state = new Latest();
const account = new Entry({ name: '', password: '' });
const first = new Entry({ name: '', password: '', again: '' });
const submission = new Submission();

/** It leaves the address bar, and so bookmarks and shared screens, but outlasts a reload. */
function keepSecret() {
  if (!location.hash.startsWith(LINK)) return;
  sessionStorage.setItem(KEPT_SECRET, location.hash.slice(LINK.length));
  history.replaceState(null, '', 'login');
  submission.failure = null;
}

const secret = () => sessionStorage.getItem(KEPT_SECRET);

function enter(place = location.hash) {
  sessionStorage.removeItem(KEPT_SECRET);
  location.replace(`./${place}`);
}

async function lookAtState() {
  await state.ask(() => get(address('sign-in')));
  // A link from another site comes without the cookie, and so lands here even when signed in.
  if (state.value?.signed_in && !(state.value.needs_setup && secret())) enter();
}

async function signIn() {
  const { name, password } = account.values;
  await inquire(address('session'), { name: name.trim(), password });
  enter();
}

async function setUp() {
  const { name, password } = first.values;
  const body = { secret: secret(), name: name.trim(), password };
  try {
    if (await first.submit(() => post(address('setup'), body))) enter('#/setup');
  } finally {
    await state.ask(() => get(address('sign-in')));
  }
}

const nameProps = { ...NAME, autofocus: true, autocomplete: 'username' };

const setUpView = () => [
  h('h1', null, t('login.first')),
  h('p.muted', null, t('login.first.text')),
  form(
    () => submission.run(setUp),
    first.input('name', t('login.name'), nameProps, t('entry.name.hint')),
    first.newPassword('password', t('login.password')),
    failureNotice(submission.failure),
    button(t('login.first.go'), null, { class: 'primary', disabled: submission.busy }),
  ),
];

function whyHere() {
  const ended = state.value?.ended;
  if (submission.failure) return null;
  if (secret() && state.value) return notice('info', t('reason.set_up_already'));
  return ended && notice('info', t(`ended.${ended}`));
}

const signInView = () => [
  h('h1', null, t('signIn')),
  whyHere(),
  form(
    () => submission.run(signIn),
    account.input('name', t('login.name'), nameProps),
    account.input('password', t('login.password'), {
      required: true,
      type: 'password',
      autocomplete: 'current-password',
    }),
    failureNotice(submission.failure),
    button(t('signIn'), null, { class: 'primary', disabled: submission.busy }),
  ),
];

keepSecret();
addEventListener('hashchange', () => {
  keepSecret();
  lookAtState();
});
lookAtState();

mount(byId('app'), () => {
  const needsSetup = state.value?.needs_setup;
  const setsUp = secret() && needsSetup !== false;
  document.title = `${setsUp ? t('login.first') : t('signIn')} · smsbridge`;
  return h(
    'main.login',
    null,
    brand(),
    h('div.card.padded', { key: setsUp ? 'first' : 'again' }, setsUp ? setUpView() : signInView()),
    needsSetup &&
      (!setsUp || submission.failure) &&
      h('p.muted', null, t('login.getLink'), h('code', null, 'sudo smsbridge setup')),
    h('div.actions', null, preferences()),
  );
});
