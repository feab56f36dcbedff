import { findBuiltIn } from '../core/adapter/catalog.ts';
import type { Adapter } from '../core/adapter/contract.ts';
import { catalog } from './catalog.ts';

type Name = (typeof catalog)[number]['name'];
type Module = { createAdapter: (options: Record<string, unknown>) => Adapter };

/** Imported on demand, so that an adapter that no ship uses costs nothing. */
const modules: Record<Name, () => Promise<Module>> = {
  'claude-code': () => import('./claude-code/index.ts'),
  codex: () => import('./codex/index.ts'),
  gemini: () => import('./acp/agents/gemini.ts'),
  opencode: () => import('./acp/agents/opencode.ts'),
  copilot: () => import('./acp/agents/copilot.ts'),
  cursor: () => import('./acp/agents/cursor.ts'),
  acp: () => import('./acp/agents/generic.ts'),
  amp: () => import('./amp/index.ts'),
  aider: () => import('./aider/index.ts'),
  a2a: () => import('./a2a/index.ts'),
};

/** Gives `undefined` when `name` is no built-in's name or alias, and rejects when the options are wrong. */
export function loadBuiltIn(name: string, options: Record<string, unknown>): Promise<Adapter> | undefined {
  const entry = findBuiltIn(catalog, name);
  return entry && modules[entry.name as Name]().then(({ createAdapter }) => createAdapter(options));
}
