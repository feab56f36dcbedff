import type { VNode } from 'preact';
import type { MissionView } from '../../../core/engine/snapshot.ts';
import { isLive } from '../../present/mission-actions.ts';
import { MessageBox, Notice } from '../controls.tsx';
import { useAttempts, useSaved } from '../host.ts';
import { call } from './call.ts';

export function Composer({ mission, shipIsOut }: { mission: MissionView; shipIsOut: boolean }): VNode {
  const [text, setText] = useSaved('message', '');
  const { busy, error, attempt } = useAttempts();
  const { verb, placeholder, hint } = wordsFor(mission, shipIsOut);
  const message = text.trim();
  const needsText = mission.state === 'done' || (isLive(mission) && mission.phase !== 'manual');
  const ready = !busy && (message !== '' || !needsText);

  const send = (): void => {
    if (!ready) return;
    attempt(async () => {
      await call('send', { message });
      // The text stays until the engine has it, and so does anything typed since.
      setText((current) => (current.startsWith(text) ? current.slice(text.length) : current));
    });
  };

  return (
    <>
      {error && <Notice level="error">{error}</Notice>}
      <MessageBox
        label="Message"
        placeholder={placeholder}
        rows={1}
        refocusOn={mission.requests?.[0]?.id}
        value={text}
        onInput={setText}
        onSubmit={() => message && send()}
      >
        <div class="row">
          <span class="hint clip">{hint}</span>
          <button class="primary" disabled={!ready} onClick={send}>
            {verb}
          </button>
        </div>
      </MessageBox>
    </>
  );
}

/** The button says what it will do. */
function wordsFor(
  mission: MissionView,
  shipIsOut: boolean,
): { verb: string; placeholder: string; hint: string } {
  const { state, phase, steering, conversationId } = mission;
  if (phase === 'manual') {
    return { verb: 'Hand Back', placeholder: 'Say what comes next', hint: 'You have it in a terminal' };
  }
  if (state === 'idle') {
    return { verb: 'Run', placeholder: 'Add to the brief', hint: 'Starts in a worktree of its own' };
  }
  if (!isLive(mission)) {
    const usually = conversationId ? 'Continues the same conversation' : 'Carries on from where it is';
    const hint = shipIsOut ? `${mission.ship} is out of quota, so it may move or wait` : usually;
    return { verb: 'Resume', placeholder: state === 'done' ? 'Ask for more' : 'Say what comes next', hint };
  }
  const placeholder = 'Tell the agent something';
  if (steering === 'mid-run') return { verb: 'Steer', placeholder, hint: 'Reaches the agent in this turn' };
  const hint = steering ? 'Delivered when this turn ends' : 'Delivered when the agent next starts';
  return { verb: 'Queue', placeholder, hint };
}
