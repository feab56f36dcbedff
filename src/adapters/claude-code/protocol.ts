// The parts of Claude Code's stream JSON that Fleet reads.

import type { AssistantMessage, StreamEvent, ToolInput, UserMessage } from '../stream-json/protocol.ts';

export type Message =
  | AssistantMessage
  | UserMessage
  | StreamEvent
  | Result
  | SystemMessage
  | { type: 'command_lifecycle'; command_uuid: string; state: string }
  | { type: 'rate_limit_event'; rate_limit_info: RateLimitInfo }
  | { type: 'control_request'; request_id: string; request: ToolRequest }
  | { type: 'control_cancel_request'; request_id: string }
  | { type: 'control_response'; response: { request_id: string; response?: unknown; error?: string } };

export interface SystemMessage {
  type: 'system';
  subtype: string;
  session_id: string;
  model?: string;
  mcp_servers?: { name: string; status: string }[];
  attempt?: number;
  error?: string;
  error_status?: number | null;
}

export interface Result {
  type: 'result';
  subtype: string;
  is_error: boolean;
  num_turns: number;
  result?: string;
  errors?: string[];
  stop_reason?: string | null;
  terminal_reason?: string;
  api_error?: string;
  api_error_status?: number | null;
  startup_failure_reason?: string;
  user_message_uuids?: string[];
  model_usage_since_last_result?: Record<string, ModelUsage>;
}

export interface ModelUsage {
  inputTokens: number;
  outputTokens: number;
  cacheReadInputTokens: number;
  cacheCreationInputTokens: number;
  costUSD?: number;
}

export interface RateLimitInfo {
  status: string;
  rateLimitType?: string;
  resetsAt?: number;
  isUsingOverage?: boolean;
  /** `utilization` runs from 0 to 1. */
  unifiedWindows?: Record<string, { utilization: number; resetsAt?: number }>;
}

export interface UsageReport {
  /** `utilization` runs from 0 to 100. */
  rate_limits: Record<string, { utilization?: number | null; resets_at?: string | null } | null> | null;
}

export interface ToolRequest {
  subtype: string;
  tool_name: string;
  input: ToolInput;
  blocked_path?: string;
}

export interface Greeting {
  account: Login;
  models: { value: string; resolvedModel?: string; displayName: string }[];
}

export interface Login {
  email?: string;
  subscriptionType?: string;
  tokenSource?: string;
  apiKeySource?: string;
  apiProvider?: string;
}
