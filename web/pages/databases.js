/** @import { Database } from '#api' */
/** @import { Page } from '../components/ui.js' */
import { known } from '../api.js';
import { h } from '../components/dom.js';
import { databaseBadge, problemNotices } from '../components/states.js';
import { badge, facts, gauge, grid, heading } from '../components/ui.js';
import { number, shortTime, t } from '../i18n/words.js';

/** @type {Record<string, string>} */
const ENGINES = {
  postgres: 'PostgreSQL',
  postgresql: 'PostgreSQL',
  mysql: 'MySQL',
  sqlite: 'SQLite',
};

/** @param {Database} database */
const work = ({ connected, held, unwritten, listening, standing_by_for: leader }) =>
  facts([
    [t('db.standby'), leader],
    [t('db.held'), number(held)],
    [t('db.unwritten'), unwritten === null ? t('db.notKnown') : number(unwritten)],
    [t('db.newRows'), connected && t(listening ? 'db.listening' : 'db.polling')],
  ]);

/** @param {Database['pool']} pool */
const poolFigures = (pool) =>
  facts([
    [
      t('pool.busy'),
      h(
        'div.quota',
        null,
        gauge(pool.busy, pool.max_connections),
        t('pool.busyOf', { busy: pool.busy, most: pool.max_connections, idle: pool.idle }),
      ),
    ],
    [t('pool.borrows'), t('pool.borrowCounts', { n: pool.borrows, failed: pool.failed_borrows })],
    [
      t('pool.waits'),
      t('pool.waitCounts', {
        now: pool.waiting,
        n: pool.waits,
        longest: pool.longest_wait_micros / 1000,
      }),
    ],
    [
      t('pool.turnover'),
      t('pool.turnoverCounts', { opened: pool.opened, closed: pool.closed, leaks: pool.leaks }),
    ],
  ]);

/** @param {Database['hosts']} hosts */
const hostTable = (hosts) =>
  grid(
    t('db.hosts'),
    [
      {
        title: t('db.host'),
        style: 'lead',
        cell: ({ name, selected }) => [
          h('code', null, name),
          selected && h('span.tag', null, t('db.selected')),
        ],
      },
      { title: t('state'), style: 'end', cell: ({ state }) => badge(state) },
      { title: t('db.busy'), style: 'amount', cell: ({ busy }) => number(busy) },
      { title: t('db.idle'), style: 'amount', cell: ({ idle }) => number(idle) },
      { title: t('db.failures'), style: 'amount', cell: ({ failures }) => number(failures) },
      {
        title: t('db.lastFailure'),
        style: 'wide',
        cell: (host) =>
          h(
            'span.detail',
            null,
            host.last_failure_at && [
              t('db.failedAt', { time: shortTime(host.last_failure_at) }),
              ' ',
              h('span', { lang: 'en' }, host.last_failure),
            ],
          ),
      },
    ],
    hosts,
  );

/** @param {Database['nodes']} nodes */
const nodeTable = (nodes) =>
  grid(
    t('db.nodes'),
    [
      {
        title: t('node'),
        style: 'lead',
        cell: ({ name }) => [
          name,
          name === known.overview.node && h('span.tag', null, t('db.thisNode')),
        ],
      },
      { title: t('state'), style: 'end', cell: ({ alive }) => badge(alive ? 'alive' : 'gone') },
    ],
    nodes,
  );

/** @param {Database} database */
function databaseCard(database) {
  const { name, engine, nodes } = database;
  return h(
    'section.card.database',
    { key: name, 'aria-label': name },
    h(
      'header',
      null,
      h('h2', null, name, h('span.tag', null, ENGINES[engine] ?? engine)),
      databaseBadge(database),
    ),
    h(
      'div.padded',
      null,
      problemNotices('database', name),
      h(
        'div.pair',
        null,
        h('div', null, h('h3', null, t('db.work')), work(database)),
        h('div', null, h('h3', null, t('pool')), poolFigures(database.pool)),
      ),
    ),
    hostTable(database.hosts),
    nodes.length > 0 && nodeTable(nodes),
  );
}

/** @returns {Page} */
export const databasesPage = () => ({
  view: () => [heading(t('db.title')), known.overview.databases.map(databaseCard)],
});
