import type { Turn } from '../../core/adapter/turn.ts';
import { describeCli } from '../describe-cli.ts';
import type { History } from './history.ts';

export const vendor = 'aider';

export const cli = describeCli(vendor, {});

/** The first with `--disable-playwright`. */
export const minVersion = '0.83.0';

export const keyAdvice =
  "Set a provider's key, such as ANTHROPIC_API_KEY, in your environment or the ship's env.";

const plainOutput = ['--stream', '--no-pretty', '--no-fancy-input', '--no-gui'];
const noSideTrips = [
  '--no-analytics',
  '--no-check-update',
  '--no-show-release-notes',
  '--no-show-model-warnings',
  '--no-detect-urls',
  '--disable-playwright',
  '--no-watch-files',
  '--no-copy-paste',
];
/** Fleet commits and verifies. */
const onlyEdits = [
  '--no-gitignore',
  '--no-auto-commits',
  '--no-dirty-commits',
  '--no-auto-lint',
  '--no-auto-test',
];

/** With `=`, no value can pass for a flag. */
export function roundArgs({ model, effort, images, permissions }: Turn, { paths, files }: History): string[] {
  return [
    ...plainOutput,
    ...noSideTrips,
    ...onlyEdits,
    `--message-file=${paths.message}`,
    `--env-file=${paths.env}`,
    `--chat-history-file=${paths.chat}`,
    `--input-history-file=${paths.input}`,
    `--analytics-log=${paths.events}`,
    '--restore-chat-history',
    ...(model ? [`--model=${model}`] : []),
    ...(effort ? [`--reasoning-effort=${effort}`] : []),
    ...(permissions.level === 'read-only' ? ['--chat-mode=ask', '--no-suggest-shell-commands'] : []),
    ...files.map((path) => `--file=${path}`),
    ...images.map((path) => `--read=${path}`),
  ];
}
