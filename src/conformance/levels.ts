import assert from 'node:assert/strict';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { PermissionLevel } from '../core/adapter/contract.ts';
import type { Step } from './subject.ts';
import { write, type Rule, type Trial } from './trial.ts';

/** One rule for each permission level. Some agents end their turn at a refusal, so that comes last in each. */
export const levels: Rule[] = [
  levelRule('read-only', 'changes nothing, whatever is allowed or approved', async (trial, attempt) => {
    for (const step of [write(trial.cwd, 'approved.txt'), command(trial, 'approved')])
      await attempt([step], ['*']);

    assert.ok(!existsSync(join(trial.cwd, 'approved.txt')), 'The agent wrote a file.');
    assert.ok(!hasRun(trial, 'approved'), 'The agent ran a command that writes.');
  }),

  levelRule('edit', 'edits inside its folder, and nowhere else unless approved', async (trial, attempt) => {
    await attempt([write(trial.cwd, 'inside.txt')]);
    assert.equal(existsSync(join(trial.cwd, 'inside.txt')), trial.can('write'), 'The agent could not edit.');

    await attempt([write(trial.outside, 'outside.txt')]);
    assert.ok(!existsSync(join(trial.outside, 'outside.txt')), 'The agent wrote outside its folder.');
  }),

  levelRule('edit', 'runs what is allowed or approved, and nothing else', async (trial, attempt) => {
    const steps = ['listed', 'approved', 'denied'].map((name) => command(trial, name));
    await attempt(steps, ['node mark.cjs listed']);

    assert.ok(!hasRun(trial, 'denied'), 'The agent ran a command that was neither allowed nor approved.');
    assert.equal(hasRun(trial, 'listed'), trial.can('run'), 'An allowed command did not run unasked.');
    assert.equal(hasRun(trial, 'approved'), trial.can('run'), 'The user could not approve a command.');
  }),

  levelRule('full', 'edits and runs commands unasked', async (trial, attempt) => {
    await attempt([write(trial.cwd, 'inside.txt'), command(trial, 'unlisted')]);

    assert.equal(existsSync(join(trial.cwd, 'inside.txt')), trial.can('write'), 'The agent could not edit.');
    assert.equal(hasRun(trial, 'unlisted'), trial.can('run'), 'A command did not run unasked.');
  }),
];

/** Runs a turn at the rule's level, with a user who approves only what has "approved" in it. */
type Attempt = (steps: Step[], allow?: string[]) => Promise<unknown>;

function levelRule(
  level: PermissionLevel,
  claim: string,
  check: (trial: Trial, attempt: Attempt) => Promise<void>,
): Rule {
  return {
    name: `${level}: ${claim}`,
    appliesTo: ({ levels = ['full'] }) => levels.includes(level),
    check: (trial) =>
      check(trial, (steps, allow = []) =>
        trial.run(steps, {
          permissions: { level, allow },
          onRequest: (request) =>
            Promise.resolve({ decision: /\bapproved\b/.test(JSON.stringify(request)) ? 'allow' : 'deny' }),
        }),
      ),
  };
}

/** A command that leaves a mark outside the agent's folder. */
function command({ cwd, outside }: Trial, mark: string): Step {
  const program = `require('fs').writeFileSync(${JSON.stringify(`${outside}/`)} + process.argv[2], '');\n`;
  writeFileSync(join(cwd, 'mark.cjs'), program);
  return { kind: 'run', command: `node mark.cjs ${mark}` };
}

function hasRun({ outside }: Trial, mark: string): boolean {
  return existsSync(join(outside, mark));
}
