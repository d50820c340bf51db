/* Requests to the HTTP API, and what every page knows. */
/** @import { Overview, Session } from '#api' */
import { redraw } from './components/dom.js';
import { inEnglish, sentence, t, term } from './i18n/words.js';

/** @typedef {Record<string, string | number | null | undefined>} Query */

export const ROLES = /** @type {const} */ (['watcher', 'sender', 'admin']);
const READ_MS = 10_000;
const WRITE_MS = 120_000;

/** The shell fills this before it opens a page. */
export const known = {
  session: /** @type {Session} */ ({}),
  overview: /** @type {Overview} */ ({}),
  range: '1h',
  /** The database that pages work on; empty for the account's default. */
  database: '',
  /** When the overview was last answered. */
  heardAt: 0,
  /** @type {Failure | null} Why it is not answered now. */
  lost: null,
};

/** When the session was last replaced. An earlier request may have carried the old cookie. */
let renewedAt = -Infinity;

/** @param {Session['role']} role */
export const may = (role) => ROLES.indexOf(known.session.role) >= ROLES.indexOf(role);

export class Failure extends Error {
  /** @param {{ code: string, error?: string, field?: string, retry_after?: number,
   *   reason?: string, row?: number, name?: string, columns?: string[], sheets?: string[] }} answer */
  constructor(answer) {
    super(answer.error);
    this.answer = answer;
    this.code = answer.code;
    this.field = answer.field;
  }

  /** Otherwise the request may have been carried out. */
  get changedNothing() {
    return !['no_answer', 'database_down', 'database_error', 'internal'].includes(this.code);
  }

  /** The server's sentence, without the name of the field. */
  get detail() {
    return this.message.replace(`${this.field}: `, '');
  }

  /** In the reader's language. The server's English is added only where we have no advice. */
  get text() {
    const { reason, row, name, retry_after: seconds } = this.answer;
    const whole =
      term('reason', reason, { row: String(row), name }) ??
      term('failure', this.code, { n: seconds ?? 1, name }) ??
      term('wrong', this.field);
    if (whole) return whole;
    const about = term('invalid', this.field);
    const detail = about ? this.detail : this.message;
    if (inEnglish() && !about) return sentence(detail);
    const summary = about ?? term('refusal', this.code) ?? t('refusal.other');
    return t('withDetail', { summary, detail });
  }
}

/** Lets a bug in the console through. @param {unknown} error */
export function failureOf(error) {
  if (error instanceof Failure) return error;
  throw error;
}

/** @param {Query} query */
export function queryText(query) {
  const pairs = Object.entries(query).filter(([, value]) => value || value === 0);
  const text = new URLSearchParams(pairs.map(([name, value]) => [name, String(value)])).toString();
  return text && `?${text}`;
}

/** @param {string} path @param {Query} [query] */
export const address = (path, query = {}) => `api/v1/${path}${queryText(query)}`;

/**
 * The address of one campaign, message, modem or account. A browser would drop the name . or ..
 * from a path, so those go in the query.
 * @param {string} kind @param {string | number} name @param {string} [action] @param {Query} [query]
 */
export function addressOf(kind, name, action, query) {
  const inQuery = name === '.' || name === '..';
  const steps = [kind, inQuery ? '-' : encodeURIComponent(name), action].filter(Boolean);
  return address(steps.join('/'), { ...query, name: inQuery ? name : null });
}

/** @param {{ id: string | number, database: string }} message @param {string} [action] */
export const messageAddress = ({ id, database }, action) =>
  addressOf('messages', id, action, { database });

/** An address in the chosen database. @param {string} path @param {Query} [query] */
export const table = (path, query) => address(path, { database: known.database, ...query });

export const databaseNames = () => known.overview.databases.map(({ name }) => name);

export const choosesDatabase = () => known.overview.databases.length > 1 && !known.session.database;

/** The address of a page, in the chosen database. @param {string} path @param {Query} [query] */
export const link = (path, query) =>
  `#/${path}${queryText({ database: choosesDatabase() ? known.database : '', ...query })}`;

/** @param {string} name @param {Query} [query] */
export const campaignLink = (name, query) => link(`campaigns/${encodeURIComponent(name)}`, query);

/**
 * @param {'GET' | 'POST' | 'DELETE'} method @param {string} url @param {object} [body]
 * @param {boolean} [harmless] Nothing has changed if its answer is lost.
 * @returns {Promise<{ status: number, answer: any }>} Throws a Failure.
 */
export async function exchange(method, url, body, harmless = method === 'GET') {
  const reads = method === 'GET';
  const askedAt = performance.now();
  try {
    const response = await fetch(url, {
      method,
      body: body && JSON.stringify(body),
      headers: {
        ...(body && { 'Content-Type': 'application/json' }),
        ...(!reads && known.session.csrf_token && { 'X-CSRF-Token': known.session.csrf_token }),
      },
      signal: AbortSignal.timeout(reads && !url.includes('.xlsx') ? READ_MS : WRITE_MS),
    });
    const isFile = response.headers.has('Content-Disposition');
    const answer = await (isFile ? response.blob() : response.json());
    if (response.ok) return { status: response.status, answer };
    if (answer.code === 'unauthorized' && askedAt > renewedAt)
      location.replace(`login${location.hash}`);
    throw new Failure(answer);
  } catch (error) {
    throw error instanceof Failure
      ? error
      : new Failure({ code: harmless ? 'offline' : 'no_answer' });
  } finally {
    redraw();
  }
}

/** @param {Parameters<typeof exchange>} what @returns {Promise<any>} The answer alone. */
export const request = async (...what) => (await exchange(...what)).answer;

/** @param {string} url */
export const get = (url) => request('GET', url);
/** @param {string} url @param {object} [body] */
export const post = (url, body) => request('POST', url, body);
/** A POST that only asks. @param {string} url @param {object} body */
export const inquire = (url, body) => request('POST', url, body, true);

/** A POST that ends the session, and answers with the next. @param {string} url @param {object} body */
export async function renewSession(url, body) {
  renewedAt = Infinity;
  try {
    known.session = await post(url, body);
  } finally {
    renewedAt = performance.now();
  }
}

/** @param {string} name @param {Blob} content */
export function saveFile(name, content) {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), WRITE_MS);
}

/** Saves a file that the server makes on request, so that a refusal can be shown.
 * @param {string} name @param {string} url @param {object} [body] */
export async function download(name, url, body) {
  saveFile(name, await request(body ? 'POST' : 'GET', url, body, true));
}

/** @param {number} ms */
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * The answer to the latest request. A late answer to an earlier one is dropped.
 * @template T
 */
export class Latest {
  /** @type {T | null} */
  value = null;
  /** @type {Failure | null} */
  failure = null;
  busy = false;
  #turn = 0;

  /** @param {() => Promise<T>} question @param {number} [delay] Lets typing finish first. */
  async ask(question, delay = 0) {
    const turn = ++this.#turn;
    this.busy = true;
    if (delay) await sleep(delay);
    if (turn !== this.#turn) return;
    const outcome = await question().then(
      (value) => ({ value, failure: null }),
      (error) => ({ failure: failureOf(error) }),
    );
    if (turn === this.#turn) Object.assign(this, outcome, { busy: false });
    redraw();
  }

  clear() {
    this.#turn++;
    Object.assign(this, { value: null, failure: null, busy: false });
  }
}

/** @type {Latest<Overview>} */
const overview = new Latest();

export async function refreshOverview() {
  await overview.ask(() => get(address('overview', { range: known.range })));
  if (overview.busy) return;
  known.lost = overview.failure;
  if (known.lost || !overview.value) return;
  known.overview = overview.value;
  known.heardAt = Date.now();
}
