import { exactPattern } from '../adapter/allow.ts';
import type { AgentRequest, Answer } from '../adapter/contract.ts';
import { FleetError, UsageError } from '../errors.ts';
import { randomId, safeName } from '../files.ts';
import { readHead } from '../git/refs.ts';
import { workFolder } from '../location.ts';
import { sweep } from '../process/sweep.ts';
import { explain, type Explanation } from '../routing/explain.ts';
import type { Placement } from '../routing/passenger.ts';
import type { Situation } from '../routing/scheduler.ts';
import { queuedRecord, type JournalEvent, type Queued } from '../state/events.ts';
import { isActive, isFinished, type MissionRecord, type Origin, type Spending } from '../state/records.ts';
import { appendToTranscript } from '../state/transcript-writer.ts';
import { transcriptPath } from '../state/transcript.ts';
import { oneAtATime } from '../waiting.ts';
import { setAside } from '../worktrees/set-aside.ts';
import type { CommandArgs, CommandName, CommandResult, Delivery, Takeover } from './commands.ts';
import type { Deck } from './deck.ts';
import type { Lookout } from './lookout.ts';
import type { Pool } from './pool.ts';
import { Roster } from './roster.ts';
import type { Runs } from './runs.ts';

/** `token` is the same when a command is sent again to a new engine. */
export type Handlers = {
  [Name in CommandName]: (
    args: CommandArgs<Name>,
    token: string,
  ) => Promise<CommandResult<Name>> | CommandResult<Name>;
};

const HANDED_BACK =
  'I took this conversation over in my terminal and now hand it back. Finish what is left of the mission, if anything.';

/** Where commands come in: it checks them, and turns them into journal events and orders to runners. */
export class Bridge implements Handlers {
  /** For commands that read the state, wait for git, and then write it. */
  private readonly exclusively = oneAtATime();

  constructor(
    private readonly deck: Deck,
    private readonly runs: Runs,
    private readonly pool: Pool,
    private readonly lookout: Lookout,
    private readonly situation: () => Situation,
  ) {}

  run({ ids, unattended = false, anyway }: CommandArgs<'run'>): Promise<{ ids: string[] }> {
    return this.exclusively(async () => {
      this.deck.source.reload();
      const roster = this.roster();
      const wanted = roster.withPrerequisites(ids ?? roster.unfinished());
      this.deck.journal.record(
        ...(await this.queue(
          wanted.filter((id) => !isFinished(roster.record(id))),
          unattended,
          anyway ? { anyway } : undefined,
        )),
      );
      return { ids: wanted };
    });
  }

  async explain({ ids }: CommandArgs<'explain'>): Promise<Explanation[]> {
    await this.lookout.onRequest();
    const roster = this.roster();
    const wanted = roster
      .withPrerequisites(ids ?? roster.unfinished())
      .filter((id) => !roster.record(id)?.run && !isFinished(roster.record(id)));
    const asIfQueued = (id: string): MissionRecord => {
      const record = roster.record(id);
      if (record?.state === 'queued') return record;
      const event = {
        key: record?.key ?? '',
        mission: roster.definition(id),
        origin: { commit: 'HEAD' },
        unattended: false,
      };
      return queuedRecord({ type: 'queued', ...event }, record);
    };
    return explain(this.situation(), wanted.map(asIfQueued));
  }

  move({ id, ship }: CommandArgs<'move'>): Promise<void> {
    return this.exclusively(async () => {
      const record = this.recordOf(id);
      const ships = this.lookout.standings().map((it) => it.ship.id);
      if (!ships.includes(ship))
        throw new UsageError(`There is no enabled ship "${ship}". The ships are: ${ships.join(', ')}.`);
      if (record?.state === 'merged' || record?.state === 'manual')
        throw new FleetError(
          `${id} is ${record.state === 'manual' ? 'taken over' : 'merged'}, so it cannot move.`,
        );
      if (record) await this.runs.stop(record);
      const events = await this.queue(this.roster().withPrerequisites([id]), record?.unattended ?? false);
      this.deck.journal.record(
        ...events.map((event) => (event.mission.id === id ? { ...event, placement: { ship } } : event)),
      );
    });
  }

  spending(): Spending[] {
    return this.deck.journal.state.spending;
  }

  steer({ id, message }: CommandArgs<'steer'>, token: string): { delivery: Delivery } {
    const record = this.recordOf(id);
    if (!record || !isActive(record))
      throw new FleetError(`${id} is not running. Resume it with your message instead.`);
    this.deck.journal.record(...this.messageEvents(id, message, token));
    this.runs.forwardMessages(record);
    const { steering, phase } = this.runs.handles.get(id)?.status ?? {};
    if (!record.run || (phase ?? 'setup') === 'setup') return { delivery: 'next-run' };
    return { delivery: phase === 'agent' && steering === 'mid-run' ? 'mid-run' : 'after-turn' };
  }

  resume({ id, message, unattended }: CommandArgs<'resume'>, token: string): Promise<{ delivery: Delivery }> {
    return this.exclusively(async () => {
      this.deck.source.reload();
      const record = this.recordOf(id);
      if (record?.run?.stopping) await this.runs.stop(record);
      if (record?.run || record?.state === 'manual') {
        return message?.trim() ? this.steer({ id, message }, token) : { delivery: 'next-run' };
      }
      if (this.roster().record(id)?.state === 'merged')
        throw new FleetError(`${id} is merged. Start a new mission instead.`);
      const queued = await this.queue(this.roster().withPrerequisites([id]), unattended ?? false);
      this.deck.journal.record(...queued, ...(message?.trim() ? this.messageEvents(id, message, token) : []));
      return { delivery: 'next-run' };
    });
  }

  async stop({ ids }: CommandArgs<'stop'>): Promise<{ ids: string[] }> {
    // A run command that came first must not queue anything after this.
    await this.exclusively(() => Promise.resolve());
    const { journal } = this.deck;
    const named = ids ? ids.flatMap((id) => this.recordOf(id) ?? []) : [...journal.state.missions.values()];
    const active = named.filter(isActive);
    const takeovers = active.flatMap(({ takeoverId }) => takeoverId ?? []);
    // The queue first, so that nothing starts in a slot that a stopped run frees.
    journal.record(
      ...active
        .filter(({ run }) => !run)
        .map(({ mission }) => ({ type: 'halted', id: mission.id, state: 'stopped' }) as const),
    );
    await Promise.all([
      ...active.map((record) => this.runs.stop(record)),
      ...takeovers.map((it) => sweep(it)),
    ]);
    return { ids: active.map(({ mission }) => mission.id) };
  }

  async answer({ id, requestId, answer, always }: CommandArgs<'answer'>): Promise<void> {
    this.recordOf(id);
    const { runner, status } = this.runs.handles.get(id) ?? {};
    const open = status?.requests?.find((it) => it.id === (requestId ?? it.id));
    if (!runner || !open)
      throw new FleetError(`${id} is not waiting for ${requestId ? 'that' : 'an'} answer.`);
    checkAnswer(id, open.request, answer);

    const command = open.request.kind === 'approval' ? open.request.command : undefined;
    if (always && !command)
      throw new UsageError('Only a command can always be allowed. Approve this request once.');
    const allow = always && command ? exactPattern(command) : undefined;
    if (allow) await (await import('../config/edit.ts')).addLocalAllow(this.deck.location.folder, allow);
    await runner.call('answer', { requestId: open.id, answer, allow });
  }

  discard({ id }: CommandArgs<'discard'>): Promise<{ ref?: string }> {
    return this.exclusively(async () => {
      const record = this.recordOf(id);
      if (!record) return {};
      if (record.run || record.state === 'manual') throw new FleetError(`${id} is running. Stop it first.`);
      return { ref: await this.forget(record) };
    });
  }

  takeOver({ id }: CommandArgs<'takeOver'>): Promise<Takeover> {
    return this.exclusively(async () => {
      const { journal, source, location } = this.deck;
      const record = this.recordOf(id);
      const ship = source.config.ships.find((it) => it.id === record?.ship);
      const conversationId = (this.runs.handles.get(id)?.status.work ?? record?.work)?.conversation?.id;
      if (!record?.worktree || !ship || !conversationId || record.state === 'merged') {
        throw new FleetError(`${id} has no conversation to take over.`);
      }
      await this.runs.stop(record);
      if (record.takeoverId) await sweep(record.takeoverId);
      const takeoverId = randomId();
      journal.record({ type: 'taken-over', id, takeoverId });
      this.note(record, 'Taken over in a terminal. What is said there is not shown here.');
      const { worktree, mission, work, level = ship.permissions } = record;
      const permissions = { level, allow: [...source.config.allow, ...ship.allow] };
      const cwd = workFolder(location, worktree);
      return {
        takeoverId,
        ship,
        conversationId,
        worktree,
        cwd,
        base: work.base,
        permissions,
        model: mission.model ?? ship.model,
      };
    });
  }

  handBack({ id, message, takeoverId }: CommandArgs<'handBack'>, token: string): Promise<void> {
    return this.exclusively(async () => {
      const record = this.recordOf(id);
      if (takeoverId && takeoverId !== record?.takeoverId) return;
      if (!record?.takeoverId) throw new FleetError(`${id} has not been taken over.`);
      await sweep(record.takeoverId);
      const { key, mission, origin, unattended } = record;
      const messages = this.messageEvents(id, message?.trim() || HANDED_BACK, token);
      this.deck.journal.record({ type: 'queued', key, mission, origin, unattended }, ...messages);
    });
  }

  reloadConfig(): void {
    this.deck.source.reload();
  }

  acceptConfig(): void {
    this.deck.source.reload({ accept: true });
  }

  probeShips(): Promise<void> {
    return this.lookout.onRequest();
  }

  /** The events that queue these missions as the config now has them. Those that run are left as they are. */
  private async queue(ids: readonly string[], unattended: boolean, placement?: Placement): Promise<Queued[]> {
    const { location, source, journal } = this.deck;
    const roster = this.roster();
    const { branch, commit } = await readHead(location.checkout);
    const isUnderWay = (id: string): boolean =>
      ['running', 'manual'].includes(journal.state.missions.get(id)?.state ?? '');

    const events = new Map<string, Queued>();
    for (const id of ids.filter((it) => !isUnderWay(it))) {
      const mission = roster.definition(id);
      const record = roster.record(id);
      const key = record?.key ?? `${safeName(id)}-${randomId()}`;
      const replaced = record ? undefined : journal.state.missions.get(id);
      const ref = replaced && (await this.forget(replaced));
      if (ref) this.note({ key }, `The work on the earlier brief is kept as ${ref}.`);

      const target = mission.target_branch ?? source.config.merge.target_branch;
      const checkedOut: Origin = branch ? { target: branch } : { commit };
      const origin = target ? { target } : record?.work.briefed ? record.origin : checkedOut;
      events.set(id, { type: 'queued', key, mission, origin, unattended, placement });
    }
    this.lookout.onQueuing();
    return [...events].filter(([id]) => !isUnderWay(id)).map(([, event]) => event);
  }

  private async forget(record: MissionRecord): Promise<string | undefined> {
    const { location, journal } = this.deck;
    const { id } = record.mission;
    if (record.state === 'queued') journal.record({ type: 'halted', id, state: 'stopped' });
    const ref = await setAside(location, record);
    journal.record({ type: 'discarded', id, ref });
    if (record.worktree) this.pool.retire(record.worktree, ref);
    return ref;
  }

  private messageEvents(id: string, text: string, token: string): JournalEvent[] {
    if (!text.trim()) throw new UsageError('The message is empty.');
    const isRepeat = this.recordOf(id)?.messages.some((message) => message.id === token);
    return isRepeat ? [] : [{ type: 'message', id, message: { id: token, text } }];
  }

  private note({ key }: { key: string }, text: string): void {
    appendToTranscript(transcriptPath(this.deck.location, key), { type: 'note', level: 'info', text });
  }

  private roster(): Roster {
    return new Roster(this.deck.source.config.missions, this.deck.journal.state.missions);
  }

  /** Throws for an id that nothing knows. */
  private recordOf(id: string): MissionRecord | undefined {
    this.roster().definition(id);
    return this.deck.journal.state.missions.get(id);
  }
}

function checkAnswer(id: string, request: AgentRequest, answer: Answer): void {
  if (answer.decision === 'deny') return;
  const expected = request.kind === 'question' ? request.questions.length : 0;
  if (expected === (answer.decision === 'answer' ? answer.answers.length : 0)) return;
  throw new UsageError(
    expected === 0
      ? `${id} waits for an approval, not for an answer.`
      : `${id} asks ${expected === 1 ? 'a question. Give one answer' : `${expected} questions. Give an answer to each`}, or deny it.`,
  );
}
