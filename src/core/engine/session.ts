import { join } from 'node:path';
import { deferred } from '../adapter/deferred.ts';
import { messageOf } from '../errors.ts';
import { randomId } from '../files.ts';
import { contend } from '../ipc/lock.ts';
import { HungUp, openPeer } from '../ipc/peer.ts';
import type { FleetLocation } from '../location.ts';
import { programEnvironment } from '../process/environment.ts';
import { pendingPath } from '../process/login-path.ts';
import type { CommandArgs, CommandName, CommandResult } from './commands.ts';
import type { Engine, EngineOptions, Participant } from './engine.ts';
import { Host, type GuestMethods, type HostMethods, type Order } from './host.ts';
import type { FleetSnapshot } from './snapshot.ts';

export interface SessionOptions extends EngineOptions {
  /** Whether queued missions start while this session is open. False for a short command. */
  schedules: boolean;
}

/** The way to the engine, which is in this process or in another. */
interface Link {
  execute(order: Order): Promise<unknown>;
  schedule(): Promise<unknown>;
  /** Resolves if the engine goes away. */
  lost: Promise<void>;
  close(): Promise<void> | void;
}

/** A seat at one fleet. The first session hosts the engine, and another takes over when it goes. */
export class FleetSession {
  snapshot: FleetSnapshot = { problems: [], unacceptedChanges: [], ships: [], accounts: [], missions: [] };
  private readonly listeners = new Set<(snapshot: FleetSnapshot) => void>();
  private link: Promise<Link>;
  private closed = false;

  static async open(location: FleetLocation, options: SessionOptions): Promise<FleetSession> {
    // The state shows at once, but nothing starts on half a PATH.
    const path = options.schedules && pendingPath();
    const session = new FleetSession(location, path ? { ...options, schedules: false } : options);
    await session.link;
    if (path) void path.then(() => session.startScheduling());
    return session;
  }

  private constructor(
    readonly location: FleetLocation,
    private options: SessionOptions,
  ) {
    this.link = this.connect();
  }

  /** Returns how to stop listening. */
  onSnapshot(listener: (snapshot: FleetSnapshot) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** Resolves with the first snapshot, the present one included, that passes the test. */
  until(test: (snapshot: FleetSnapshot) => boolean): Promise<FleetSnapshot> {
    return new Promise((resolve) => {
      const check = (snapshot: FleetSnapshot): void => {
        if (!test(snapshot)) return;
        stop();
        resolve(snapshot);
      };
      const stop = this.onSnapshot(check);
      check(this.snapshot);
    });
  }

  /** When this resolves, `snapshot` shows the command's effect. */
  async send<Name extends CommandName>(name: Name, args: CommandArgs<Name>): Promise<CommandResult<Name>> {
    const order = { name, args, token: randomId() };
    await pendingPath();
    for (;;) {
      const link = await this.link;
      try {
        return (await link.execute(order)) as CommandResult<Name>;
      } catch (error) {
        if (!(error instanceof HungUp) || this.closed) throw error;
        await link.lost;
      }
    }
  }

  /** From now on, queued missions start while this session is open. */
  async startScheduling(): Promise<void> {
    if (this.options.schedules || this.closed) return;
    this.options = { ...this.options, schedules: true };
    // If the host goes meanwhile, the next one is joined with the new options.
    await (await this.link).schedule().catch((error: unknown) => {
      if (!(error instanceof HungUp)) throw error;
    });
  }

  async close(): Promise<void> {
    if (this.closed) return;
    this.closed = true;
    this.listeners.clear();
    await (await this.link.catch(() => undefined))?.close();
  }

  private async connect(): Promise<Link> {
    let link: Link | undefined;
    while (!link) link = await this.hostOrVisit();
    this.options = { ...this.options, isAboutToRun: false };
    void link.lost.then(() => {
      if (this.closed) return;
      this.link = this.connect();
      this.link.catch((error: unknown) => this.receive({ ...this.snapshot, fault: messageOf(error) }));
    });
    return link;
  }

  /** Gives nothing if the host went before it had answered. */
  private async hostOrVisit(): Promise<Link | undefined> {
    const { location, options } = this;
    const who = { schedules: options.schedules, openedWorktree: location.openedWorktree };
    const participant: Participant = { ...who, onSnapshot: (snapshot) => this.receive(snapshot) };

    const engine = deferred<Engine>();
    const host = new Host(engine.promise);
    const { lock, holder } = await contend(
      join(location.stateDir, 'locks', 'engine'),
      location.home,
      (socket) => host.welcome(socket),
    );

    if (holder) {
      const peer = openPeer<HostMethods, GuestMethods>(holder, { snapshot: participant.onSnapshot });
      try {
        await peer.call('join', who);
      } catch (error) {
        peer.close();
        if (error instanceof HungUp) return undefined;
        throw error;
      }
      return {
        execute: (order) => peer.call('execute', { ...order, caller: programEnvironment() }),
        schedule: () => peer.call('schedule', null),
        lost: peer.closed,
        close: () => peer.close(),
      };
    }

    import('./engine.ts')
      .then(({ Engine }) => Engine.open(location, options))
      .then(engine.resolve, engine.reject);
    await host.join(participant).catch(async (error: unknown) => {
      await host.close().catch(() => {});
      lock.release();
      throw error;
    });
    return {
      execute: (order) => host.execute(order),
      schedule: () => host.schedule(),
      lost: new Promise(() => {}),
      close: () => host.close().finally(() => lock.release()),
    };
  }

  private receive(snapshot: FleetSnapshot): void {
    this.snapshot = snapshot;
    for (const listener of this.listeners) listener(snapshot);
  }
}
