/** Teaches Fleet to drive one vendor's agent. */
export interface Adapter {
  readonly vendor: Vendor;
  readonly capabilities: AdapterCapabilities;
  /** The levels that it really enforces. Without this, the agent is taken to do anything. */
  readonly levels?: readonly PermissionLevel[];
  /** Globs of the repository's files that the agent runs or obeys at start, such as hooks. */
  readonly startupFiles?: readonly string[];
  /** The agent works on another machine, so it may finish a mission and leave the worktree unchanged. */
  readonly remote?: boolean;

  authStatus(account?: Account): Promise<AuthStatus>;
  availableModels(account?: Account): Promise<ModelInfo[]>;
  /** Gives `null` when headroom is unknown, and never throws. */
  quota(account?: Account): Promise<QuotaSnapshot | null>;

  run(task: RunTask): Promise<RunResult>;
  resume(conversationId: string, message: string, options?: ResumeOptions): Promise<RunResult>;

  stream?(task: RunTask): AsyncIterable<RunEvent>;
  /** Resolves once the model has the message, and rejects if the turn ends without it. */
  steer?(conversationId: string, message: string): Promise<void>;
  stop?(conversationId: string): Promise<void>;
  /** How to continue a conversation in the vendor's own terminal interface. */
  terminal?(conversationId: string, options: ResumeOptions): Promise<TerminalCommand>;
}

export type Vendor = string;

export interface AdapterCapabilities {
  resume: boolean;
  steer: 'mid-run' | 'turn' | 'none';
  peerMesh: boolean;
  quota: boolean;
  stream: boolean;
}

/** One login of one vendor, and how to reach it. */
export interface Account {
  vendor: Vendor;
  label?: string;
  /** The login's own folder. Without one, the CLI's ambient login is used. */
  configDir?: string;
  /** The program to start instead of the one on PATH. */
  command?: string;
  /** Variables that the user set on purpose. Unlike inherited ones, they may replace the login. */
  env?: Record<string, string>;
  /** Set when a key in the environment must not stand in for a login that is gone. */
  loginOnly?: boolean;
  /** A private folder, outside every worktree, for the files that the adapter keeps between turns. */
  dataDir?: string;
}

export interface AuthStatus {
  loggedIn: boolean;
  /** `subscription`, `api-key`, or the vendor's own word. */
  mode?: string;
  /** Shown to the user, so never a secret. */
  detail?: string;
  plan?: string;
}

export interface ModelInfo {
  id: string;
  latencyClass: 'fast' | 'slow';
  label?: string;
  default?: boolean;
}

export interface QuotaSnapshot {
  vendor: Vendor;
  allowed: boolean;
  windows: QuotaWindow[];
}

export interface QuotaWindow {
  label: string;
  usedPercent: number;
  /** ISO 8601. */
  resetAt?: string;
  /** Set when the window binds only the models whose id contains this text. */
  model?: string;
}

export type PermissionLevel = 'read-only' | 'edit' | 'full';

export interface Permissions {
  level: PermissionLevel;
  /** Commands that need no approval at the `edit` level. `*` stands for any text. */
  allow: readonly string[];
}

export interface ResumeOptions {
  /** The mission that the turn is for. */
  mission?: { id: string; branch: string; agent: string; depends: readonly string[] };
  cwd?: string;
  model?: string;
  effort?: string;
  account?: Account;
  timeoutMs?: number;
  /** Absolute paths of images that go with the prompt. */
  images?: readonly string[];
  /** Default: `edit`, with nothing allowed. */
  permissions?: Permissions;
  /** Aborting it stops the turn, also before the conversation has an id. */
  signal?: AbortSignal;
  onEvent?: (event: ProgressEvent) => void;
  /** Puts a request to the user; without it, all are refused. `withdrawn` aborts if the agent stops waiting. */
  onRequest?: (request: AgentRequest, withdrawn: AbortSignal) => Promise<Answer>;
}

export interface RunTask extends ResumeOptions {
  prompt: string;
}

export interface RunResult {
  vendor: Vendor;
  /** Empty when the conversation cannot be resumed. */
  conversationId: string;
  /** The agent's last words. */
  text: string;
  status: 'ok' | 'error' | 'stopped' | 'incomplete';
  /** Of this turn alone. */
  usage?: TokenUsage;
  model?: string;
  failure?: Failure;
  /** The adapter cannot tell success from failure, so the work is never merged automatically. */
  unconfirmed?: true;
}

export interface Failure {
  kind: FailureKind;
  /** One line that names the cause and, where there is one, the remedy. */
  message: string;
  /** When a limit lifts, in ISO 8601. */
  resetAt?: string;
}

export type FailureKind =
  /** The account's quota or credit is spent. */
  | 'limit'
  /** Signed out, or the login was refused. */
  | 'auth'
  /** A passing fault on the vendor's side, worth a retry. */
  | 'overloaded'
  /** The agent cannot start on this machine: not installed, too old, or badly set up. */
  | 'unavailable'
  /** The conversation is unknown to the agent, or too long to continue. */
  | 'lost-conversation'
  /** The agent's process was killed or crashed. */
  | 'died'
  | 'timeout'
  | 'other';

export interface TokenUsage {
  /** Includes the cached tokens. */
  inputTokens?: number;
  outputTokens?: number;
  cachedInputTokens?: number;
  totalTokens?: number;
  costUsd?: number;
}

export type RunEvent =
  ProgressEvent | { type: 'done'; result: RunResult } | { type: 'error'; message: string };

export type ProgressEvent =
  | { type: 'session'; conversationId: string }
  /** The turn's usage so far; each one replaces the last. */
  | { type: 'usage'; usage: TokenUsage }
  | { type: 'quota'; quota: QuotaSnapshot }
  | ActivityEvent;

/** What an agent says and does: the events that a transcript keeps. */
export type ActivityEvent =
  /** A piece of prose. It continues the piece before it unless another event came between. */
  | { type: 'text'; text: string }
  | { type: 'thinking'; text: string }
  /** `detail` is the command, pattern or path that the call acts on, and `path` the file, if there is one. */
  | { type: 'tool'; name: string; detail?: string; id?: string; path?: string }
  | { type: 'tool-output'; id: string; text: string }
  /** `output` is what has not already come as `tool-output`. */
  | { type: 'tool-result'; id: string; ok: boolean; output?: string; edits?: FileEdit[] }
  | { type: 'note'; level: 'info' | 'warning'; text: string };

export interface FileEdit {
  path: string;
  /** Hunks of a unified diff, from the first `@@` line on. */
  diff: string;
}

export type AgentRequest = ApprovalRequest | QuestionRequest;

export interface ApprovalRequest {
  kind: 'approval';
  /** One line, such as "Run a command" or "Write outside the worktree". */
  title: string;
  /** The shell command, without the vendor's wrapper, when that is all that is asked for. */
  command?: string;
  /** Whatever else the user needs in order to decide: paths, arguments, the agent's reason. */
  detail?: string;
  edits?: FileEdit[];
}

export interface QuestionRequest {
  kind: 'question';
  questions: Question[];
}

export interface Question {
  text: string;
  /** Suggestions; the user may also type an answer. */
  options: { label: string; description?: string }[];
  multiple?: boolean;
}

export type Answer =
  | { decision: 'allow' }
  | { decision: 'deny'; reason?: string }
  /** One text for each question, in order. */
  | { decision: 'answer'; answers: string[] };

export interface TerminalCommand {
  command: string;
  args: string[];
  /** The whole environment. */
  env: Record<string, string | undefined>;
}
