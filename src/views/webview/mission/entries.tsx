import { Component, type ComponentChildren, type VNode } from 'preact';
import { useState } from 'preact/hooks';
import { describeRequest, firstLine } from '../../../core/format.ts';
import { commandOf } from '../../present/mission-actions.ts';
import { ERROR, type Look, STATE_LOOKS } from '../../present/mission-look.ts';
import type { Entry, RequestEntry, ToolEntry } from '../../present/transcript-entries.ts';
import { Icon, Notice } from '../controls.tsx';
import { Diff, firstLineOf } from './diff.tsx';
import { FileLink, useShortPaths } from './file-link.tsx';
import { Markdown } from './markdown.tsx';

interface EntryProps {
  entry: Entry;
  live: boolean;
}

/** Entries are made anew for each draw, so this compares their fields to skip those that have not changed. */
export class EntryView extends Component<EntryProps> {
  override shouldComponentUpdate({ entry, live }: EntryProps): boolean {
    const shown: Record<string, unknown> = { ...this.props.entry };
    return live !== this.props.live || Object.entries(entry).some(([name, value]) => value !== shown[name]);
  }

  override render(): VNode | null {
    return viewOf(this.props);
  }
}

function viewOf({ entry, live }: EntryProps): VNode | null {
  switch (entry.type) {
    case 'text':
      return <Markdown text={entry.text} />;
    case 'thinking':
      return (
        <Foldout
          icon={<Icon icon="lightbulb" />}
          name="Thinking"
          detail={firstLine(entry.text, 200)}
          kind="thinking"
        >
          <Markdown text={entry.text} />
        </Foldout>
      );
    case 'tool':
      return <Tool {...entry} status={entry.status === 'running' && !live ? 'unknown' : entry.status} />;
    case 'note':
      return <Notice level={entry.level}>{entry.text}</Notice>;
    case 'prompt':
      return <Prompt {...entry} />;
    case 'request':
      return <Request {...entry} />;
    case 'run-started':
      return <Milestone icon="play" label={`Started on ${entry.ship}`} at={entry.at} title={entry.reason} />;
    case 'run-ended':
      return (
        <>
          <Milestone {...STATE_LOOKS[entry.state]} at={entry.at} />
          {entry.reason && <p class="plain hint ending">{entry.reason}</p>}
        </>
      );
  }
}

const SENDERS = { brief: 'Brief', user: 'You', fleet: 'Fleet' };

export function Prompt(props: { from: keyof typeof SENDERS; text: string; midRun?: boolean }): VNode {
  return (
    <section class={`prompt ${props.from}`}>
      <h2>
        {SENDERS[props.from]} {props.midRun && <span class="hint">steered mid-run</span>}
      </h2>
      <Markdown text={props.text} />
    </section>
  );
}

function Milestone({ label, at, title, icon, color }: Look & { at: number; title?: string }): VNode {
  const time = new Date(at);
  return (
    <div class="milestone" title={title}>
      <Icon icon={icon} color={color} />
      <span class="clip">{label}</span>
      <time title={time.toLocaleString()}>{time.toLocaleTimeString([], { timeStyle: 'short' })}</time>
    </div>
  );
}

const TOOL_LOOKS: Record<ToolEntry['status'], Look> = {
  running: { icon: 'loading~spin', label: 'Running' },
  ok: { icon: 'check', label: 'Succeeded' },
  failed: { icon: 'close', color: ERROR, label: 'Failed' },
  unknown: { icon: 'dash', label: 'No result' },
};

// eslint-disable-next-line no-control-regex -- a terminal's colour and cursor codes start with Escape
const TERMINAL_CODES = /\u001b\[[\d;?]*[a-z]/gi;
const TAIL_LINES = 4;

function Tool({ name, detail = '', path, output, edits = [], status }: ToolEntry): VNode {
  const subject = useShortPaths(detail);
  const showsTail = output.trim() !== '' && (status === 'running' || status === 'failed');
  const tail = showsTail && withoutCodes(output.slice(-1000)).split('\n').slice(-TAIL_LINES).join('\n');
  return (
    <Foldout
      kind="tool"
      icon={<Icon {...TOOL_LOOKS[status]} />}
      name={name}
      detail={path ? <FileLink path={path} line={firstLineOf(edits[0])} /> : firstLine(subject, 300)}
      preview={tail && <pre class="tail">{tail}</pre>}
      startsOpen={edits.length > 0}
    >
      {edits.map((edit) => (
        <Diff {...edit} untitled={edits.length === 1 && path !== undefined} />
      ))}
      {edits.length === 0 && (
        <div class="call">
          {subject && <pre class="command">{subject}</pre>}
          <pre class="output" tabIndex={0}>
            {withoutCodes(output) || 'No output'}
          </pre>
        </div>
      )}
    </Foldout>
  );
}

function withoutCodes(output: string): string {
  return output.replace(TERMINAL_CODES, '').trimEnd();
}

function Request({ request, outcome }: RequestEntry): VNode | null {
  if (outcome === 'open') return null;
  const { label, words, ...icon } = describeOutcome(outcome);
  const text = describeRequest(request);
  return (
    <Foldout
      kind="answer"
      icon={<Icon {...icon} />}
      name={label}
      detail={firstLine(words || commandOf(request) || text, 300)}
    >
      <p class="plain">{[text, words].filter(Boolean).join('\n')}</p>
    </Foldout>
  );
}

function describeOutcome(outcome: Exclude<RequestEntry['outcome'], 'open'>): Look & { words?: string } {
  if (outcome === 'withdrawn') return { icon: 'dash', label: 'Withdrawn' };
  switch (outcome.decision) {
    case 'allow':
      return { icon: 'workspace-trusted', label: 'Approved' };
    case 'deny':
      return { icon: 'workspace-untrusted', label: 'Denied', words: outcome.reason };
    case 'answer':
      return { icon: 'comment', label: 'Answered', words: outcome.answers.join('; ') };
  }
}

interface FoldoutProps {
  kind: string;
  icon: VNode;
  name: string;
  detail: ComponentChildren;
  /** Shown while it is closed. */
  preview?: ComponentChildren;
  startsOpen?: boolean;
  children: ComponentChildren;
}

/** A line that opens. What is inside is drawn only then, which keeps a long transcript light. */
function Foldout({ kind, icon, name, detail, preview, startsOpen = false, children }: FoldoutProps): VNode {
  const [toggled, setToggled] = useState<boolean>();
  const open = toggled ?? startsOpen;
  const toggle = (event: Event): void => {
    event.preventDefault();
    setToggled(!open);
  };
  return (
    <div class={`foldout ${kind}`}>
      <details open={open}>
        <summary onClick={toggle}>
          {icon}
          <span class="name">{name}</span>
          <span class="detail clip">{detail}</span>
          <Icon icon={open ? 'chevron-down' : 'chevron-right'} />
        </summary>
        {open && <div class="body">{children}</div>}
      </details>
      {!open && preview}
    </div>
  );
}
