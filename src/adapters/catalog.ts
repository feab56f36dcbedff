import type { Catalog } from '../core/adapter/catalog.ts';

export const catalog = [
  {
    name: 'claude-code',
    title: 'Claude Code',
    aliases: ['claude', '@fleetspark/adapter-claude'],
    cli: {
      command: 'claude',
      install: 'npm install -g @anthropic-ai/claude-code',
      signIn: 'claude auth login',
    },
  },
  {
    name: 'codex',
    title: 'Codex',
    aliases: ['@fleetspark/adapter-codex'],
    cli: { command: 'codex', install: 'npm install -g @openai/codex', signIn: 'codex login' },
  },
  { name: 'a2a', title: 'A2A agent', aliases: ['@fleetspark/adapter-a2a'] },
] as const satisfies Catalog;
