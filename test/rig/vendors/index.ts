import type { Action, Fail, Step } from '../steps.ts';
import { claudeCode } from './claude-code.ts';
import { codex } from './codex.ts';
import { copilot } from './copilot.ts';
import { cursor } from './cursor.ts';
import { gemini } from './gemini.ts';
import { opencode } from './opencode.ts';

/** All that the rig knows about one CLI and its vendor's service. */
export interface Vendor {
  command: string;
  /** The ambient login's folder, under HOME. */
  configDir: string;
  /** Points the CLI at the model, and turns off its retries, telemetry and updates. */
  env(url: string): Record<string, string>;
  /** The files of a config folder that no one has signed in to. */
  settings?(url: string): Record<string, string>;
  /** The files of a made-up subscription login, and the token that the model will see. */
  login(name: string): { credential: string; files: Record<string, string> };

  modelPath: RegExp;
  /** What the CLI adds to the user's messages. A phrase in there, say in a commit's subject, names no script. */
  boilerplate: RegExp;
  /** Makes a request fit for aimock. */
  rewriteRequest?(body: string): string;
  /** Makes one of aimock's streamed events fit for the CLI. */
  rewriteEvent?(event: string): string;
  /** Words an action as `call` steps. */
  toolCalls(action: Exclude<Action, { kind: 'call' }>): Step[];
  refusal(step: Fail): JsonReply;
  quotaHeaders?(quota: Quota): Record<string, string>;
  /** Answers the requests that are not for the model. */
  serve?(path: string, quota: Quota | undefined, origin: string): JsonReply | undefined;
}

export interface Quota {
  /** Whether the vendor serves on at 100%, for money. */
  billsOverage?: boolean;
  usedPercent: number;
  /** Vendors report it in whole seconds. */
  resetAt: Date;
}

export interface JsonReply {
  status: number;
  headers?: Record<string, string>;
  body: object;
}

const table = { 'claude-code': claudeCode, codex, gemini, opencode, copilot, cursor };

export type VendorName = keyof typeof table;

/** The adapter names of the CLIs that a sandbox has by default. Name any other in `installed`. */
export const vendors: VendorName[] = ['claude-code', 'codex'];

export function vendorNamed(name: string): Vendor {
  if (!(name in table)) throw new Error(`The rig has no vendor "${name}".`);
  return table[name as VendorName];
}
