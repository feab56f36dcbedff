import type { Adapter } from '../../core/adapter/contract.ts';
import { defineAdapter } from '../../core/adapter/define.ts';
import { rejectUnknownOptions } from '../../core/adapter/options.ts';
import { authStatus } from './account.ts';
import { vendor } from './cli.ts';
import { runTurn } from './turn.ts';

export function createAdapter(options: Record<string, unknown>): Adapter {
  rejectUnknownOptions(vendor, options);
  return defineAdapter({
    vendor,
    capabilities: { resume: true },
    levels: ['read-only', 'edit', 'full'],
    startupFiles: ['**/.aider.conf.yml', '**/.aider.model.*', '**/.env'],
    runTurn,
    authStatus,
  });
}
