import { type ComponentChildren, createContext, type VNode } from 'preact';
import { useContext } from 'preact/hooks';
import { withoutWorktreeOf } from '../../../core/format.ts';
import { call } from './call.ts';

/** Where the agent works. Paths under it are shown without it. */
export const WorkingFolder = createContext<string | undefined>(undefined);

export function useShortPaths(text: string): string {
  const folder = useContext(WorkingFolder);
  return folder ? text.replaceAll(`${folder}/`, '').replaceAll(`${folder}\\`, '') : text;
}

export function FileLink(props: { path: string; line?: number; children?: ComponentChildren }): VNode {
  const { path, line, children } = props;
  const short = useShortPaths(path);
  // A merged or discarded mission has no worktree to open the file in.
  if (!useContext(WorkingFolder)) return <>{children ?? withoutWorktreeOf(path, path)}</>;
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
