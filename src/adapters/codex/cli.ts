import type { PermissionLevel } from '../../core/adapter/contract.ts';
import { describeCli } from '../describe-cli.ts';

export const vendor = 'codex';

export const apiKeyVariables = ['CODEX_API_KEY', 'OPENAI_API_KEY'];

export const cli = describeCli(vendor, {
  minVersion: '0.177.4',
  credentialVariables: [
    ...apiKeyVariables,
    'CODEX_ACCESS_TOKEN',
    'OPENAI_FEDERATION_RULE_ID',
    'OPENAI_IDENTITY_TOKEN_FILE',
  ],
});

export const policies: Record<PermissionLevel, { sandbox: string; approvalPolicy: string }> = {
  'read-only': { sandbox: 'read-only', approvalPolicy: 'never' },
  edit: { sandbox: 'workspace-write', approvalPolicy: 'on-request' },
  // With `never`, Codex would refuse what it deems dangerous. This way it asks, and the gate agrees.
  full: { sandbox: 'danger-full-access', approvalPolicy: 'on-request' },
};
