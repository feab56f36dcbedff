import { partsOf } from '../../core/adapter/allow.ts';
import type { Permissions, ResumeOptions } from '../../core/adapter/contract.ts';
import { describeCli } from '../describe-cli.ts';

export const vendor = 'claude-code';

export const cli = describeCli(vendor, {
  minVersion: '2.1.358',
  credentialVariables: ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN', 'CLAUDE_CODE_OAUTH_TOKEN'],
  subscriptionVariables: ['CLAUDE_CODE_OAUTH_TOKEN'],
});

/** These leave the worktree, or act after the turn is over. */
const toolsBeyondTheTurn = [
  'EnterWorktree',
  'ExitWorktree',
  'Agent(isolation:worktree)',
  'EnterPlanMode',
  'CronCreate',
  'ScheduleWakeup',
  'RemoteTrigger',
  'Monitor',
  'Workflow',
];

/** These reach every Claude Code conversation of the user's, not only other missions. */
const peerTools = ['SendMessage', 'ListAgents'];

/** A ship's `options`. */
export interface Options {
  peerMesh: boolean;
}

export function turnArgs(
  options: ResumeOptions & { permissions: Permissions },
  { peerMesh }: Options,
): string[] {
  const { mission } = options;
  return [
    '--include-partial-messages',
    '--permission-prompt-tool=stdio',
    `--disallowedTools=${[...toolsBeyondTheTurn, ...(peerMesh ? [] : peerTools)].join(',')}`,
    ...(peerMesh ? [] : ['--settings={"crossSessionInbound":"refuse"}']),
    // The name is a conversation's address.
    ...(peerMesh && mission ? [`--name=${mission.id}`] : []),
    ...choiceArgs(options),
  ];
}

/** What the user chose, for a turn or a terminal. With `=`, no value can pass for a flag. */
export function choiceArgs({ model, effort, permissions }: ResumeOptions): string[] {
  return [
    ...(model ? [`--model=${model}`] : []),
    ...(effort ? [`--effort=${effort}`] : []),
    ...(permissions ? permissionArgs(permissions) : []),
  ];
}

function permissionArgs({ level, allow }: Permissions): string[] {
  switch (level) {
    case 'read-only':
      // With a shell, the user's own allow rules could let a write through.
      return ['--permission-mode=manual', '--tools=Read,Grep,Glob,Skill,AskUserQuestion'];
    case 'edit':
      return ['--permission-mode=acceptEdits', ...shellRules(allow).map((rule) => `--allowedTools=${rule}`)];
    case 'full':
      return ['--permission-mode=bypassPermissions'];
  }
}

/**
 * Claude Code knows which commands only read, so with these rules `npm test | tail` needs no approval.
 * It gets the patterns that mean the same to it; Fleet's gate applies the rest.
 */
function shellRules(allow: readonly string[]): string[] {
  const isPlain = (words: string[]): boolean =>
    words.every(
      (word, index) =>
        /^[\w./@+-][\w./@+:-]*$/.test(word) || (word === '*' && index > 0 && index === words.length - 1),
    );
  return allow
    .flatMap(partsOf)
    .filter(isPlain)
    .map((words) => `Bash(${words.join(' ')})`);
}
