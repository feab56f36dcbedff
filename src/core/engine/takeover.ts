import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { loadShip, type AdapterLoader } from '../adapter/load-ship.ts';
import { FleetError } from '../errors.ts';
import { jobMarker } from '../process/environment.ts';
import { worktreeVariables } from '../worktrees/setup.ts';
import type { FleetSession } from './session.ts';

/** Runs the vendor's own interface on a mission's conversation in this terminal, and then hands it back. */
export async function takeOverHere(session: FleetSession, id: string, load: AdapterLoader): Promise<void> {
  const { takeoverId, ship, conversationId, worktree, cwd, base, ...options } = await session.send(
    'takeOver',
    { id },
  );
  try {
    const { adapter, account } = await loadShip(ship, session.location, load);
    if (!adapter.terminal) throw new FleetError(`The agent of ship ${ship.id} has no terminal interface.`);
    const { command, args, env } = await adapter.terminal(conversationId, { ...options, cwd, account });
    const marked = { ...env, ...worktreeVariables(worktree, base, id), ...jobMarker(takeoverId) };
    await once(spawn(command, args, { cwd, env: marked, stdio: 'inherit' }), 'exit');
  } catch (error) {
    await session.send('stop', { ids: [id] });
    throw error;
  }
  await session.send('handBack', { id, takeoverId });
}
