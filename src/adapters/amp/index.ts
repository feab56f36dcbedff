import type { Adapter } from '../../core/adapter/contract.ts';
import { defineAdapter } from '../../core/adapter/define.ts';
import { rejectUnknownOptions } from '../../core/adapter/options.ts';
import { authStatus, availableModels, terminal } from './account.ts';
import { levels, vendor } from './cli.ts';
import { runTurn } from './turn.ts';

export function createAdapter(options: Record<string, unknown>): Adapter {
  rejectUnknownOptions(vendor, options);
  return defineAdapter({
    vendor,
    capabilities: { resume: true, steer: 'mid-run' },
    levels,
    // A skill can bring an MCP server.
    startupFiles: ['**/.amp/**', '**/.agents/**', '**/.claude/skills/**'],
    runTurn,
    authStatus,
    availableModels,
    terminal,
  });
}
