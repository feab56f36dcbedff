import assert from 'node:assert/strict';
import { describeWidening } from '../../../src/core/config/widening.ts';
import { configOf } from './helpers.ts';

const ship = (fields = '') => `ships: [{id: s, ${fields}}]\n`;
const mission = (fields = '') => `missions: [{id: m, brief: b, ${fields}}]\n`;
const AUTO = 'merge: {mode: auto}\n';

describe('describeWidening', () => {
  const cases: [before: string, after: string, line?: string][] = [
    [
      ship(),
      mission('permissions: read-only') +
        'ships: [{id: s}, {id: t, adapter: codex, slots: 3, account: work}]',
    ],
    [
      '',
      ship('adapter: codex'),
      'Ship "claude-code" is gone, so its missions may go to one that is billed per use.',
    ],
    [ship(), ship('adapter: codex'), 'Ship "s" runs codex in place of claude-code.'],
    [`allow: [a]\nverify: x\n${AUTO}${ship('permissions: full')}`, ship('allow: [a]')],
    ['', ship('permissions: full, enabled: false')],
    ['verify: x', `verify: x\n${mission('verify: x')}`],
    ['allow: [a]', 'allow: [a, "b\\e"]', 'Agents may run "b\\u{1b}" without asking.'],
    ['', 'worktree: {setup: x}', 'Setup runs "x".'],
    ['', 'worktree: {teardown: x}', 'Teardown runs "x".'],
    ['verify: x', 'verify: y', 'Verify runs "y".'],
    ['', 'policy: {use_metered: true}', 'Missions may go to ships that are billed per use.'],
    ['policy: {quota_ceiling: 80}', '', 'The quota ceiling rises from 80% to 100%.'],
    ['policy: {on_limit: stop}', '', 'Missions carry on after they hit a limit.'],
    ['', AUTO, 'Finished missions are merged without review.'],
    ['', 'merge: {mode: pr}', 'Finished missions are pushed as pull requests.'],
    [`${AUTO}verify: x`, AUTO, 'Missions are merged without a verify command.'],
    [AUTO, 'merge: {mode: auto, target_branch: live}', 'Missions are merged into "live".'],
    [ship('permissions: read-only'), ship(), 'Ship "s" gets "edit" permissions.'],
    [ship('permissions: full, enabled: no'), ship('permissions: full'), 'Ship "s" gets "full" permissions.'],
    ['', ship('allow: a'), 'Ship "s" may run "a" without asking.'],
    [ship(), ship('adapter: some-package'), 'Ship "s" loads the adapter code "some-package".'],
    ['', ship('command: ./x'), 'Ship "s" starts "./x".'],
    [
      ship('env: {A: 1, B: 2, C: 3}'),
      ship('env: {A: secret, C: 3}'),
      'Ship "s" has a changed environment: A, B.',
    ],
    [ship(), ship('options: {token: secret}'), 'Ship "s" has changed options: token.'],
    [ship(), ship('config_dir: ./x'), 'Ship "s" uses the login in "./x".'],
    [ship('account: a'), ship(), 'Ship "s" uses your default login.'],
    [ship(), ship('billing: free'), 'Ship "s" counts as free to use.'],
    [ship('quota_ceiling: 50'), ship(), 'Ship "s" may use 100% of its quota, up from 50%.'],
    [
      mission('permissions: read-only'),
      mission(),
      'Mission "m" is no longer held to "read-only" permissions.',
    ],
    ['', mission('verify: x'), 'Mission "m" is verified with "x".'],
    [AUTO + mission('verify: x'), AUTO + mission(), 'Mission "m" is merged without a verify command.'],
    [AUTO, AUTO + mission('target_branch: live'), 'Mission "m" is merged into "live".'],
  ];
  for (const [before, after, line] of cases) {
    it(line ?? `says nothing of ${JSON.stringify(after)}`, () => {
      assert.deepEqual(describeWidening(configOf(before), configOf(after)), line ? [line] : []);
    });
  }

  it('says nothing of an unchanged config', () => {
    for (const text of [
      ...cases.flatMap(([before, after]) => [before, after]),
      `${AUTO}verify: x\n${mission('verify: ""')}`,
    ]) {
      assert.deepEqual(describeWidening(configOf(text), configOf(text)), [], text);
    }
  });
});
