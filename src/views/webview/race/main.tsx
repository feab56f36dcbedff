import { render, type VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { firstLine } from '../../../core/format.ts';
import type { RaceCalls, RaceEntry, RaceModel } from '../../panels/race-protocol.ts';
import { OFFERED } from '../../present/mission-actions.ts';
import { Notice } from '../controls.tsx';
import { callerOf, save, useModel } from '../host.ts';
import { Comparison } from './comparison.tsx';

const call = callerOf<RaceCalls>();

function RacePage(): VNode | null {
  const model = useModel<RaceModel>();
  useEffect(() => model && save('ref', model.ref), [model?.ref.id]);
  if (!model) return null;

  const { ref, mission, entries, problem } = model;
  if (entries.length === 0) {
    return (
      <div class="empty">
        <p>{mission?.ship ? `${ref.id} has the work of ${mission.ship}.` : `${ref.id} is in no race.`}</p>
        {mission && (
          <button class="link" onClick={() => void call('act', { action: 'open', id: ref.id })}>
            Open {ref.id}
          </button>
        )}
      </div>
    );
  }
  return (
    <main class="race">
      <header>
        <h1>{ref.id}</h1>
        <p class="hint">{firstLine(mission?.brief ?? '', 240)}</p>
      </header>
      {problem && <Notice level="error">{problem}</Notice>}
      <Comparison entries={entries} actions={Actions} />
    </main>
  );
}

function Actions({ mission, changes }: RaceEntry): VNode {
  const button = (action: 'keep' | 'review' | 'open', label: string, enabled: boolean): VNode => (
    <button
      class={action === 'keep' && mission.state === 'done' ? 'primary' : undefined}
      aria-label={`${label} ${mission.id}`}
      disabled={!enabled}
      onClick={() => void call('act', { action, id: mission.id })}
    >
      {label}
    </button>
  );
  return (
    <div class="row wrap">
      {button('keep', 'Keep', OFFERED.keep(mission))}
      {button('review', 'Review', Boolean(changes?.files.length))}
      {button('open', 'Open', true)}
    </div>
  );
}

render(<RacePage />, document.body);
