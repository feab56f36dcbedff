import type { Cli } from './context.ts';
import { runAndWait } from './run.ts';

export function pullRequests(cli: Cli): Promise<void> {
  return runAndWait(cli, async (session) => {
    await session.startScheduling();
    await session.send('refreshPullRequests', {});
    const shown = session.snapshot.missions.filter(({ pullRequest, landing }) => pullRequest ?? landing);
    return { ids: shown.map(({ id }) => id) };
  });
}

export function feedback(cli: Cli, id: string): Promise<void> {
  return runAndWait(cli, async (session) => {
    await session.startScheduling();
    await session.send('sendFeedback', { id });
    return { ids: [id] };
  });
}
