import { once } from 'node:events';
import { probe, type ProbeOrders } from '../core/adapter/probe.ts';
import { dropNodeSwitch } from '../core/process/environment.ts';
import { loadAdapter } from './load-adapter.ts';

dropNodeSwitch();
// The answer goes over the IPC channel, since an adapter may print anything.
process.on('disconnect', () => process.exit());
const [orders] = (await once(process, 'message')) as [ProbeOrders];
process.send?.(await probe(orders, loadAdapter));
