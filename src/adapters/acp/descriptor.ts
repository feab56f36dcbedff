import type { ClientApp } from '@agentclientprotocol/sdk';
import type { Cli } from '../../core/adapter/cli.ts';
import type {
  Adapter,
  AuthStatus,
  PermissionLevel,
  ResumeOptions,
  TokenUsage,
} from '../../core/adapter/contract.ts';
import type { AgentError } from '../../core/adapter/failure.ts';
import type { Turn } from '../../core/adapter/turn.ts';
import type { Session } from './session.ts';
import type { ToolCall } from './tool-call.ts';

/** All that sets one agent apart from the Agent Client Protocol as it is written. */
export interface Descriptor
  extends
    Pick<Adapter, 'vendor' | 'levels' | 'startupFiles'>,
    Partial<Pick<Adapter, 'quota' | 'availableModels'>> {
  cli: Cli;
  /** A second prompt joins the turn under way, where other agents would abort it. */
  steersMidRun?: boolean;
  /** What it prints when it waits for a sign-in that no one can give. */
  signInPrompt?: RegExp;
  /** Goes into the client's capabilities. */
  clientMeta?: Record<string, unknown>;

  /** `env` holds the account's variables. */
  launch: (env: NodeJS.ProcessEnv, settings: Settings) => { args: string[]; env: NodeJS.ProcessEnv };
  /** Helps a process of the agent along until it has `started`, and passes the result on. */
  whileStarting?: <T>(started: Promise<T>, env: NodeJS.ProcessEnv) => Promise<T>;
  /** What else it takes for a login to stay in its own folder. */
  loginVariables?: (env: NodeJS.ProcessEnv) => NodeJS.ProcessEnv;
  /** False when it is plain, without starting the agent, that there is no stored login to protect. */
  mayHaveLogin?: (env: NodeJS.ProcessEnv) => boolean;
  /** The session's mode for each level. */
  modes?: Partial<Record<PermissionLevel, string>>;
  /** Has the last word on a session, new or loaded, before its prompt. */
  prepare?: (session: Session, turn: Turn) => Promise<void> | void;
  /** Handles the vendor's own messages. */
  extend?: (app: ClientApp, turn: Turn, report: Report) => void;
  /** Picks out the pieces of a message that are the program's words and not the model's. */
  aside?: (text: string) => Aside | undefined;
  /** A tool call's command. Default: the `command` of its input. */
  commandOf?: (call: ToolCall) => string | undefined;
  /** The usage of the turn that began at `since`, from the replies to its prompts or from elsewhere. */
  usage?: (replies: TokenUsage[], session: Session, since: number) => Promise<TokenUsage | undefined>;

  /** Describes the login of a session that could be opened. */
  login?: (session: Session) => AuthStatus | Promise<AuthStatus>;
  /** The arguments that continue a conversation in the vendor's terminal interface. */
  terminalArgs?: (conversationId: string, options: ResumeOptions) => string[];
}

export interface Settings extends Pick<Turn, 'account' | 'cwd'> {
  level: PermissionLevel;
}

/** `error` fails the turn unless the agent goes on after it. With neither field, the piece is dropped. */
export interface Aside {
  note?: string;
  error?: AgentError;
}

export interface Report {
  /** Fails the turn, however the agent ends it, unless it goes on first. */
  fault: (error: AgentError) => void;
  /** Adds the usage of one model call. */
  spent: (usage: TokenUsage) => void;
}
