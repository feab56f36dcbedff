import { TestFleet } from '../fleet/harness.ts';
import { alternate, Bench, median, printTable, spread } from './measure.ts';
import { smallRepository } from './repositories.ts';

/** Each CLI's own headless mode, in a checkout that is already there. */
const BARE = {
  'claude-code': (brief) => `claude -p '${brief}' --permission-mode acceptEdits`,
  codex: (brief) => `codex exec --sandbox workspace-write '${brief}'`,
  gemini: (brief) => `gemini --skip-trust --approval-mode auto_edit -p '${brief}'`,
  opencode: (brief) => `opencode run '${brief}'`,
  copilot: (brief) => `copilot --allow-all-tools -p '${brief}'`,
};

/** What `fleet run` adds to each real CLI's time from start to first model request, on a small repository. */
export async function run(): Promise<void> {
  const rows = [];
  for (const [adapter, bare] of Object.entries(BARE)) {
    await Bench.with(
      async (bench) => {
        const fleet = new TestFleet(bench.sandbox, await smallRepository(bench.sandbox));
        const sides = {
          node: () => bench.timeNode(fleet.folder, '-e', '0'),
          bare: () => {
            const mission = bench.mission();
            return bench.untilRequest(mission, () => bench.shell(fleet.folder, bare(mission.brief)));
          },
          fleet: async () => {
            const mission = bench.mission();
            fleet.configure({
              ships: [{ id: 'ship', adapter }],
              worktree: { spares: 1 },
              missions: [mission],
            });
            const ms = await bench.untilRequest(mission, () => fleet.ok('run'));
            await bench.settle();
            return ms;
          },
        };
        // A first start unpacks the CLI and fills its caches.
        await alternate(sides, 1);
        const { node, bare: alone, fleet: through } = await alternate(sides);
        const added = median(through) - median(alone);
        rows.push([
          adapter,
          spread(alone),
          spread(through),
          `${Math.round(added)} ms`,
          (added / median(node)).toFixed(1),
        ]);
      },
      { installed: [adapter], signedIn: [adapter] },
    );
  }
  printTable(
    ['Start to first model request', 'Bare CLI', '`fleet run`', 'Added', 'In bare Node starts'],
    ...rows,
  );
}
