import { spawn, type ChildProcess } from 'node:child_process';
import type { FleetLocation } from '../location.ts';
import { isInstalled, startDetached } from '../process/detach.ts';
import { pendingPath } from '../process/login-path.ts';
import { platform } from '../process/platform.ts';
import type { FleetSession } from './session.ts';
import { isUnderWay } from './snapshot.ts';

const RESTART_PAUSE_MS = 1000;

/** Keeps a detached stand-by alive while work is under way, so that what follows a run outlives the window. */
export function keepStandby(session: FleetSession, location: FleetLocation, programs: string): () => void {
  let standby: ChildProcess | undefined;
  let restart: NodeJS.Timeout | undefined;
  const check = (): void => {
    if (standby || pendingPath() || !session.snapshot.missions.some(isUnderWay)) return;
    standby = startDetached(programs, 'standby', { cwd: location.stateDir }).once('close', () => {
      standby = undefined;
      restart = setTimeout(check, RESTART_PAUSE_MS).unref();
    });
    standby.stdin?.end(JSON.stringify(location));
  };
  const stopListening = session.onSnapshot(check);
  check();
  return () => {
    stopListening();
    clearTimeout(restart);
    standby?.removeAllListeners('close');
  };
}

/** The stand-by's whole life: it takes part until nothing is under way or Fleet is updated, and keeps the machine awake. */
export async function standBy(session: FleetSession, programs: string): Promise<void> {
  const [command, ...args] = platform.keepAwake;
  // It ends with its input, and so with this process. Where there is no such program, the machine may sleep.
  spawn(command, args, { stdio: ['pipe', 'ignore', 'ignore'], windowsHide: true }).on('error', () => {});
  await session.until(({ missions }) => !missions.some(isUnderWay) || !isInstalled(programs));
  await session.close();
}
