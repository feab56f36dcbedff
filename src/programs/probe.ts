import { once } from 'node:events';
import { probe, type ProbeOrders } from '../core/adapter/probe.ts';
import { dropNodeSwitch } from '../core/process/environment.ts';
import { loadAdapter } from './load-adapter.ts';

dropNodeSwitch();
process.on('disconnect', () => process.exit());
const [orders] = (await once(process, 'message')) as [ProbeOrders];
// Findings go over the IPC channel, since an adapter may print anything.
await probe(
  orders,
  loadAdapter,
  (finding) => new Promise((resolve) => process.send?.(finding, () => resolve())),
);
process.exit();
