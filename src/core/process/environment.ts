const MARKER_PREFIX = 'FLEET_JOB_';

/** Set by whatever started Fleet, and harmful to a child: a hook's repository, the editor's Node switch. */
const NOT_INHERITED = /^(ELECTRON_RUN_AS_NODE|GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX|COMMON_DIR))$/;

let shipVariables: NodeJS.ProcessEnv = {};

/** The environment for git, setup and verify. */
export function userEnvironment(): NodeJS.ProcessEnv {
  return without({ ...process.env, ...shipVariables }, (name) => NOT_INHERITED.test(name));
}

/**
 * Adds a ship's `env` to this process, since an adapter may read or spawn with `process.env`.
 * It is for the agent alone, so `userEnvironment` goes on giving the values from before.
 */
export function adoptShipEnvironment(env: Record<string, string>): void {
  shipVariables = Object.fromEntries(Object.keys(env).map((name) => [name, process.env[name]]));
  Object.assign(process.env, env);
}

/** For a program of Fleet's own, which must not be swept away with a job that happened to start it. */
export function programEnvironment(
  jobId?: string,
  base = { ...userEnvironment(), ...withoutMarkers() },
): NodeJS.ProcessEnv {
  return {
    ...base,
    ...(jobId && jobMarker(jobId)),
    // In a desktop editor, process.execPath is Electron.
    ELECTRON_RUN_AS_NODE: '1',
  };
}

/** Called first in a program of Fleet's own, so that the Electron apps that an agent starts still open. */
export function dropNodeSwitch(): void {
  delete process.env.ELECTRON_RUN_AS_NODE;
}

/** Every process of a job inherits this. The id is in the name, so that nested jobs keep both marks. */
export function jobMarker(jobId: string): Record<string, string> {
  return { [MARKER_PREFIX + jobId]: '1' };
}

/** To lay over an environment, for a process that no sweep may end. */
export function withoutMarkers(): NodeJS.ProcessEnv {
  const markers = Object.keys(process.env).filter((name) => name.startsWith(MARKER_PREFIX));
  return Object.fromEntries(markers.map((name) => [name, '0']));
}

/** How the marker looks in a list of processes. At 0, the process and its children are spared. */
export function markerText(jobId: string, value: 0 | 1 = 1): string {
  return `${MARKER_PREFIX}${jobId}=${value}`;
}

function without(env: NodeJS.ProcessEnv, unwanted: (name: string) => boolean): NodeJS.ProcessEnv {
  return Object.fromEntries(
    Object.entries(env).filter(([name, value]) => value !== undefined && !unwanted(name)),
  );
}
