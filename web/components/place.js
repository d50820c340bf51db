/* The page's address. It names the view, the database and the open message. */
import { databaseNames, known, link } from '../api.js';

/** @param {string} [url] */
export function place(url = location.href) {
  const [, path, query] = /^#?\/?([^?]*)\??(.*)/.exec(new URL(url).hash) ?? [];
  return { path, query: new URLSearchParams(query) };
}

/** This address with the chosen database, and with some parameters changed.
 * @param {import('../api.js').Query} [changes] */
export function here(changes) {
  const { path, query } = place();
  query.delete('database');
  return link(path, { ...Object.fromEntries(query), ...changes });
}

/** Changes the address without opening the page again.
 * @param {import('../api.js').Query} [changes] */
export const notePlace = (changes) => history.replaceState(history.state, '', here(changes));

export const databaseExists = () => !known.database || databaseNames().includes(known.database);
