import type { Socket } from 'node:net';
import { HungUp, openPeer } from '../ipc/peer.ts';
import type { CommandName } from './commands.ts';
import type { Engine, Participant } from './engine.ts';
import type { FleetSnapshot } from './snapshot.ts';

export interface Order {
  name: CommandName;
  args: unknown;
  token: string;
  caller?: NodeJS.ProcessEnv;
}

/** What the engine's host offers to the other participants. */
export interface HostMethods {
  join: (who: Omit<Participant, 'onSnapshot'>) => Promise<void>;
  execute: (order: Order) => Promise<unknown>;
  schedule: (params: null) => Promise<void>;
}

export interface GuestMethods {
  snapshot: (snapshot: FleetSnapshot) => void;
}

/** Serves an engine to this process and to whoever connects. */
export class Host {
  private readonly underWay = new Set<Promise<unknown>>();
  private closing = false;

  constructor(private readonly engine: Promise<Engine>) {}

  async join(participant: Participant): Promise<() => void> {
    return (await this.engine).join(participant);
  }

  /** Has the engine start missions, for a participant that joined without asking for that. */
  schedule(): Promise<() => void> {
    return this.join({ schedules: true, onSnapshot: () => {} });
  }

  /** The snapshot that shows a command's effect goes out before its result. */
  async execute(order: Order): Promise<unknown> {
    const engine = await this.engine;
    if (this.closing) throw new HungUp('The engine is closing.');
    const result = engine.execute(order);
    this.underWay.add(result);
    try {
      return await result;
    } finally {
      this.underWay.delete(result);
      engine.refresh();
    }
  }

  welcome(socket: Socket): void {
    let latest: FleetSnapshot | undefined;
    // A guest that is slow or suspended gets the newest snapshot when it catches up, not all that it missed.
    const send = (): void => {
      if (!latest || socket.writableNeedDrain) return;
      guest.notify('snapshot', latest);
      latest = undefined;
    };
    const thenSnapshot = async <Result>(work: Promise<Result>): Promise<Result> => {
      const result = await work;
      if (latest) guest.notify('snapshot', latest);
      return result;
    };
    const guest = openPeer<GuestMethods, HostMethods>(socket.on('drain', send), {
      join: async (who) => {
        const onSnapshot = (snapshot: FleetSnapshot): void => {
          latest = snapshot;
          send();
        };
        const leave = await this.join({ ...who, onSnapshot });
        void guest.closed.then(leave);
      },
      execute: (order) => thenSnapshot(this.execute(order)),
      schedule: async () => void guest.closed.then(await thenSnapshot(this.schedule())),
    });
  }

  /** Commands that change something finish first. Later ones are refused, and go to the next host. */
  async close(): Promise<void> {
    const engine = await this.engine;
    this.closing = true;
    await engine.close(Promise.allSettled(this.underWay));
  }
}
