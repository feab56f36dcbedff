import type { Adapter } from './contract.ts';

/** Whether a message reaches this adapter's agent while it works. Otherwise, use `resume`. */
export function canSteer(adapter: Adapter): adapter is Adapter & Required<Pick<Adapter, 'steer'>> {
  return adapter.capabilities.steer === 'mid-run' && adapter.steer !== undefined;
}

export function canStream(adapter: Adapter): adapter is Adapter & Required<Pick<Adapter, 'stream'>> {
  return adapter.capabilities.stream && adapter.stream !== undefined;
}
