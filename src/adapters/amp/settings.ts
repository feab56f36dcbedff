import { homedir } from 'node:os';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { AgentError } from '../../core/adapter/failure.ts';
import { foldersUpToRoot, readIfThere } from '../../core/adapter/paths.ts';
import { cli } from './cli.ts';

interface Settings {
  'amp.permissions'?: { tool: string; action: string; to?: string }[];
  'amp.dangerouslyAllowAll'?: boolean;
  'amp.updates.mode'?: string;
}

/**
 * The user's own settings, which a settings file replaces, with Fleet's rules. Each tool call that
 * the user's rules do not reject goes to `delegate`. Without one, Amp asks nothing.
 */
export function turnSettings(env: NodeJS.ProcessEnv, delegate?: string): Settings {
  const folder = join(env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'amp');
  const own = readSettings(env.AMP_SETTINGS_FILE ? [env.AMP_SETTINGS_FILE] : filesIn(folder));
  const rejections = own['amp.permissions']?.filter(({ action }) => action === 'reject') ?? [];
  return {
    ...own,
    'amp.updates.mode': 'disabled',
    'amp.dangerouslyAllowAll': !delegate,
    'amp.permissions': delegate
      ? [...rejections, { tool: '*', action: 'delegate', to: delegate }]
      : undefined,
  };
}

/** A repository's settings outrank Fleet's. */
export function rejectOverridingRules(cwd: string): void {
  for (const file of foldersUpToRoot(cwd).flatMap((folder) => filesIn(join(folder, '.amp')))) {
    const settings = readSettings([file]);
    if (!settings['amp.permissions'] && !settings['amp.dangerouslyAllowAll']) continue;
    throw new AgentError(
      'unavailable',
      `${file} sets permissions for ${cli.title} that would override Fleet's. Remove them, or use "permissions: full".`,
    );
  }
}

function filesIn(folder: string): string[] {
  return ['settings.json', 'settings.jsonc'].map((name) => join(folder, name));
}

function readSettings(candidates: string[]): Settings {
  return (parse(candidates.map(readIfThere).find(Boolean) ?? '') as Settings | undefined) ?? {};
}
