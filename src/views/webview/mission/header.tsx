import type { VNode } from 'preact';
import type { MissionView } from '../../../core/engine/snapshot.ts';
import { type MissionAction, OFFERED } from '../../present/mission-actions.ts';
import {
  describePullRequest,
  describeUsage,
  elapsedOf,
  lookOf,
  tokensOf,
} from '../../present/mission-look.ts';
import { Icon, IconButton } from '../controls.tsx';
import { useClock } from '../use-clock.ts';
import { call } from './call.ts';

const TOOLBAR: [MissionAction, icon: string, title: string][] = [
  ['stop', 'debug-stop', 'Stop'],
  ['review', 'diff-multiple', 'Review Changes'],
  ['takeOver', 'person', 'Take Over'],
  ['openTerminal', 'terminal', 'Open Terminal'],
  ['openWindow', 'empty-window', 'Open Window'],
  ['discard', 'trash', 'Discard'],
];

export function Header({ mission, trusted }: { mission: MissionView; trusted: boolean }): VNode {
  const { label, ...icon } = lookOf(mission);
  const now = useClock(mission.runningSince !== undefined);
  const tools = TOOLBAR.filter(([action]) => trusted && OFFERED[action](mission));
  return (
    <header>
      <div class="column">
        <div class="title">
          <Icon {...icon} />
          <h1 class="clip">{mission.id}</h1>
          <span class="state clip" role="status">
            {label}
          </span>
          <div class="toolbar" role="group" aria-label="Mission actions">
            {tools.map(([action, icon, title]) => (
              <IconButton
                key={action}
                icon={icon}
                title={title}
                onClick={() => void call('act', { action })}
              />
            ))}
          </div>
        </div>
        <div class="facts">
          <Fact icon="hubot" title="Ship" text={mission.ship} />
          <Fact icon="git-branch" title="Branch" text={mission.branch} />
          <Fact icon="git-pull-request" title="Pull request" text={describePullRequest(mission)} />
          <Fact icon="type-hierarchy-super" title="Depends on" text={mission.depends.join(', ')} />
          <Fact icon="clock" title="Time spent" text={elapsedOf(mission, now)} />
          <Fact icon="pulse" title={describeUsage(mission.usage)} text={tokensOf(mission.usage)} />
        </div>
      </div>
    </header>
  );
}

function Fact({ icon, title, text }: { icon: string; title: string; text?: string }): VNode | null {
  if (!text) return null;
  return (
    <span class="fact" title={title}>
      <Icon icon={icon} label={title} />
      <span class="clip">{text}</span>
    </span>
  );
}
