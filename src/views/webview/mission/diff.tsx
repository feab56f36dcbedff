import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { FileEdit } from '../../../core/adapter/contract.ts';
import { Icon } from '../controls.tsx';
import { FileLink } from './file-link.tsx';

const PREVIEW_LINES = 14;
const LINE_CLASSES: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'hunk' };

/** `untitled` is for a diff under a line that already names its file. */
export function Diff({ path, diff, untitled }: FileEdit & { untitled?: boolean }): VNode {
  const [whole, setWhole] = useState(false);
  const lines = diff
    .split('\n')
    .slice(1)
    .filter((line) => line !== '' && !line.startsWith('\\'));
  const count = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length;
  const shown = whole ? lines : lines.slice(0, PREVIEW_LINES);
  return (
    <div class="diff">
      {!untitled && (
        <div class="row">
          <Icon icon="file" />
          <FileLink path={path} line={firstLineOf({ path, diff })} />
          {count('+') > 0 && <span class="count-added">+{count('+')}</span>}
          {count('-') > 0 && <span class="count-removed">−{count('-')}</span>}
        </div>
      )}
      <pre>
        {shown.map((line) => (
          <div class={LINE_CLASSES[line.charAt(0)]}>
            <span class="sign">{line.startsWith('@') ? '⋯' : line.charAt(0)}</span>
            {!line.startsWith('@') && line.slice(1)}
          </div>
        ))}
      </pre>
      {shown.length < lines.length && (
        <button class="link" onClick={() => setWhole(true)}>
          Show {lines.length - shown.length} more lines
        </button>
      )}
    </div>
  );
}

/** Where in the file an edit begins. */
export function firstLineOf(edit: FileEdit | undefined): number {
  return Number(/\+(\d+)/.exec(edit?.diff ?? '')?.[1] ?? 1);
}
