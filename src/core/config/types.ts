import type { PermissionLevel } from '../adapter/contract.ts';

/** The two files laid over each other, with every default filled in, under the files' own key names. */
export interface Config {
  ships: Ship[];
  allow: string[];
  policy: {
    strategy: 'prefer-order' | 'most-quota' | 'lowest-latency' | 'soonest-reset';
    prefer: string[];
    latency?: 'fast' | 'slow';
    quota_ceiling: number;
    use_metered: boolean;
    on_limit: 'move' | 'wait' | 'stop';
  };
  worktree: { setup?: string; setup_inputs: string[]; teardown?: string; spares: number };
  verify: Verify;
  merge: {
    mode: 'manual' | 'auto' | 'pr';
    method: 'merge' | 'squash';
    ci_required: boolean;
    target_branch?: string;
  };
  resources: { max_missions_per_ship: number; mission_timeout_min: number };
  execution: { stall_threshold_min: number };
  missions: Mission[];
}

export interface Ship {
  id: string;
  /** A built-in's own name (never an alias), a package or a path. */
  adapter: string;
  /** Set when `adapter` is a package or a path. It is no key of the file. */
  custom_adapter?: true;
  account?: string;
  config_dir?: string;
  model?: string;
  slots: number;
  permissions: PermissionLevel;
  allow: string[];
  enabled: boolean;
  billing?: 'free';
  quota_ceiling?: number;
  command?: string;
  /** As written: `${NAME}` is not expanded. */
  env: Record<string, string>;
  options: Record<string, unknown>;
}

export interface Verify {
  command?: string;
  retries: number;
  concurrency: number;
  timeout_min: number;
}

export interface Mission {
  id: string;
  brief: string;
  /** Absent unless the file names one. */
  branch?: string;
  /** A ship's id or an adapter's own name. */
  agent?: string;
  depends: string[];
  model?: string;
  effort?: string;
  permissions?: PermissionLevel;
  /** An empty `command` turns the fleet's off. */
  verify?: Partial<Verify>;
  target_branch?: string;
  allow_empty: boolean;
  /** Paths of images that go with the brief, from the folder that holds `.fleet/`. */
  images?: string[];
}

export type ConfigFile = 'shared' | 'local';

/** The text of each file that exists. */
export type ConfigTexts = Partial<Record<ConfigFile, string>>;

/** Lines and columns count from 1. */
export interface Position {
  file: ConfigFile;
  line: number;
  column: number;
}

export interface Problem extends Position {
  severity: 'error' | 'notice';
  message: string;
  /** Characters to underline. */
  length: number;
}

export interface ParsedConfig {
  /** Absent when there is an error. */
  config?: Config;
  problems: Problem[];
  /** Where each ship and mission stands, once for each file that names it. */
  entries: (Position & { kind: 'ship' | 'mission'; id: string })[];
}
