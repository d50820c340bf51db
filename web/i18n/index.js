/*
 * All phrases, in English and Simplified Chinese. Each file has both, with the same keys in the
 * same order. In `singular|plural`, the value {n} chooses the form.
 */
import * as accounts from './accounts.js';
import * as blocklist from './blocklist.js';
import * as campaign from './campaign.js';
import * as campaigns from './campaigns.js';
import * as causes from './causes.js';
import * as common from './common.js';
import * as databases from './databases.js';
import * as errors from './errors.js';
import * as failures from './failures.js';
import * as find from './find.js';
import * as inbox from './inbox.js';
import * as listing from './listing.js';
import * as login from './login.js';
import * as logs from './logs.js';
import * as messages from './messages.js';
import * as modems from './modems.js';
import * as overview from './overview.js';
import * as problems from './problems.js';
import * as send from './send.js';
import * as settings from './settings.js';
import * as setup from './setup.js';
import * as shell from './shell.js';
import * as stalls from './stalls.js';
import * as states from './states.js';
import * as usage from './usage.js';

export const en = {
  ...accounts.en,
  ...blocklist.en,
  ...campaign.en,
  ...campaigns.en,
  ...causes.en,
  ...common.en,
  ...databases.en,
  ...errors.en,
  ...failures.en,
  ...find.en,
  ...inbox.en,
  ...listing.en,
  ...login.en,
  ...logs.en,
  ...messages.en,
  ...modems.en,
  ...overview.en,
  ...problems.en,
  ...send.en,
  ...settings.en,
  ...setup.en,
  ...shell.en,
  ...stalls.en,
  ...states.en,
  ...usage.en,
};

export const zh = {
  ...accounts.zh,
  ...blocklist.zh,
  ...campaign.zh,
  ...campaigns.zh,
  ...causes.zh,
  ...common.zh,
  ...databases.zh,
  ...errors.zh,
  ...failures.zh,
  ...find.zh,
  ...inbox.zh,
  ...listing.zh,
  ...login.zh,
  ...logs.zh,
  ...messages.zh,
  ...modems.zh,
  ...overview.zh,
  ...problems.zh,
  ...send.zh,
  ...settings.zh,
  ...setup.zh,
  ...shell.zh,
  ...stalls.zh,
  ...states.zh,
  ...usage.zh,
};
