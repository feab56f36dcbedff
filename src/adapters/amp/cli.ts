import type { PermissionLevel } from '../../core/adapter/contract.ts';
import type { Turn } from '../../core/adapter/turn.ts';
import { platform } from '../../core/process/platform.ts';
import { describeCli } from '../describe-cli.ts';

export const vendor = 'amp';

export const cli = describeCli(vendor, {
  minVersion: '0.0.1790142911',
  credentialVariables: ['AMP_API_KEY'],
});

/** The lower levels rest on a delegate that is a POSIX shell script. */
export const levels: PermissionLevel[] = platform.isPosix ? ['read-only', 'edit', 'full'] : ['full'];

/** With `=`, no value can pass for a flag. */
export function turnArgs(
  { conversationId, model }: Pick<Turn, 'conversationId' | 'model'>,
  settingsFile: string,
): string[] {
  return [
    ...(conversationId
      ? ['threads', 'continue', conversationId]
      : ['--visibility=private', '--executor=local']),
    '--execute',
    '--stream-json',
    '--stream-json-thinking',
    '--stream-json-input',
    `--settings-file=${settingsFile}`,
    ...(model ? [`--mode=${model}`] : []),
    // Unasked, Amp starts the turn before its plugins are ready, and skips their hooks.
    '--plugin-ready-timeout=30',
    '--no-archive-after-execute',
    // Amp would attach the file that is open in the user's editor.
    '--no-ide',
    '--no-notifications',
    '--no-color',
    '--no-remote-control-terminal',
  ];
}
