import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Answer, ApprovalRequest, Question } from '../../../core/adapter/contract.ts';
import type { OpenRequest } from '../../../core/engine/snapshot.ts';
import { WARNING } from '../../present/mission-look.ts';
import { Icon, Notice } from '../controls.tsx';
import { useAttempts } from '../host.ts';
import { call } from './call.ts';
import { Diff } from './diff.tsx';

interface Replying {
  busy: boolean;
  reply: (answer: Answer, always?: boolean) => void;
}

/** The oldest of the `waiting` requests. */
export function RequestCard({ id, request, waiting }: OpenRequest & { waiting: number }): VNode {
  const { busy, error, attempt } = useAttempts();
  const reply: Replying['reply'] = (answer, always) =>
    attempt(() => call('answer', { requestId: id, answer, always }));
  const isApproval = request.kind === 'approval';
  const title = isApproval ? request.title : 'The agent has a question';
  return (
    <section class="request" aria-label={title}>
      <h2>
        <Icon icon={isApproval ? 'shield' : 'question'} color={WARNING} />
        {title}
        {waiting > 1 && <span class="hint">1 of {waiting}</span>}
      </h2>
      {isApproval ? (
        <Approval {...request} busy={busy} reply={reply} />
      ) : (
        <Questions questions={request.questions} busy={busy} reply={reply} />
      )}
      {error && <Notice level="error">{error}</Notice>}
    </section>
  );
}

function Approval({ command, detail, edits = [], busy, reply }: ApprovalRequest & Replying): VNode {
  const [reason, setReason] = useState('');
  const deny = (): void => reply({ decision: 'deny', reason: reason.trim() || undefined });
  return (
    <>
      <div class="body">
        {command && <pre class="command">{command}</pre>}
        {detail && <p class="plain">{detail}</p>}
        {edits.map((edit) => (
          <Diff {...edit} />
        ))}
      </div>
      <div class="row wrap">
        <button class="primary" disabled={busy} onClick={() => reply({ decision: 'allow' })}>
          Approve
        </button>
        {command && (
          <button
            title="Approve, and add this command to the allow list in your local config"
            disabled={busy}
            onClick={() => reply({ decision: 'allow' }, true)}
          >
            Always Allow
          </button>
        )}
        <button disabled={busy} onClick={deny}>
          Deny
        </button>
        <input
          type="text"
          aria-label="Reason for denying"
          placeholder="Reason for denying (optional)"
          value={reason}
          onInput={(event) => setReason(event.currentTarget.value)}
          onKeyDown={(event) => event.key === 'Enter' && !event.isComposing && deny()}
        />
      </div>
    </>
  );
}

function Questions({ questions, busy, reply }: { questions: Question[] } & Replying): VNode {
  const [answers, setAnswers] = useState(questions.map(() => ''));
  const ready = !busy && answers.every(Boolean);
  const submit = (): void => {
    if (ready) reply({ decision: 'answer', answers });
  };
  return (
    <>
      <div class="body" onKeyDown={(event) => event.key === 'Enter' && !event.isComposing && submit()}>
        {questions.map((question, index) => (
          <QuestionField
            {...question}
            name={`question-${index}`}
            onAnswer={(answer) => setAnswers((all) => all.with(index, answer))}
          />
        ))}
      </div>
      <div class="row">
        <button class="primary" disabled={!ready} onClick={submit}>
          Answer
        </button>
        <button disabled={busy} onClick={() => reply({ decision: 'deny' })}>
          Skip
        </button>
      </div>
    </>
  );
}

function QuestionField(props: Question & { name: string; onAnswer: (answer: string) => void }): VNode {
  const { text, options, multiple, name, onAnswer } = props;
  const [{ picked, typed }, setChoice] = useState({ picked: [] as string[], typed: '' });
  const choose = (picked: string[], typed: string): void => {
    setChoice({ picked, typed });
    onAnswer([...picked, typed.trim()].filter(Boolean).join(', '));
  };
  const toggle = (label: string): void => {
    if (!multiple) return choose([label], '');
    choose(picked.includes(label) ? picked.filter((other) => other !== label) : [...picked, label], typed);
  };
  return (
    <fieldset>
      <legend class="plain">{text}</legend>
      {options.map(({ label, description }) => (
        <label>
          <input
            type={multiple ? 'checkbox' : 'radio'}
            name={name}
            checked={picked.includes(label)}
            onChange={() => toggle(label)}
          />
          <span>
            {label} <span class="hint">{description}</span>
          </span>
        </label>
      ))}
      <input
        type="text"
        aria-label="Your own answer"
        placeholder="Your own answer"
        value={typed}
        onInput={(event) => choose(multiple ? picked : [], event.currentTarget.value)}
      />
    </fieldset>
  );
}
