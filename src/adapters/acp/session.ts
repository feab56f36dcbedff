import {
  PROTOCOL_VERSION,
  type AgentCapabilities,
  type InitializeResponse,
  type NewSessionResponse,
  type SessionConfigOption,
  type SessionConfigSelect,
} from '@agentclientprotocol/sdk';
import { AgentError } from '../../core/adapter/failure.ts';
import type { Launch } from '../../core/process/agent-process.ts';
import { outputOf } from '../../core/process/output.ts';
import type { Connection } from './connection.ts';
import type { Descriptor } from './descriptor.ts';
import { errorOf, loadingErrorOf } from './failure.ts';

/** `models` is an early draft of the protocol that some agents still speak. */
interface Opened extends Partial<NewSessionResponse> {
  models?: { currentModelId: string; availableModels: { modelId: string; name: string }[] };
}

type Category = 'mode' | 'model' | 'thought_level';

export interface Choices {
  current?: string;
  offered: { value: string; name: string }[];
}

/** One conversation in a running agent, and its settings. */
export class Session {
  id = '';
  capabilities: AgentCapabilities = {};

  private opened: Opened = {};

  constructor(
    readonly descriptor: Descriptor,
    readonly launch: Launch,
    readonly connection: Connection,
  ) {}

  /** Continues the conversation if there is one, and else starts one. */
  async open(conversationId?: string): Promise<void> {
    const { cli, clientMeta } = this.descriptor;
    const { protocolVersion, agentCapabilities = {} } = await this.request<InitializeResponse>('initialize', {
      protocolVersion: PROTOCOL_VERSION,
      clientCapabilities: { _meta: clientMeta },
    });
    if (protocolVersion !== PROTOCOL_VERSION) {
      const problem = `speaks version ${protocolVersion} of the Agent Client Protocol`;
      throw new AgentError('unavailable', `${cli.title} ${problem}, and Fleet ${PROTOCOL_VERSION}.`);
    }
    this.capabilities = agentCapabilities;

    const place = { cwd: this.launch.cwd, mcpServers: [] };
    if (conversationId) {
      // Unlike a load, a resume does not send the whole history back.
      const method = agentCapabilities.sessionCapabilities?.resume ? 'session/resume' : 'session/load';
      const loading = this.request<Opened | null>(method, { ...place, sessionId: conversationId });
      this.opened = (await loading.catch((error: Error) => Promise.reject(loadingErrorOf(error)))) ?? {};
    } else {
      this.opened = await this.request('session/new', place);
    }
    this.id = conversationId ?? this.opened.sessionId ?? '';
  }

  get resumable(): boolean {
    return Boolean(this.capabilities.loadSession || this.capabilities.sessionCapabilities?.resume);
  }

  get models(): Choices {
    const option = this.option('model');
    if (option) {
      const offered = option.options.flatMap((entry) => ('group' in entry ? entry.options : entry));
      return { current: option.currentValue, offered };
    }
    const { currentModelId, availableModels = [] } = this.opened.models ?? {};
    const offered = availableModels.map(({ modelId, name }) => ({ value: modelId, name }));
    return { current: currentModelId, offered };
  }

  async setMode(modeId: string): Promise<void> {
    if (!(await this.choose('mode', modeId)))
      await this.request('session/set_mode', { sessionId: this.id, modeId });
  }

  async setModel(modelId: string): Promise<void> {
    if (!(await this.choose('model', modelId)))
      await this.request('session/set_model', { sessionId: this.id, modelId });
  }

  /** Sets the option of this category. Gives false if the agent has none. */
  async choose(category: Category, value: string): Promise<boolean> {
    const option = this.option(category);
    if (option) await this.setOption(option.id, value);
    return option !== undefined;
  }

  async setOption(configId: string, value: string): Promise<void> {
    const reply = await this.request<Opened>('session/set_config_option', {
      sessionId: this.id,
      configId,
      value,
    });
    this.opened = { ...this.opened, ...reply };
  }

  /** Rejects with an `AgentError`. */
  request<Reply>(method: string, params: object): Promise<Reply> {
    return this.connection
      .request<Reply>(method, params)
      .catch((error) => Promise.reject(errorOf(error, this.descriptor.cli, this.launch.account)));
  }

  /** Runs another command of the same program with the same login. */
  output(args: string[]): Promise<string> {
    const output = outputOf(this.descriptor.cli, { ...this.launch, args });
    return this.descriptor.whileStarting?.(output, this.launch.env) ?? output;
  }

  private option(category: Category): (SessionConfigOption & SessionConfigSelect) | undefined {
    return this.opened.configOptions
      ?.filter((option) => option.type === 'select')
      .find((option) => option.category === category || option.id === category);
  }
}
