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
      configDirVariable: 'CLAUDE_CONFIG_DIR',
      shareable: { folder: '.claude', paths: ['CLAUDE.md', 'rules', 'skills', 'agents', 'commands'] },
    },
  },
  {
    name: 'codex',
    title: 'Codex',
    aliases: ['@fleetspark/adapter-codex'],
    cli: {
      command: 'codex',
      install: 'npm install -g @openai/codex',
      signIn: 'codex login',
      configDirVariable: 'CODEX_HOME',
      shareable: {
        folder: '.codex',
        paths: ['AGENTS.md', 'AGENTS.override.md', 'skills', 'prompts', 'agents'],
      },
    },
  },
  {
    name: 'amp',
    title: 'Amp',
    aliases: ['@fleetspark/adapter-amp'],
    cli: {
      command: 'amp',
      install: 'npm install -g @ampcode/cli',
      signIn: 'amp login',
      configDirVariable: 'XDG_DATA_HOME',
    },
  },
  {
    name: 'aider',
    title: 'Aider',
    aliases: ['@fleetspark/adapter-aider'],
    cli: { command: 'aider', install: 'python -m pip install aider-install && aider-install' },
  },
  {
    name: 'gemini',
    title: 'Gemini CLI',
    aliases: ['@fleetspark/adapter-gemini'],
    cli: {
      command: 'gemini',
      install: 'npm install -g @google/gemini-cli',
      signIn: 'gemini',
      configDirVariable: 'GEMINI_CLI_HOME',
      shareable: {
        folder: '.',
        paths: [
          '.gemini/GEMINI.md',
          '.gemini/skills',
          '.gemini/commands',
          '.gemini/agents',
          '.agents/skills',
        ],
      },
    },
  },
  {
    name: 'opencode',
    title: 'OpenCode',
    aliases: ['@fleetspark/adapter-opencode'],
    cli: {
      command: 'opencode',
      install: 'npm install -g opencode-ai',
      signIn: 'opencode auth login',
      configDirVariable: 'XDG_DATA_HOME',
    },
  },
  {
    name: 'copilot',
    title: 'Copilot CLI',
    aliases: [],
    cli: {
      command: 'copilot',
      install: 'npm install -g @github/copilot',
      signIn: 'copilot login',
      configDirVariable: 'COPILOT_HOME',
      shareable: {
        folder: '.copilot',
        paths: ['copilot-instructions.md', 'instructions', 'skills', 'agents'],
      },
    },
  },
  {
    name: 'cursor',
    title: 'Cursor',
    aliases: ['@fleetspark/adapter-cursor'],
    cli: {
      command: 'cursor-agent',
      install: 'curl https://cursor.com/install -fsS | bash',
      signIn: 'cursor-agent login',
      configDirVariable: 'CURSOR_CONFIG_DIR',
    },
  },
  { name: 'acp', title: 'ACP agent', aliases: [] },
  { name: 'a2a', title: 'A2A agent', aliases: ['@fleetspark/adapter-a2a'] },
] as const satisfies Catalog;
