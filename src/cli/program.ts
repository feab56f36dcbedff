import { Command, Option } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { answer, handBack, status, steer, stop, undoDiscard } from './act.ts';
import type { Cli } from './context.ts';

interface Flags {
  unattended?: boolean;
  anyway?: boolean;
  dryRun?: boolean;
  squash?: boolean;
  byHand?: boolean;
  undo?: boolean;
  request?: string;
  follow?: boolean;
  always?: boolean;
  agent?: string;
  model?: string;
  id?: string;
  template?: string;
  yes?: boolean;
  since?: string;
}

/** The commands that take long to load do so only when they are used. */
export function buildProgram(cli: Cli): Command {
  const program = new Command('fleet')
    .description(manifest.description)
    .version(manifest.version, '--version')
    .option('--json', 'print one JSON document, and progress on standard error')
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError('(Text of several words goes in quotes. See --help.)')
    .exitOverride()
    .on('option:json', () => (cli.output.json = true));
  const command = (usage: string, description: string): Command =>
    program.command(usage).description(description);
  const request = ['-r, --request <id>', 'only that request (default: the oldest that is open)'] as const;
  const unattended = [
    '--unattended',
    'refuse every approval and question, and list them afterwards',
  ] as const;

  command('init', 'write a config for the agents that are installed').action(async () =>
    (await import('./config.ts')).init(cli),
  );
  command('check', 'validate the config').action(async () => (await import('./config.ts')).check(cli));
  command('new <brief>', 'add a mission to the local config and run it ("-" reads standard input)')
    .option('--id <id>', 'its id (default: made from the brief)')
    .option('--agent <name>', 'a ship or an adapter')
    .option('--model <id>', 'the model')
    .option(...unattended)
    .action(async (brief: string, flags: Flags) => (await import('./run.ts')).newMission(cli, brief, flags));
  command('run [ids...]', 'run missions with their prerequisites (default: all that are unfinished)')
    .option(...unattended)
    .option('--dry-run', 'show where each would go and why, and start nothing')
    .option('--anyway', 'start now, even on an account that is out of quota')
    .action(async (ids: string[], flags: Flags) =>
      flags.dryRun
        ? (await import('./quota.ts')).dryRun(cli, ids)
        : (await import('./run.ts')).run(cli, ids, flags),
    );
  command('move <id> <ship>', 'carry a mission on, on another ship, and wait for it').action(
    async (id: string, ship: string) => (await import('./run.ts')).move(cli, id, ship),
  );
  command('quota', 'show sign-in, models and quota for each account').action(async () =>
    (await import('./quota.ts')).quota(cli),
  );
  command('resume <id> [message]', 'continue a mission in its conversation, and wait for it')
    .option(...unattended)
    .action(async (id: string, text: string | undefined, flags: Flags) =>
      (await import('./run.ts')).resume(cli, id, text ?? '', flags),
    );
  command('merge [ids...]', 'verify done missions on their target, and merge them (default: all)')
    .option('--squash', 'one commit for each mission (default: merge.method)')
    .action(async (ids: string[], flags: Flags) => (await import('./run.ts')).merge(cli, ids, flags));
  command('update <id>', "merge the target into a mission's branch, and have its agent mend what breaks")
    .option('--by-hand', 'stop at a conflict, for you to resolve and then resume')
    .action(async (id: string, flags: Flags) => (await import('./run.ts')).update(cli, id, flags));
  command('pr', 'show the pull requests as they are now, and try again what could not be pushed').action(
    async () => (await import('./pull-requests.ts')).pullRequests(cli),
  );
  command('feedback <id>', "give a pull request's failed checks and new comments to its agent").action(
    async (id: string) => (await import('./pull-requests.ts')).feedback(cli, id),
  );
  command('status', 'show how the missions stand').action(() => status(cli));
  command('logs <id>', "print a mission's transcript")
    .option('-f, --follow', 'go on until the mission ends')
    .action(async (id: string, flags: Flags) => (await import('./logs.ts')).logs(cli, id, flags));
  command('steer <id> <message>', 'send a message to a running mission').action(
    (id: string, message: string) => steer(cli, id, message),
  );
  command('stop [ids...]', 'stop missions, and keep their work')
    .option('--all', 'every mission')
    .action((ids: string[], flags: { all?: boolean }) => stop(cli, ids, flags));
  command('approve <id> [answers...]', 'allow what a mission asks for, or answer each of its questions')
    .option(...request)
    .option('--always', 'add the command to the local allow list')
    .action((id: string, answers: string[], { always, request: requestId }: Flags) =>
      answer(cli, {
        id,
        requestId,
        always,
        answer: answers.length > 0 ? { decision: 'answer', answers } : { decision: 'allow' },
      }),
    );
  command('deny <id> [reason]', 'refuse what a mission asks for')
    .option(...request)
    .action((id: string, text: string | undefined, { request: requestId }: Flags) =>
      answer(cli, { id, requestId, answer: { decision: 'deny', reason: text } }),
    );
  command('takeover <id>', "continue a conversation in the agent's own terminal interface").action(
    async (id: string) => (await import('./takeover.ts')).takeOver(cli, id),
  );
  command('handback <id> [message]', 'end a take-over').action((id: string, text: string | undefined) =>
    handBack(cli, id, text ?? ''),
  );
  command('discard <id>', "forget a mission's result, and keep its work under a ref")
    .option('--undo', 'bring back what was last discarded')
    .addOption(new Option('--dry-run', 'list what would go').conflicts('undo'))
    .option('-y, --yes', 'do not ask first')
    .action(async (id: string, flags: Flags) =>
      flags.undo ? undoDiscard(cli, id) : (await import('./discard.ts')).discardWithCare(cli, id, flags),
    );
  command('plan [goal]', 'have an agent turn a goal into missions, and add them to the config')
    .option('--template <name>', 'test-coverage, security-audit, api-docs, dependency-update or refactor')
    .option('--agent <name>', 'the ship or adapter that plans')
    .option('-y, --yes', 'write the plan without asking')
    .action(async (text: string | undefined, flags: Flags) =>
      (await import('./plan.ts')).plan(cli, text ?? '', flags),
    );
  command(
    'race <id> [ships...]',
    'run a mission on several ships, and compare (default: all that could take it)',
  )
    .option(...unattended)
    .action(async (id: string, ships: string[], flags: Flags) =>
      (await import('./race.ts')).race(cli, id, ships, flags),
    );
  command('keep <entry>', 'make an entry of a race the mission itself, and discard the others').action(
    async (entry: string) => (await import('./race.ts')).keep(cli, entry),
  );
  command('clean [paths...]', 'free worktrees, merged branches and old logs (default: all that is safe)')
    .option('--dry-run', 'show what takes up room and what would go')
    .action(async (paths: string[], flags: Flags) =>
      (await import('./housekeeping.ts')).clean(cli, paths, flags),
    );
  command('report', 'say in Markdown what the fleet did while you were away')
    .option('--since <span>', 'such as 30m, 8h or 2d (default: 1d)')
    .action(async (flags: Flags) => (await import('./housekeeping.ts')).report(cli, flags));
  command('doctor', 'check git, the agents, their sign-in and the ships').action(async () =>
    (await import('./doctor.ts')).doctor(cli),
  );
  return program;
}
