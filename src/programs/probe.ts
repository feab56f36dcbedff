import { probe, type ProbeOrders } from '../core/adapter/probe.ts';
import { dropNodeSwitch } from '../core/process/environment.ts';
import { loadAdapter } from './load-adapter.ts';

dropNodeSwitch();
process.on('disconnect', () => process.exit());
// Findings go over the IPC channel, since an adapter may print anything.
process.once('message', (orders: ProbeOrders) => {
  void probe(
    orders,
    loadAdapter,
    (finding) => new Promise((resolve) => process.send?.(finding, () => resolve())),
  ).then(() => process.exit());
});
