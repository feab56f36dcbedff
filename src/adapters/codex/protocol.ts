// The parts of the Codex app-server protocol that Fleet reads.

interface InTurn {
  /** Sub-agents report on the same pipe, under their own thread. */
  threadId: string;
  turnId: string;
}

type Delta = InTurn & { itemId: string; delta: string };

interface Notifications {
  'item/started': InTurn & { item: Item };
  'item/completed': InTurn & { item: Item };
  'item/agentMessage/delta': Delta;
  'item/reasoning/summaryTextDelta': Delta;
  'item/reasoning/summaryPartAdded': InTurn;
  'item/commandExecution/outputDelta': Delta;
  'thread/tokenUsage/updated': InTurn & { tokenUsage: { total: Tokens; last: Tokens } };
  'account/rateLimits/updated': { rateLimits: RateLimits };
  'turn/started': { threadId: string; turn: { id: string } };
  'turn/completed': { threadId: string; turn: { id: string; status: string; error: TurnError | null } };
  'mcpServer/startupStatus/updated': { name: string; status: string };
  error: InTurn & { error: TurnError; willRetry: boolean };
}

interface Requests {
  'item/commandExecution/requestApproval': CommandApproval;
  'item/fileChange/requestApproval': InTurn & {
    itemId: string;
    reason?: string | null;
    grantRoot?: string | null;
  };
  'item/permissions/requestApproval': InTurn & { reason: string | null; permissions: object };
  'item/tool/requestUserInput': InTurn & {
    questions: { id: string; question: string; options: { label: string; description: string }[] | null }[];
  };
  'mcpServer/elicitation/request': InTurn & {
    serverName: string;
    message: string;
    _meta: { codex_approval_kind?: string; tool_params?: object } | null;
  };
}

type MessageOf<Table> = { [Method in keyof Table]: { method: Method; params: Table[Method] } }[keyof Table];

export type Notification = MessageOf<Notifications>;
export type ServerRequest = MessageOf<Requests>;

export interface CommandApproval extends InTurn {
  kind?: string;
  command?: string | null;
  cwd?: string | null;
  reason?: string | null;
  networkApprovalContext?: object | null;
  additionalPermissions?: object | null;
}

export type Item = { id: string } & (
  | { type: 'userMessage'; clientId: string | null }
  | { type: 'agentMessage'; text: string; questions?: { title: string; options: string[] | null }[] | null }
  | { type: 'reasoning' }
  | { type: 'commandExecution'; command: string; status: string; aggregatedOutput: string | null }
  | { type: 'fileChange'; changes: Change[]; status: string }
  | {
      type: 'mcpToolCall';
      server: string;
      tool: string;
      arguments: unknown;
      status: string;
      result: { content: { text?: string }[] } | null;
      error: { message: string } | null;
    }
  | { type: 'collabAgentToolCall'; tool: string; prompt: string | null; status: string }
  | { type: 'webSearch'; query: string }
  | { type: 'imageView'; path: string }
  | { type: 'contextCompaction' }
);

export interface Change {
  path: string;
  kind: { type: 'add' | 'delete' | 'update'; move_path?: string | null };
  /** For `add` and `delete`, the file's content. */
  diff: string;
}

export interface Tokens {
  inputTokens: number;
  cachedInputTokens: number;
  outputTokens: number;
}

export interface RateLimits {
  limitId: string | null;
  limitName?: string | null;
  normalModelSlug?: string | null;
  primary: RateWindow | null;
  secondary: RateWindow | null;
}

export interface RateWindow {
  usedPercent: number;
  windowDurationMins: number | null;
  resetsAt: number | null;
}

export interface TurnError {
  message: string;
  codexErrorInfo: string | Record<string, { httpStatusCode?: number | null }> | null;
}

export interface Auth {
  authMethod: string | null;
  requiresOpenaiAuth: boolean | null;
}
