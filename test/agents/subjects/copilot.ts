import { signInToGitHub } from '../../rig/vendors/copilot.ts';
import { acpSubject } from '../acp-harness.ts';

export default async () => ({
  ...(await acpSubject('copilot')),
  useQuota: (percent: number) => signInToGitHub(process.env, percent),
});
