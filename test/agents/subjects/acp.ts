import { loadBuiltIn } from '../../../src/adapters/load.ts';
import { rigSubject } from '../rig-subject.ts';

/** The generic adapter, on a real agent of which it knows nothing. */
export default async () => ({
  ...(await rigSubject('copilot')),
  adapter: await loadBuiltIn('acp', { args: ['--acp', '--no-auto-update'] })!,
  account: { vendor: 'acp', command: 'copilot' },
});
