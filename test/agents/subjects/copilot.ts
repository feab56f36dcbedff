import { signInToGitHub } from '../../rig/vendors/copilot.ts';
import { rigSubject } from '../rig-subject.ts';

export default async () => ({
  ...(await rigSubject('copilot')),
  useQuota: (percent: number) => signInToGitHub(process.env, percent),
});
