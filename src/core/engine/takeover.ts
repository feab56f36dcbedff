import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { loadShip, type AdapterLoader } from '../adapter/load-ship.ts';
import { FleetError } from '../errors.ts';
import { jobMarker } from '../process/environment.ts';
import { worktreeVariables } from '../worktrees/setup.ts';
import type { FleetSession } from './session.ts';

/**
 * Runs the vendor's own interface on a mission's conversation in this terminal. The conversation is handed
 * back when the user leaves it, and the mission stops if the interface fails or its terminal closes.
 */
export async function takeOverHere(
  session: FleetSession,
  id: string,
  load: AdapterLoader,
  onOpen: () => void,
): Promise<void> {
  const { takeoverId, ship, conversationId, worktree, cwd, base, ...options } = await session.send(
    'takeOver',
    { id },
  );
  let wasCutOff = false;
  try {
    const { adapter, account } = await loadShip(ship, session.location, load);
    if (!adapter.terminal) throw new FleetError(`The agent of ship ${ship.id} has no terminal interface.`);
    const { command, args, env } = await adapter.terminal(conversationId, { ...options, cwd, account });
    const marked = { ...env, ...worktreeVariables(worktree, base, id), ...jobMarker(takeoverId) };
    onOpen();
    const agent = spawn(command, args, { cwd, env: marked, stdio: 'inherit' });
    const closed = once(process, 'SIGHUP').then(() => (wasCutOff = true));
    const [code] = (await Promise.race([once(agent, 'exit'), closed.then(() => [])])) as [number?];
    // Above 128 is a signal, as when the take-over is ended from elsewhere.
    if (code && code < 128) throw new FleetError(`The agent's interface ended with exit code ${code}.`);
  } catch (error) {
    wasCutOff = true;
    throw error;
  } finally {
    await session.send('handBack', { id, takeoverId, wasCutOff });
  }
}
