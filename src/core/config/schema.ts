import * as z from 'zod';
import {
  branch,
  choice,
  command,
  count,
  flag,
  list,
  minutes,
  name,
  paths,
  percent,
  phrase,
  section,
  text,
  word,
} from './fields.ts';
import { LEVELS } from './levels.ts';
import { limits } from './limits.ts';

const permissions = choice(...LEVELS);
const commands = list(phrase).default(() => []);
const names = list(phrase).default(() => []);

const ship = section({
  id: name.describe('The name of the ship.'),
  adapter: word
    .optional()
    .describe(
      'A built-in name, an npm package, or a `./path` from the folder that holds `.fleet/`. Default: the first built-in adapter.',
    ),
  account: name
    .regex(/^(?!\.+$)[^/\\]*$/, 'must be a plain name. For a folder, use "config_dir".')
    .optional()
    .describe('A login of its own, kept under `FLEET_HOME`. Default: the login that your terminal uses.'),
  config_dir: phrase.optional().describe('An existing login folder.'),
  model: word.optional().describe("The model's id. Default: the agent's own choice."),
  slots: count(1)
    .optional()
    .describe('Missions that it runs at once. Default: `resources.max_missions_per_ship`.'),
  permissions: permissions.default('edit').describe('What the agent may do without asking.'),
  allow: commands.describe("Commands that need no approval on this ship, added to the fleet's list."),
  enabled: flag.default(true).describe('`false` in the local file hides a shared ship.'),
  billing: choice('free')
    .optional()
    .describe('Marks a login that costs nothing per use, such as a local model.'),
  quota_ceiling: percent.optional().describe('Replaces `policy.quota_ceiling` for this ship.'),
  command: phrase.optional().describe("The agent's executable. Default: found on `PATH`."),
  env: z
    .record(z.string().regex(/^[^=\s]+$/), text, {
      error: ({ code }) =>
        code === 'invalid_key'
          ? 'is not a variable name. Write "NAME: value".'
          : 'must hold "NAME: value" pairs.',
    })
    .default(() => ({}))
    .describe('Variables for the agent. `${NAME}` reads your environment.'),
  options: z
    .record(z.string(), z.unknown(), 'must hold "key: value" pairs.')
    .default(() => ({}))
    .describe('Settings for the adapter, which validates them itself.'),
});

const verifyCommand = command.optional().describe('Must pass before a mission is done. `""` means none.');
const verifyRetries = 'Times that a failure goes back to the agent.';
const verifyTimeout = 'Minutes after which a verify command counts as failed.';
const verifyConcurrency = 'Verify commands that run at once.';

export const missionShape = {
  id: name.describe('The name of the mission, in any script.'),
  brief: text.regex(/\S/, 'is empty. Say what the agent should do.').describe('What the agent should do.'),
  branch: branch.optional().describe('The branch that gets the work. Default: `fleet/<id>`.'),
  agent: word.optional().describe('A ship id or an adapter name. Default: the router chooses.'),
  depends: names.describe('Missions that must be done first.'),
  model: word.optional().describe("Replaces the ship's model."),
  effort: word
    .toLowerCase()
    .optional()
    .describe("Reasoning effort, in the agent's own terms, such as `high`."),
  permissions: permissions.optional().describe("Narrows the ship's level; it never widens it."),
  verify: section({
    command: verifyCommand,
    retries: count(0).optional().describe(verifyRetries),
    concurrency: count(1).optional().describe(verifyConcurrency),
    timeout_min: minutes.optional().describe(verifyTimeout),
  })
    .optional()
    .describe("Replaces the fleet's `verify`, key by key. A command alone is the short form."),
  target_branch: branch.optional().describe('Replaces `merge.target_branch`.'),
  allow_empty: flag.default(false).describe('Lets the mission be done without changing a file.'),
  images: paths
    .optional()
    .describe('Images that go with the brief, as paths from the folder that holds `.fleet/`.'),
};

function entries<T>(entry: z.ZodType<T>, most: number): z.ZodType<T[]> {
  return z
    .array(entry, 'must be a list. Start each entry with "- id:".')
    .max(most, `is over the limit of ${most} entries. Remove some.`)
    .default(() => []);
}

export const configShape = {
  ships: entries(ship, limits.ships).describe(
    'The agents that run missions. With none listed, there is one ship on the default adapter.',
  ),
  allow: commands.describe(
    'Commands that need no approval, besides setup and verify. `*` stands for any text.',
  ),
  policy: section({
    strategy: choice('prefer-order', 'most-quota', 'lowest-latency', 'soonest-reset')
      .default('prefer-order')
      .describe('How the router orders the ships that could take a mission.'),
    prefer: names.describe('Ship ids or adapter names, best first. Default: the order of `ships`.'),
    latency: choice('fast', 'slow')
      .optional()
      .describe('Favours ships with such a model, and picks that model.'),
    quota_ceiling: percent
      .default(100)
      .describe('Nothing starts on an account that has used this percentage.'),
    use_metered: flag
      .default(false)
      .describe('Lets pay-per-use ships take missions that a subscription could.'),
    on_limit: choice('move', 'wait', 'stop')
      .default('move')
      .describe('What a mission does when its account hits a limit.'),
  })
    .prefault({})
    .describe('How missions are placed on ships.'),
  worktree: section({
    setup: command.optional().describe('Makes a worktree ready for use.'),
    setup_inputs: paths
      .default(() => [])
      .describe(
        'Globs from the folder that holds `.fleet/`. Setup runs again only when these files differ. Default: on every new commit.',
      ),
    teardown: command.optional().describe('Runs before a worktree is recycled.'),
    spares: count(0)
      .optional()
      .describe("Worktrees kept ready. Default: the enabled ships' slots, at most 4."),
  })
    .prefault({})
    .describe('How worktrees are prepared.'),
  verify: section({
    command: verifyCommand,
    retries: count(0).default(2).describe(verifyRetries),
    concurrency: count(1).default(1).describe(verifyConcurrency),
    timeout_min: minutes.default(30).describe(verifyTimeout),
  })
    .prefault({})
    .describe("Checks each mission's work. A command alone is the short form."),
  merge: section({
    mode: choice('manual', 'auto', 'pr')
      .default('manual')
      .describe('Merge when asked, merge when done, or open a pull request.'),
    method: choice('merge', 'squash')
      .default('merge')
      .describe('A merge commit, or one commit with all of the work.'),
    ci_required: flag
      .default(false)
      .describe('In `pr` mode, holds a merge until the checks of the pull request pass.'),
    target_branch: branch.optional().describe('Default: the branch checked out when the mission was queued.'),
  })
    .prefault({})
    .describe('How finished work lands.'),
  resources: section({
    max_missions_per_ship: count(1).default(1).describe('The slots of a ship that sets none.'),
    mission_timeout_min: minutes.default(120).describe('Minutes after which a run is ended.'),
  })
    .prefault({})
    .describe('Limits on runs.'),
  execution: section({
    stall_threshold_min: minutes.default(30).describe('Minutes of silence after which an agent is flagged.'),
  })
    .prefault({})
    .describe('How runs are watched.'),
  missions: entries(section(missionShape), limits.missions).describe('The work to do.'),
};

/** Validates both files laid over each other, and is the source of the JSON Schema and the reference. */
export const configSchema = section(configShape);

/** A config before the defaults that depend on other keys. */
export type Written = z.output<typeof configSchema>;
