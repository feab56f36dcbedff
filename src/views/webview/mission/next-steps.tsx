import type { VNode } from 'preact';
import type { MissionView } from '../../../core/engine/snapshot.ts';
import { nextSteps } from '../../present/next-steps.ts';
import { call } from './call.ts';

export function NextSteps({ mission, unsent }: { mission: MissionView; unsent: number }): VNode | null {
  const steps = nextSteps(mission, unsent);
  if (steps.length === 0) return null;
  return (
    <div class="row wrap" role="group" aria-label="Next steps">
      {steps.map(([action, title], index) => (
        <button
          key={action}
          class={index === 0 ? 'primary' : ''}
          onClick={() => void call('act', { action })}
        >
          {title}
        </button>
      ))}
    </div>
  );
}
