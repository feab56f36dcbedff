import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import type { Icon as IconLook } from '../present/mission-look.ts';

export function Icon({ icon, color, label }: IconLook & { label?: string }): VNode {
  const [name, modifier] = icon.split('~');
  const style = { color: color && `var(--vscode-${color.replace('.', '-')})` };
  const classes = `codicon codicon-${name} ${modifier ?? ''}`;
  if (!label) return <span class={classes} style={style} aria-hidden="true" />;
  return <span class={classes} style={style} role="img" aria-label={label} title={label} />;
}

export function IconButton(props: { icon: string; title: string; onClick: () => void }): VNode {
  return (
    <button class="icon-button" title={props.title} aria-label={props.title} onClick={props.onClick}>
      <Icon icon={props.icon} />
    </button>
  );
}

const NOTICE_ICONS = { info: 'info', warning: 'warning', error: 'error' };

export function Notice(props: { level: keyof typeof NOTICE_ICONS; children: ComponentChildren }): VNode {
  return (
    <div class={`notice ${props.level}`} role={props.level === 'error' ? 'alert' : undefined}>
      <Icon icon={NOTICE_ICONS[props.level]} />
      <div>{props.children}</div>
    </div>
  );
}

interface MessageBoxProps {
  label: string;
  placeholder: string;
  value: string;
  rows: number;
  /** When this changes, the box takes the focus if nothing else has it. */
  refocusOn?: string;
  onInput: (value: string) => void;
  onSubmit: () => void;
  onPaste?: (event: ClipboardEvent) => void;
  /** The row under the text. */
  children: ComponentChildren;
}

/** A box that grows with its text. Enter submits, and Shift+Enter starts a new line. */
export function MessageBox(props: MessageBoxProps): VNode {
  const box = useRef<HTMLTextAreaElement>(null);

  useLayoutEffect(() => {
    if (!box.current) return;
    box.current.style.height = 'auto';
    box.current.style.height = `${box.current.scrollHeight}px`;
  }, [props.value]);

  useEffect(() => {
    const takeFocus = (): void => {
      if (document.hasFocus() && document.activeElement === document.body) box.current?.focus();
    };
    takeFocus();
    addEventListener('focus', takeFocus);
    return () => removeEventListener('focus', takeFocus);
  }, [props.refocusOn]);

  return (
    <div class="message-box">
      <textarea
        ref={box}
        aria-label={props.label}
        placeholder={props.placeholder}
        rows={props.rows}
        value={props.value}
        onInput={(event) => props.onInput(event.currentTarget.value)}
        onPaste={props.onPaste}
        onKeyDown={(event) => {
          if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
          event.preventDefault();
          props.onSubmit();
        }}
      />
      {props.children}
    </div>
  );
}
