import type { VNode } from 'preact';
import type { Step } from '../../present/next-steps.ts';
import { call } from './call.ts';

export function NextSteps({ steps }: { steps: Step[] }): VNode | null {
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
