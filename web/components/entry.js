/* Fields that show why the service refused them, and text that is there to be copied. */
/** @import { Child, Props } from './dom.js' */
import { failureOf } from '../api.js';
import { toast } from './dialogs.js';
import { h } from './dom.js';
import { bind, button, field, select, wrongNote } from './ui.js';
import { t } from '../i18n/words.js';

export const NAME = { required: true, autocapitalize: 'none', spellcheck: 'false' };
const NEW_PASSWORD = { required: true, type: 'password', autocomplete: 'new-password' };

/** What is typed into a form. */
export class Entry {
  /** @type {{ field?: string, text: string } | null} */
  #wrong = null;

  /** @param {Record<string, string>} values */
  constructor(values) {
    this.values = values;
  }

  /** @param {string} name @param {string} label @param {(props: Props) => Child} control
   * @param {Child} [hint] */
  #field(name, label, control, hint) {
    const wrong = this.#wrong?.field === name && this.#wrong.text;
    const edited = () => {
      this.#wrong = null;
    };
    return field(
      label,
      control({ ...bind(this.values, name, edited), 'aria-invalid': !!wrong }),
      wrong ? wrongNote(wrong) : hint,
    );
  }

  /** @param {string} name @param {string} label @param {Props} props @param {Child} [hint] */
  input(name, label, props, hint) {
    return this.#field(name, label, (bound) => h('input', { ...bound, ...props }), hint);
  }

  /** @param {string} name @param {string} label @param {[string, string][]} options
   * @param {Child} [hint] */
  choice(name, label, options, hint) {
    return this.#field(name, label, (bound) => select(bound, options), hint);
  }

  /** The values need `again` too. @param {string} name @param {string} label */
  newPassword(name, label) {
    this.passwordName = name;
    return [
      this.input(name, label, NEW_PASSWORD, t('entry.password.hint')),
      this.input('again', t('entry.again'), NEW_PASSWORD),
    ];
  }

  /**
   * Gives null if a field is wrong, and throws any other failure.
   * @template T @param {() => Promise<T>} action
   */
  async submit(action) {
    const { values, passwordName } = this;
    const differ = passwordName && values[passwordName] !== values.again;
    this.#wrong = differ ? { field: 'again', text: t('entry.differ') } : null;
    if (differ) return null;
    try {
      return await action();
    } catch (error) {
      const failure = failureOf(error);
      if (!failure.field || !(failure.field in values)) throw failure;
      this.#wrong = failure;
      return null;
    }
  }
}

/** Browsers offer the clipboard only on loopback and over HTTPS. @param {string} text */
export const copyable = (text) =>
  h(
    'div.copyable',
    null,
    h('code', null, text),
    navigator.clipboard &&
      button(
        t('entry.copy'),
        () =>
          navigator.clipboard.writeText(text).then(
            () => toast(t('entry.copied')),
            () => toast(t('entry.notCopied'), 'bad'),
          ),
        { class: 'small' },
      ),
  );
