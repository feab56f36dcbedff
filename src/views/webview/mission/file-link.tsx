import { type ComponentChildren, createContext, type VNode } from 'preact';
import { useContext } from 'preact/hooks';
import type { MissionView } from '../../../core/engine/snapshot.ts';
import { shortPaths } from '../../../core/format.ts';
import { call } from './call.ts';

/** Paths under `workedIn` are shown without it, and are links while there is a `worktree` to open them in. */
export const WorkingFolder = createContext<Pick<MissionView, 'workedIn' | 'worktree'>>({});

export function useShortPaths(text: string): string {
  return shortPaths(text, useContext(WorkingFolder).workedIn);
}

export function FileLink(props: { path: string; line?: number; children?: ComponentChildren }): VNode {
  const { path, line, children } = props;
  const short = useShortPaths(path);
  if (!useContext(WorkingFolder).worktree) return <>{children ?? short}</>;
  const open = (event: Event): void => {
    event.preventDefault();
    event.stopPropagation();
    void call('openFile', { path, line });
  };
  return (
    <a href="#" class="file" title={`Open ${short} in the worktree`} onClick={open}>
      {children ?? short}
    </a>
  );
}
