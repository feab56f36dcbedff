// What an agent says and does, in the stream JSON that Claude Code defines and Amp follows.

interface FromAgent {
  /** Set on what a sub-agent says and does. */
  parent_tool_use_id?: string | null;
}

export interface AssistantMessage extends FromAgent {
  type: 'assistant';
  message: { id?: string; content: Block[]; usage?: ApiUsage; stop_reason?: string | null };
  /** Set when the text is the CLI's report of a failed request. */
  error?: string;
}

export interface UserMessage extends FromAgent {
  type: 'user';
  message: { content: string | Block[] };
  tool_use_result?: FileChange;
}

export interface StreamEvent extends FromAgent {
  type: 'stream_event';
  event: {
    type: string;
    message?: { id: string; usage?: ApiUsage };
    delta?: { text?: string; thinking?: string };
    usage?: ApiUsage;
  };
}

export interface ApiUsage {
  input_tokens?: number | null;
  output_tokens?: number | null;
  cache_read_input_tokens?: number | null;
  cache_creation_input_tokens?: number | null;
}

export type Block =
  | { type: 'text'; text: string }
  | { type: 'thinking'; thinking: string }
  | { type: 'tool_use'; id: string; name: string; input: ToolInput }
  | { type: 'tool_result'; tool_use_id: string; content?: string | Block[]; is_error?: boolean };

export type ToolInput = Record<string, unknown>;

export interface FileChange {
  type?: string;
  filePath?: string;
  content?: string;
  structuredPatch?: {
    oldStart: number;
    oldLines: number;
    newStart: number;
    newLines: number;
    lines: string[];
  }[];
}
