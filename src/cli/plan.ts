import { structuredPatch } from 'diff';
import { CONFIG_NAMES } from '../core/config/files.ts';
import type { FleetSession } from '../core/engine/session.ts';
import { FleetError, UsageError } from '../core/errors.ts';
import { acceptPlan, makePlan, templates, type Plan } from '../core/plan/plan.ts';
import { canAsk, confirm } from './confirm.ts';
import { withFleet, type Cli } from './context.ts';
import { inert, type Output } from './output.ts';
import { showProgress } from './progress.ts';
import { takeConfigAsItIs } from './run.ts';

interface PlanFlags {
  template?: string;
  agent?: string;
  yes?: boolean;
}

export function plan(cli: Cli, words: string, { template, agent, yes }: PlanFlags): Promise<void> {
  const { output } = cli;
  const goal = [template === undefined ? '' : goalOf(template), words].join('\n\n');
  return withFleet(
    cli,
    async (session) => {
      await takeConfigAsItIs(cli, session);
      const made = await watchPlanner(output, session, goal, agent);
      // No mission should wait on this process, or start because of it, while the user reads.
      await session.close();
      for (const line of diffLines(output, made)) output.line(line);

      const written = yes || (canAsk(output) && (await confirm(output, 'Add these missions? [y/N] ')));
      const ids = written ? await acceptPlan(session.location.folder, made) : [];
      output.result(
        { missions: made.missions, file: CONFIG_NAMES[made.file], written: Boolean(written) },
        written
          ? inert(`Added ${ids.join(', ')}. Start them with "fleet run".`)
          : `Nothing was written.${canAsk(output) ? '' : ' Pass --yes to write a plan without being asked.'}`,
      );
    },
    { schedules: true },
  );
}

function goalOf(name: string): string {
  const template = templates.find((it) => it.name === name);
  if (template) return template.goal;
  throw new UsageError(
    `There is no template "${name}". Use one of: ${templates.map((it) => it.name).join(', ')}.`,
  );
}

async function watchPlanner(
  output: Output,
  session: FleetSession,
  goal: string,
  agent?: string,
): Promise<Plan> {
  const interrupted = new AbortController();
  const interrupt = (): void => interrupted.abort(new FleetError('The planner was stopped.'));
  let planner: string | undefined;
  const stopShowing = await showProgress(output, session, () =>
    session.snapshot.missions.filter(({ id, state }) => id === planner && state !== 'done'),
  );
  process.once('SIGINT', interrupt).once('SIGTERM', interrupt);
  try {
    return await makePlan(session, {
      goal,
      agent,
      signal: interrupted.signal,
      onStarted: (id) => (planner = id),
    });
  } finally {
    process.off('SIGINT', interrupt).off('SIGTERM', interrupt);
    stopShowing();
  }
}

function diffLines(output: Output, { file, before, after }: Plan): string[] {
  const name = CONFIG_NAMES[file];
  const lines = structuredPatch(name, name, before, after).hunks.flatMap((hunk) => hunk.lines);
  return [
    output.paint('bold', name),
    ...lines.map((line) =>
      output.paint(line[0] === '+' ? 'green' : line[0] === '-' ? 'red' : 'dim', line.trimEnd()),
    ),
  ];
}
