import { join } from 'node:path';
import { claudeCode } from './claude-code.ts';
import type { Vendor } from './index.ts';

export const cursorStandIn = join(import.meta.dirname, '../stand-ins/cursor-agent.js');

const { modelPath, boilerplate, toolCalls, refusal } = claudeCode;

/** A stand-in, which talks to the model as Claude Code does. */
export const cursor: Vendor = {
  ...{ modelPath, boilerplate, toolCalls, refusal },
  command: 'cursor-agent',
  configDir: '.cursor',
  env: (url) => ({ CURSOR_API_ENDPOINT: url }),

  login(name) {
    const credential = `made-up-cursor-${name}`;
    return { credential, files: { token: credential } };
  },
};
