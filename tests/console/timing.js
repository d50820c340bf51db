/*
 * The browser's work for each page, in a usual installation and in one ten times as large. The
 * figures are the processor time of the page's thread, in milliseconds.
 */
import { Rig, go, paste, quoted, see } from './rig.js';

const REDRAWS = 20;
const PAGES = {
  overview: 'overview',
  modems: 'modems',
  databases: 'databases',
  messages: 'messages',
  campaigns: 'campaigns',
  usage: 'usage?by=campaign',
  accounts: 'accounts',
  settings: 'settings/modem',
  logs: 'logs',
};
const named = (prefix, count) => Array.from({ length: count }, (_, i) => prefix + i);

/** 8 modems, 2 databases, 20 campaigns and 20 tokens, times `scale`. */
async function install(scale) {
  const databases = named('shop', 2 * scale - 1).map(
    (name) => `[database ${name}]\nurl = sqlite:${name}.db\n`,
  );
  const rig = new Rig(databases.join(''), named('modem', 8 * scale));
  await rig.start(['admin']);
  for (const name of named('token', 20 * scale))
    rig.command(['token', 'add', name, '--limit-per-day', '100']);
  rig.insert('+15555551', 100 * scale, { campaign: `${quoted('Sale ')} || (n % ${20 * scale})` });
  await rig.textsTo('+15555551000');
  return rig;
}

async function measure(scale) {
  const rig = await install(scale);
  const page = rig.tab;
  const browser = await page.context().newCDPSession(page);
  await browser.send('Performance.enable', { timeDomain: 'threadTicks' });
  const spent = async () =>
    (await browser.send('Performance.getMetrics')).metrics.find(
      ({ name }) => name === 'TaskDuration',
    ).value;
  async function cost(action, times = 1) {
    const before = await spent();
    await action();
    await page.evaluate(() => new Promise((painted) => requestAnimationFrame(painted)));
    return Number(((1000 * ((await spent()) - before)) / times).toFixed(1));
  }
  // Each key press, and each answer from the service, draws the page again.
  const redraw = () =>
    page.evaluate(async (times) => {
      const { drawNow } = await import('./components/dom.js');
      for (let i = 0; i < times; i++) drawNow();
    }, REDRAWS);
  const figures = {};
  async function time(name, action) {
    figures[name] = { open: await cost(action), redraw: await cost(redraw, REDRAWS) };
  }

  try {
    await rig.open('find');
    for (const [name, route] of Object.entries(PAGES)) await time(name, () => go(page, route));
    const rows = Array.from({ length: 5000 * scale }, (_, i) => `+1666${1e6 + i},Name ${i}\n`);
    const buffer = Buffer.from(`phone,name\n${rows.join('')}`);
    await go(page, 'campaign');
    await paste(page.locator('textarea'), 'Hello {name}');
    await time('list', async () => {
      await page
        .locator('[type=file]')
        .setInputFiles({ name: 'a.csv', mimeType: 'text/csv', buffer });
      await see(page, `Queue ${rows.length.toLocaleString('en')} messages`);
    });
    return figures;
  } finally {
    await rig.stop();
  }
}

const [usual, large] = [await measure(1), await measure(10)];
console.table(
  Object.keys(usual).map((page) => ({
    page,
    open: usual[page].open,
    'open, large': large[page].open,
    redraw: usual[page].redraw,
    'redraw, large': large[page].redraw,
  })),
);
