import type { Adapter } from '../../core/adapter/contract.ts';
import { defineAdapter } from '../../core/adapter/define.ts';
import { AgentError } from '../../core/adapter/failure.ts';
import { rejectUnknownOptions } from '../../core/adapter/options.ts';
import { authStatus, availableModels, quota, terminal } from './account.ts';
import { vendor } from './cli.ts';
import { runTurn } from './turn.ts';

export function createAdapter(options: Record<string, unknown>): Adapter {
  rejectUnknownOptions(vendor, options, ['peerMesh']);
  const { peerMesh = false } = options;
  if (typeof peerMesh !== 'boolean')
    throw new AgentError('unavailable', 'The option peerMesh is true or false.');
  return defineAdapter({
    vendor,
    capabilities: { resume: true, steer: 'mid-run', peerMesh },
    levels: ['read-only', 'edit', 'full'],
    startupFiles: ['**/.claude/**', '**/.mcp.json'],
    runTurn: (turn) => runTurn(turn, { peerMesh }),
    authStatus,
    availableModels,
    quota,
    terminal,
  });
}
