import { basename } from 'node:path';
import * as vscode from 'vscode';
import { catalog } from '../adapters/catalog.ts';
import { findBuiltIn } from '../core/adapter/catalog.ts';
import { readConfigTexts } from '../core/config/files.ts';
import { parseConfig } from '../core/config/parse.ts';
import type { ConfigFile, ParsedConfig } from '../core/config/types.ts';
import type { CommandArgs, CommandName, CommandResult } from '../core/engine/commands.ts';
import type { FleetSession } from '../core/engine/session.ts';
import type { FleetSnapshot, MissionView } from '../core/engine/snapshot.ts';
import { keepStandby } from '../core/engine/standby.ts';
import { messageOf, UsageError } from '../core/errors.ts';
import { type FleetLocation, locateFleet } from '../core/location.ts';
import { dismissStrandedPlanners } from '../core/plan/ownership.ts';
import { ReviewBook } from '../core/review/book.ts';
import { openFleet } from '../fleet.ts';
import { showError } from './messages.ts';
import { actionsOf, type MissionAction } from './present/mission-actions.ts';
import { pathReadyFor } from './search-path.ts';

interface Connection {
  location: FleetLocation;
  reviews: ReviewBook;
  session: FleetSession;
  releaseStandby: () => void;
}

/** One fleet as this window knows it. Where it cannot reach an engine, it shows what the config says. */
export class WorkspaceFleet {
  readonly name: string;
  /** Why it has no engine, as in a folder that is not a repository. */
  problem?: string;
  /** Absent until it has reached its engine. */
  reviews?: ReviewBook;
  /** The mission in which this window is making a plan. */
  planner?: string;
  private parsed: ParsedConfig = { problems: [], entries: [] };
  private localIds = new Set<string>();
  private connecting?: Promise<Connection>;
  private session?: FleetSession;
  private readonly closing = new AbortController();

  constructor(
    readonly folder: string,
    private readonly programs: string,
    private readonly onChange: () => void,
  ) {
    this.name = basename(folder);
  }

  get snapshot(): FleetSnapshot {
    return this.session?.snapshot ?? snapshotOfConfig(this.parsed);
  }

  mission(id: string): MissionView | undefined {
    return this.snapshot.missions.find((mission) => mission.id === id);
  }

  /** How many line comments on a mission have not been sent. */
  unsent(mission: MissionView): number {
    return this.reviews?.comments(mission).length ?? 0;
  }

  actions(mission: MissionView): MissionAction[] {
    const isUnmerged = (id: string): boolean =>
      !['merged', 'idle'].includes(this.mission(id)?.state ?? 'idle');
    // Pull requests stack, so there a mission need not wait.
    const awaitsPrerequisite =
      mission.state === 'done' && this.parsed.config?.merge.mode !== 'pr' && mission.depends.some(isUnmerged);
    return actionsOf(mission, this.unsent(mission), awaitsPrerequisite);
  }

  /** Whether the personal config alone names this mission. */
  isLocal(id: string): boolean {
    return this.localIds.has(id);
  }

  async refresh(): Promise<void> {
    try {
      this.parsed = parseConfig(readConfigTexts(this.folder), catalog);
      this.localIds = localIdsOf(this.parsed);
      if (vscode.workspace.isTrusted) await this.connect();
      this.problem = undefined;
    } catch (error) {
      this.problem = messageOf(error);
    }
    this.onChange();
  }

  async locate(): Promise<FleetLocation> {
    return (await this.connect()).location;
  }

  async openReviews(): Promise<ReviewBook> {
    return (await this.connect()).reviews;
  }

  async send<Name extends CommandName>(name: Name, args: CommandArgs<Name>): Promise<CommandResult<Name>> {
    const { session } = await this.connect();
    return session.send(name, args);
  }

  async close(): Promise<void> {
    this.closing.abort();
    const connection = await this.connecting?.catch(() => undefined);
    connection?.releaseStandby();
    await connection?.session.close();
  }

  /** A failure is not remembered, since the user may mend it and try again. */
  connect(): Promise<Connection> {
    requireTrust();
    return (this.connecting ??= this.open().catch((error: unknown) => {
      this.connecting = undefined;
      throw error;
    }));
  }

  private async open(): Promise<Connection> {
    const agents = (this.parsed.config?.ships ?? []).flatMap(({ enabled, adapter, command }) =>
      enabled ? (command ?? findBuiltIn(catalog, adapter)?.cli?.command ?? []) : [],
    );
    await pathReadyFor(agents);
    const location = await locateFleet(this.folder);
    const session = await openFleet(location, { programs: this.programs, schedules: true });
    const reviews = (this.reviews = new ReviewBook(location, this.onChange));
    this.session = session;
    this.problem = undefined;
    session.onSnapshot(this.onChange);
    this.onChange();
    session.send('probeShips', {}).catch(showError);
    dismissStrandedPlanners(session, this.closing.signal).catch(showError);
    return { location, reviews, session, releaseStandby: keepStandby(session, location, this.programs) };
  }
}

export function requireTrust(): void {
  if (!vscode.workspace.isTrusted) {
    throw new UsageError('Fleet runs nothing in Restricted Mode. Trust this workspace first.');
  }
}

function localIdsOf({ entries }: ParsedConfig): Set<string> {
  const idsIn = (file: ConfigFile): string[] =>
    entries.filter((entry) => entry.kind === 'mission' && entry.file === file).map(({ id }) => id);
  const shared = new Set(idsIn('shared'));
  return new Set(idsIn('local').filter((id) => !shared.has(id)));
}

function snapshotOfConfig({ config, problems }: ParsedConfig): FleetSnapshot {
  const { ships = [], missions = [] } = config ?? {};
  return {
    problems,
    unacceptedChanges: [],
    accounts: [],
    ships: ships.filter(({ enabled }) => enabled),
    missions: missions.map(({ id, brief, depends }) => ({ id, brief, depends, state: 'idle' })),
  };
}
