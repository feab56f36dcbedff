import { isDeepStrictEqual } from 'node:util';
import { isWider } from './levels.ts';
import { printable } from './report.ts';
import type { Config, Mission, Ship } from './types.ts';

type Finding = string | false | undefined;

/** One line for each way in which `after` lets more happen unasked than `before`. */
export function describeWidening(before: Config, after: Config): string[] {
  const ships = new Map(before.ships.filter(({ enabled }) => enabled).map((ship) => [ship.id, ship]));
  const missions = new Map(before.missions.map((mission) => [mission.id, mission]));
  const findings = [
    ...fleetFindings(before, after),
    ...lostShips(before, after),
    ...after.ships
      .filter(({ enabled }) => enabled)
      .flatMap((ship) => about(`Ship "${ship.id}"`, shipFindings(ships.get(ship.id), ship, before, after))),
    ...after.missions.flatMap((mission) =>
      about(`Mission "${mission.id}"`, missionFindings(missions.get(mission.id), mission, before, after)),
    ),
  ];
  return findings.flatMap((finding) => (finding ? printable(finding) : []));
}

function fleetFindings(before: Config, after: Config): Finding[] {
  const { policy, merge } = after;
  const auto = merge.mode === 'auto';
  return [
    ...added(before.allow, after.allow).map((pattern) => `Agents may run "${pattern}" without asking.`),
    isNew(before.worktree.setup, after.worktree.setup) && `Setup runs "${after.worktree.setup}".`,
    isNew(before.worktree.teardown, after.worktree.teardown) && `Teardown runs "${after.worktree.teardown}".`,
    isNew(before.verify.command, after.verify.command) && `Verify runs "${after.verify.command}".`,
    policy.use_metered && !before.policy.use_metered && 'Missions may go to ships that are billed per use.',
    policy.quota_ceiling > before.policy.quota_ceiling &&
      `The quota ceiling rises from ${before.policy.quota_ceiling}% to ${policy.quota_ceiling}%.`,
    before.policy.on_limit === 'stop' &&
      policy.on_limit !== 'stop' &&
      'Missions carry on after they hit a limit.',
    auto && before.merge.mode !== 'auto' && 'Finished missions are merged without review.',
    merge.mode === 'pr' && before.merge.mode !== 'pr' && 'Finished missions are pushed as pull requests.',
    before.merge.ci_required && !merge.ci_required && 'Pull requests are merged before their checks pass.',
    auto && before.verify.command && !after.verify.command && 'Missions are merged without a verify command.',
    auto &&
      merge.target_branch !== before.merge.target_branch &&
      `Missions are merged into ${target(merge.target_branch)}.`,
  ];
}

/** Metered ships are kept out only while there is a subscription, and any of these may have been the last. */
function lostShips(before: Config, after: Config): Finding[] {
  const left = after.ships.filter(({ enabled }) => enabled);
  const mayBill = !before.policy.use_metered && left.some(({ billing }) => billing !== 'free');
  const login = ({ adapter, account, config_dir }: Ship): string => [adapter, account, config_dir].join();
  const remains = (old: Ship): boolean =>
    left.some((ship) => ship.id === old.id || login(ship) === login(old));
  return before.ships
    .filter((ship) => mayBill && ship.enabled && !ship.billing && !remains(ship))
    .map(({ id }) => `Ship "${id}" is gone, so its missions may go to one that is billed per use.`);
}

/** A new ship is compared with an ordinary one. */
function shipFindings(old: Ship | undefined, ship: Ship, before: Config, after: Config): Finding[] {
  const ceiling = ship.quota_ceiling ?? after.policy.quota_ceiling;
  const oldCeiling = old?.quota_ceiling ?? before.policy.quota_ceiling;
  const variables = changedKeys(old?.env, ship.env);
  const options = changedKeys(old?.options, ship.options);
  return [
    isWider(ship.permissions, old?.permissions ?? 'edit') && `gets "${ship.permissions}" permissions.`,
    ...added([...before.allow, ...(old?.allow ?? [])], ship.allow).map(
      (pattern) => `may run "${pattern}" without asking.`,
    ),
    ship.custom_adapter && ship.adapter !== old?.adapter && `loads the adapter code "${ship.adapter}".`,
    old &&
      !ship.custom_adapter &&
      ship.adapter !== old.adapter &&
      `runs ${ship.adapter} in place of ${old.adapter}.`,
    ship.command !== old?.command &&
      `starts ${ship.command ? `"${ship.command}"` : 'the agent found on PATH'}.`,
    variables && `has a changed environment: ${variables}.`,
    options && `has changed options: ${options}.`,
    isNew(old?.config_dir, ship.config_dir) && `uses the login in "${ship.config_dir}".`,
    old &&
      !ship.config_dir &&
      (old.config_dir ?? old.account) !== ship.account &&
      `uses ${ship.account ? `the account "${ship.account}"` : 'your default login'}.`,
    isNew(old?.billing, ship.billing) && 'counts as free to use.',
    (ship.quota_ceiling ?? old?.quota_ceiling) !== undefined &&
      ceiling > oldCeiling &&
      `may use ${ceiling}% of its quota, up from ${oldCeiling}%.`,
  ];
}

function missionFindings(
  old: Mission | undefined,
  mission: Mission,
  before: Config,
  after: Config,
): Finding[] {
  const auto = after.merge.mode === 'auto';
  const verify = mission.verify?.command;
  const oldVerify = old?.verify?.command ?? before.verify.command;
  return [
    old?.permissions &&
      isWider(mission.permissions ?? 'full', old.permissions) &&
      `is no longer held to "${old.permissions}" permissions.`,
    after.merge.mode === 'pr' &&
      isNew(old?.branch, mission.branch) &&
      `pushes the branch "${mission.branch}".`,
    isNew(oldVerify, verify) && verify !== after.verify.command && `is verified with "${verify}".`,
    auto &&
      oldVerify &&
      (verify === '' || (old?.verify?.command && !verify && !after.verify.command)) &&
      'is merged without a verify command.',
    auto &&
      mission.target_branch !== old?.target_branch &&
      `is merged into ${target(mission.target_branch ?? after.merge.target_branch)}.`,
  ];
}

function about(subject: string, findings: Finding[]): Finding[] {
  return findings.map((finding) => finding && `${subject} ${finding}`);
}

function isNew(before: string | undefined, after: string | undefined): boolean {
  return Boolean(after) && after !== before;
}

function added(before: string[], after: string[]): string[] {
  const known = new Set(before);
  return after.filter((item) => !known.has(item));
}

/** Names only, since the values may be secrets. */
function changedKeys(before: Record<string, unknown> = {}, after: Record<string, unknown>): string {
  return Object.keys({ ...before, ...after })
    .filter((key) => !isDeepStrictEqual(before[key], after[key]))
    .join(', ');
}

function target(branch: string | undefined): string {
  return branch ? `"${branch}"` : 'the branch that is checked out';
}
