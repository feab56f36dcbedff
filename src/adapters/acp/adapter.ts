import { environmentFor, findProgram, inEmptyFolder } from '../../core/adapter/cli.ts';
import type { Account, Adapter, AuthStatus, ModelInfo } from '../../core/adapter/contract.ts';
import { defineAdapter } from '../../core/adapter/define.ts';
import { isKind, withSession } from './connect.ts';
import type { Descriptor } from './descriptor.ts';
import type { Session } from './session.ts';
import { AcpTurn } from './turn.ts';

const FAST_MODEL = /\b(fast|flash|lite|mini|nano|haiku|spark)\b/i;

/** Makes an adapter for an agent that speaks the Agent Client Protocol. */
export function acpAdapter(descriptor: Descriptor): Adapter {
  const { vendor, cli, levels, startupFiles, quota, terminalArgs } = descriptor;

  function probe<T>(
    account: Account | undefined,
    ask: (session: Session, env: NodeJS.ProcessEnv) => Promise<T> | T,
  ): Promise<T> {
    return inEmptyFolder((place) => withSession(descriptor, { ...place, account, level: 'edit' }, ask));
  }

  return defineAdapter({
    ...{ vendor, levels, startupFiles, quota },
    capabilities: { resume: true, steer: descriptor.steersMidRun ? 'mid-run' : 'turn' },
    runTurn: (turn) => new AcpTurn(turn, descriptor).run(),
    availableModels: descriptor.availableModels ?? ((account) => probe(account, modelsOf)),

    authStatus: (account) =>
      probe<AuthStatus>(account, (session) => descriptor.login?.(session) ?? { loggedIn: true }).catch(
        (error) => {
          if (isKind(error, 'auth')) return { loggedIn: false, detail: error.message };
          throw error;
        },
      ),

    ...(terminalArgs && {
      async terminal(conversationId, options) {
        const { account } = options;
        const { env, inherited } = environmentFor(cli, account);
        const chosen = inherited ? await probe(account, (_session, signedIn) => signedIn) : env;
        return {
          command: findProgram(cli, account),
          args: terminalArgs(conversationId, options),
          env: { ...chosen, ...descriptor.loginVariables?.(chosen) },
        };
      },
    }),
  });
}

export function latencyOf(model: string): ModelInfo['latencyClass'] {
  return FAST_MODEL.test(model) ? 'fast' : 'slow';
}

function modelsOf({ models: { current, offered } }: Session): ModelInfo[] {
  return offered.map(({ value, name }) => ({
    id: value,
    label: name,
    latencyClass: latencyOf(value),
    default: value === current,
  }));
}
