/* Finding modems, and adding one that was found. */
/** @import { FoundModem, Scan } from '#api' */
import { Latest, address, inquire } from '../api.js';
import { h } from './dom.js';
import { loadSettings, refusalText } from './settings.js';
import { editSection } from './settings_form.js';
import { bind, button, checkbox, field, foreign, form, notice, wrongNote } from './ui.js';
import { t, translated } from '../i18n/words.js';

/** People write a serial server's address without its scheme. @param {string} typed */
const deviceOf = (typed) => (/^(?!usb:)[^/]+:\d+$/.test(typed) ? `tcp://${typed}` : typed);

export class ModemScan {
  /** @type {Latest<Scan>} */
  #scan = new Latest();
  #wanted = { port: '', all: false };
  #added;

  /** @param {{ added?: (name: string) => unknown }} [options] */
  constructor({ added } = {}) {
    this.#added = added;
  }

  #start = () => {
    const { port, all } = this.#wanted;
    const ports = port.trim() ? [deviceOf(port.trim())] : [];
    if (this.#scan.busy) return;
    this.#scan.clear();
    this.#scan.ask(async () => {
      await loadSettings();
      return inquire(address('scan'), { ports, all });
    });
  };

  /** @param {FoundModem} modem */
  #add(modem) {
    editSection('modem', null, {
      suggestedName: modem.name,
      values: modem.values,
      only: ['pin', 'limit_per_day'],
      saved: (name) => {
        Object.assign(modem, { name, configured: true });
        this.#added?.(name);
      },
    });
  }

  /** @param {FoundModem} modem */
  #modem = (modem) =>
    h(
      'li',
      { key: modem.port },
      h(
        'div',
        null,
        h('strong', null, foreign(modem.model ?? t('scan.unknownModel'))),
        h('div.detail', null, modem.port, modem.imei && ` · IMEI ${modem.imei}`),
        modem.modem_manager && h('div.detail', null, t('scan.modemManager')),
      ),
      modem.configured
        ? h('span.muted', null, t('scan.in_use', { name: modem.name }))
        : button(t('settings.add'), () => this.#add(modem), { class: 'primary' }),
    );

  /** @param {Scan['ports'][number]} port */
  #port = ({ port, code, detail }) =>
    h(
      'li',
      { key: port },
      h(
        'div.detail',
        null,
        h('code', null, port),
        ' ',
        t(`scan.${code}`, { name: detail, detail: translated(detail ?? '') }),
      ),
    );

  #results() {
    const { value, busy, failure } = this.#scan;
    if (busy) return h('div.actions', null, h('span.spinner'), t('scan.busy'));
    if (failure) return failure.field !== 'ports' && notice('bad', refusalText(failure, 'modem'));
    return (
      value && [
        !value.modems.length && notice('warn', t('scan.none')),
        h('ul.found', null, value.modems.map(this.#modem), value.ports.map(this.#port)),
      ]
    );
  }

  view() {
    const { failure, busy } = this.#scan;
    const wrong = failure?.field === 'ports' && refusalText(failure, 'modem');
    const input = h('input', {
      ...bind(this.#wanted, 'port'),
      placeholder: 'tcp://192.0.2.10:4001',
      autocapitalize: 'off',
      'aria-invalid': !!wrong,
    });
    return h(
      'div.form',
      null,
      form(
        this.#start,
        field(t('scan.port'), input, wrong ? wrongNote(wrong) : t('scan.port.hint')),
        checkbox(t('scan.all'), bind(this.#wanted, 'all')),
        h('div.actions', null, button(t('scan.start'), null, { icon: 'find', disabled: busy })),
      ),
      h('div.form.scan', { role: 'status' }, this.#results()),
    );
  }
}
