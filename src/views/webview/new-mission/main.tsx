import { render, type VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import type { Attachment, Draft, NewMissionCalls, NewMissionModel } from '../../panels/protocol.ts';
import { Icon, IconButton, MessageBox, Notice } from '../controls.tsx';
import { callerOf, save, useAttempts, useModel, useSaved } from '../host.ts';

const call = callerOf<NewMissionCalls>();

const ICONS: Record<Attachment['kind'], string> = {
  file: 'file',
  selection: 'selection',
  problem: 'warning',
  image: 'file-media',
};

function NewMissionPage(): VNode | null {
  const model = useModel<NewMissionModel>();
  return model ? <Form {...model} /> : null;
}

function Form({ folder, fleetName, ships, start, hasOffered }: NewMissionModel): VNode {
  const [draft, setDraft] = useSaved<Draft>('draft', { brief: '', attachments: [] });
  const { busy, error, attempt } = useAttempts();
  const change = (changes: Partial<Draft>): void => setDraft((current) => ({ ...current, ...changes }));
  const attach = (getMore: () => Promise<Attachment[]>): void =>
    attempt(async () => {
      const more = await getMore();
      setDraft((current) => {
        const others = current.attachments.filter(
          (one) => !more.some(({ content }) => content === one.content),
        );
        return { ...current, attachments: [...others, ...more] };
      });
    });

  useEffect(() => save('folder', folder), [folder]);
  useEffect(() => {
    if (hasOffered) attach(() => call('takeOffered', {}));
  }, [hasOffered]);

  const ready =
    !busy && (draft.brief.trim() !== '' || draft.attachments.some(({ kind }) => kind === 'problem'));
  const submit = (): void => {
    if (ready) attempt(() => call('submit', { ...draft, brief: draft.brief.trim() || 'Fix this.' }));
  };
  const paste = ({ clipboardData }: ClipboardEvent): void => {
    for (const file of clipboardData?.files ?? []) {
      attach(async () => call('saveImage', { type: file.type, base64: await toBase64(file) }));
    }
  };
  const { models = [], problem } = ships.find(({ id }) => id === draft.ship) ?? {};

  return (
    <div class="column new-mission">
      <h1>New Mission {fleetName && <span class="hint">in {fleetName}</span>}</h1>
      <MessageBox
        label="Brief"
        placeholder="Describe what to build, fix or find out"
        rows={5}
        value={draft.brief}
        onInput={(brief) => change({ brief })}
        onSubmit={submit}
        onPaste={paste}
      >
        <ul class="chips" aria-label="Attachments">
          {draft.attachments.map((attachment) => (
            <li key={attachment.content} title={attachment.content}>
              <Icon icon={ICONS[attachment.kind]} />
              <span class="clip">{attachment.label}</span>
              <IconButton
                icon="close"
                title={`Remove ${attachment.label}`}
                onClick={() => change({ attachments: draft.attachments.filter((one) => one !== attachment) })}
              />
            </li>
          ))}
        </ul>
        <div class="row wrap">
          <IconButton
            icon="attach"
            title="Attach Files or Images"
            onClick={() => attach(() => call('pickFiles', {}))}
          />
          <IconButton
            icon="warning"
            title="Attach Problems"
            onClick={() => attach(() => call('pickProblems', {}))}
          />
          <Select
            label="Ship"
            none="Any ship"
            value={draft.ship}
            options={ships}
            onChange={(ship) => change({ ship, model: undefined })}
          />
          {models.length > 0 && (
            <Select
              label="Model"
              none="Default model"
              value={draft.model}
              options={models}
              onChange={(model) => change({ model })}
            />
          )}
          <button class="primary" disabled={!ready} onClick={submit}>
            Run
          </button>
        </div>
      </MessageBox>
      {error && <Notice level="error">{error}</Notice>}
      {problem && <Notice level="warning">{problem}</Notice>}
      <div class="row wrap hint">
        {start && (
          <span class="fact">
            <Icon icon="git-branch" /> Starts from{' '}
            {start.branch ? <b>{start.branch}</b> : 'the current commit'}
          </span>
        )}
        <span class="keys">
          <kbd>Enter</kbd> runs it, <kbd>Shift+Enter</kbd> adds a line
        </span>
      </div>
      {start?.uncommitted && <Notice level="warning">Your uncommitted changes are not included.</Notice>}
    </div>
  );
}

interface SelectProps {
  label: string;
  /** The words for making no choice. */
  none: string;
  value?: string;
  options: { id: string; label?: string }[];
  onChange: (value: string | undefined) => void;
}

function Select({ label, none, value = '', options, onChange }: SelectProps): VNode {
  return (
    <select
      aria-label={label}
      value={value}
      onChange={(event) => onChange(event.currentTarget.value || undefined)}
    >
      <option value="">{none}</option>
      {options.map(({ id, label = id }) => (
        <option value={id}>{label}</option>
      ))}
    </select>
  );
}

async function toBase64(file: File): Promise<string> {
  const bytes = new Uint8Array(await file.arrayBuffer());
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
}

render(<NewMissionPage />, document.body);
