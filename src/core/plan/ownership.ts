import { join } from 'node:path';
import type { FleetSession } from '../engine/session.ts';
import { UsageError } from '../errors.ts';
import { contend, type Lock } from '../ipc/lock.ts';
import { closed } from '../ipc/socket.ts';
import type { FleetLocation } from '../location.ts';

/** Whoever waits for a planner's answer holds this lock, which comes free if that process ends. */
export async function ownPlanning(location: FleetLocation): Promise<Lock> {
  const { lock, holder } = await contend(lockFolder(location), location.home);
  if (lock) return lock;
  holder.destroy();
  throw new UsageError('A plan is being made already. Wait for it, or cancel it.');
}

/** Dismisses the planners that there are now, as soon as nobody waits for their answers. */
export async function dismissStrandedPlanners(session: FleetSession, signal: AbortSignal): Promise<void> {
  const { location, snapshot } = session;
  const planners = snapshot.missions.filter(({ planner }) => planner);
  if (planners.length === 0) return;
  // After a reload, the window's last process may still be on its way out.
  const { lock, holder } = await contend(lockFolder(location), location.home);
  if (lock) lock.release();
  else await closed(holder.resume());
  for (const { id } of planners) if (!signal.aborted) await session.send('dismiss', { id });
}

function lockFolder({ stateDir }: FleetLocation): string {
  return join(stateDir, 'locks', 'planning');
}
