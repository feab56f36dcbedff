import { JSONRPCClient, type JSONRPCRequest, type JSONRPCResponse } from 'json-rpc-2.0';
import { type Dispatch, type StateUpdater, useEffect, useLayoutEffect, useState } from 'preact/hooks';
import { messageOf } from '../../core/errors.ts';
import { type Calls, SHOW } from '../panels/protocol.ts';

declare function acquireVsCodeApi(): {
  postMessage(message: unknown): void;
  getState(): Record<string, unknown> | undefined;
  setState(state: Record<string, unknown>): void;
};

type Message = MessageEvent<JSONRPCRequest | JSONRPCResponse>;

const editor = acquireVsCodeApi();
// Ids are random so that the answer to a call from before a reload matches nothing.
const client = new JSONRPCClient(
  (request) => editor.postMessage(request),
  () => crypto.randomUUID(),
);
addEventListener('message', ({ data }: Message) => {
  if (!('method' in data)) client.receive(data);
});

export function callerOf<Of extends Calls>() {
  return async <Name extends keyof Of & string>(
    name: Name,
    args: Parameters<Of[Name]>[0],
  ): Promise<ReturnType<Of[Name]>> => (await client.request(name, args)) as ReturnType<Of[Name]>;
}

/** What the extension last told this page to show. */
export function useModel<Model>(): Model | undefined {
  const [model, setModel] = useState<Model>();
  useLayoutEffect(() => {
    addEventListener('message', ({ data }: Message) => {
      if ('method' in data && data.method === SHOW) setModel(data.params as Model);
    });
    client.notify('ready', {});
  }, []);
  return model;
}

/** Keeps a value for when the page comes back, after its tab was hidden or the window reloaded. */
export function save(key: string, value: unknown): void {
  editor.setState({ ...editor.getState(), [key]: value });
}

export function useSaved<Value>(key: string, initial: Value): [Value, Dispatch<StateUpdater<Value>>] {
  const state = useState(() => (editor.getState()?.[key] as Value | undefined) ?? initial);
  useEffect(() => save(key, state[0]), [state[0]]);
  return state;
}

export interface Attempts {
  busy: boolean;
  error?: string;
  attempt: (action: () => Promise<unknown>) => void;
}

/** Runs calls to the extension, and holds the last one's error for the page to show. */
export function useAttempts(): Attempts {
  const [status, setStatus] = useState<Omit<Attempts, 'attempt'>>({ busy: false });
  const attempt = (action: () => Promise<unknown>): void => {
    setStatus({ busy: true });
    action().then(
      () => setStatus({ busy: false }),
      (error: unknown) => setStatus({ busy: false, error: messageOf(error) }),
    );
  };
  return { ...status, attempt };
}
