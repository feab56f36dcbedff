import { FleetError } from '../errors.ts';
import { listSome } from '../format.ts';
import { commitTree } from '../git/commit-tree.ts';
import { isAncestor } from '../git/refs.ts';
import { describeFailure, type ShellResult } from '../process/shell.ts';
import { checkOf } from '../runner/checks.ts';
import { commitMessage } from '../runner/commit.ts';
import { tryInDock } from '../runner/dock.ts';
import type { Ending, Job } from '../runner/job.ts';
import { paragraphs } from '../runner/prompts.ts';
import { commitLimit } from '../runner/time-limits.ts';
import { missionTrailer } from '../state/brief.ts';
import { appendToTranscript } from '../state/transcript-writer.ts';
import { transcriptPath } from '../state/transcript.ts';
import { listIncluded } from '../worktrees/include-list.ts';
import { vet, type Vetted } from './candidates.ts';
import { combine } from './combine.ts';
import type { LandingSpec, Verdict } from './protocol.ts';
import { inTheWay, overwrittenBy, Target } from './target.ts';

interface Stack {
  /** The target's tip, with a commit on top for each mission. */
  head: string;
  missions: Stacked[];
}

type Stacked = Vetted & { commit: string };

/** Lands a batch: it verifies all of it at once on the target's tip, and splits it in two when that fails. */
export class Lander {
  private readonly target: Target;
  private readonly checkout: string;
  private readonly verdicts = new Map<string, Verdict>();
  private readonly landed = new Set<string>();

  constructor(
    private readonly job: Job,
    private readonly spec: LandingSpec,
    private readonly startupFiles: () => Promise<string[]>,
  ) {
    this.checkout = job.location.checkout;
    this.target = new Target(this.checkout, spec.target);
  }

  async landAll(): Promise<Ending> {
    await this.land(await this.blockOverwriters(await this.vetAll()));
    return { state: 'done' };
  }

  private async vetAll(): Promise<Vetted[]> {
    const [target, included] = await Promise.all([this.target.tip(), listIncluded(this.job.location)]);
    const batch: Vetted[] = [];
    for (const candidate of this.spec.candidates) {
      try {
        batch.push(await vet(this.job, candidate, { target, included, startupFiles: this.startupFiles }));
      } catch (error) {
        this.job.signal.throwIfAborted();
        if (!(error instanceof FleetError)) throw error;
        this.judge(candidate.mission.id, { kind: 'blocked', reason: error.message });
      }
    }
    return batch;
  }

  /** Blocks each mission that would overwrite uncommitted changes, before any time goes on verify. Gives the rest. */
  private async blockOverwriters(batch: readonly Vetted[]): Promise<Vetted[]> {
    const inUse = await this.target.changesInTheWay(batch.flatMap(({ files }) => files));
    return batch.filter(({ id, files }) => {
      const overlap = overwrittenBy(files, inUse);
      if (overlap.length > 0) this.judge(id, { kind: 'blocked', reason: inTheWay(overlap) });
      return overlap.length === 0;
    });
  }

  private async land(batch: readonly Vetted[]): Promise<void> {
    const tip = await this.target.tip();
    const { head, missions } = await this.stack(tip, batch);
    const [first] = missions;
    if (!first) return;

    const verdict = head === tip ? undefined : await this.verify(tip, head, missions);
    this.job.signal.throwIfAborted();
    const outcome = verdict ?? (await this.move(tip, head, missions));
    if (outcome === 'done') return;
    if (outcome === 'moved-on') return this.land(missions);
    if (missions.length === 1) return this.judge(first.id, outcome);

    const half = Math.ceil(missions.length / 2);
    await this.land(missions.slice(0, half));
    await this.land(missions.slice(half));
  }

  /** Leaves out a mission that conflicts, and one whose prerequisite in this batch is not going in. */
  private async stack(tip: string, batch: readonly Vetted[]): Promise<Stack> {
    const stack: Stack = { head: tip, missions: [] };
    const candidates = new Set(this.spec.candidates.map(({ mission }) => mission.id));
    const isIn = (id: string): boolean =>
      !candidates.has(id) || this.landed.has(id) || stack.missions.some((it) => it.id === id);

    for (const mission of batch) {
      if (!mission.mission.depends.every(isIn)) continue;
      const addsNothing =
        (mission.tip === mission.base && !mission.whole) ||
        (await isAncestor(this.checkout, mission.tip, stack.head));
      const merged = addsNothing ? undefined : await combine(this.checkout, stack.head, mission);
      if (merged?.conflicts) {
        // A conflict with one that is only about to land is judged in the next batch.
        const reason = `It conflicts with ${this.target.name} in ${listSome(merged.conflicts)}.`;
        if (stack.head === tip) this.judge(mission.id, { kind: 'conflict', reason });
        continue;
      }
      if (merged)
        stack.head = await this.commit(
          mission,
          merged.tree,
          stack.head,
          mission.landing.squash || !merged.keepsHistory,
        );
      stack.missions.push({ ...mission, commit: stack.head });
    }
    return stack;
  }

  private commit(
    { mission, work, tip }: Vetted,
    tree: string,
    parent: string,
    squash: boolean,
  ): Promise<string> {
    const message = squash
      ? commitMessage(mission, work.summary ?? '')
      : paragraphs(`Merge branch '${work.branch}'`, missionTrailer(mission));
    const parents = squash ? [parent] : [parent, tip];
    return commitTree(this.checkout, { tree, parents, message }, commitLimit(this.job));
  }

  /** Runs each of the missions' checks on `head`. Gives a verdict unless all pass. */
  private async verify(tip: string, head: string, missions: readonly Vetted[]): Promise<Verdict | undefined> {
    const { settings } = this.spec;
    const seen = new Set<string>();
    this.job.reporter.record({ verifying: missions.map(({ id }) => id) });
    for (const mission of missions) {
      const check = checkOf(settings, mission.mission);
      if (!check || seen.has(check.command)) continue;
      seen.add(check.command);
      const tryAt = (commit: string): Promise<ShellResult> =>
        tryInDock(this.job, settings, { commit, check, base: tip, missionId: mission.id }).catch(asFailure);

      const result = await tryAt(head);
      if (result.ok) continue;
      const reason = `On top of ${this.target.name}, ${describeFailure('verify', check.command, result)}.`;
      if (missions.length > 1) return { kind: 'broken', reason };
      this.show(mission, check.command, result);
      const isTargetSound = (await tryAt(tip)).ok;
      return isTargetSound
        ? { kind: 'broken', reason }
        : { kind: 'blocked', reason: `${reason} It fails on ${this.target.name} alone too.` };
    }
    return undefined;
  }

  private async move(
    tip: string,
    head: string,
    missions: readonly Stacked[],
  ): Promise<'done' | 'moved-on' | Verdict> {
    for (const mission of missions)
      this.judge(mission.id, { kind: 'landing', commit: mission.commit, tip: mission.tip });
    const outcome = head === tip ? 'done' : await this.target.move(tip, head);
    if (outcome === 'done') for (const { id } of missions) this.landed.add(id);
    return typeof outcome === 'string' ? outcome : { kind: 'blocked', reason: outcome.refusal };
  }

  private judge(id: string, verdict: Verdict): void {
    this.verdicts.set(id, verdict);
    this.job.reporter.record({ verdicts: Object.fromEntries(this.verdicts) });
  }

  private show({ key }: Vetted, command: string, { tail }: ShellResult): void {
    const id = `landing-${Date.now()}`;
    appendToTranscript(
      transcriptPath(this.job.location, key),
      { type: 'tool', id, name: `Verify on ${this.target.name}`, detail: command },
      { type: 'tool-result', id, ok: false, output: this.job.secrets.mask(tail) },
    );
  }
}

/** Work that breaks `setup` fails like work that breaks the check. */
function asFailure(error: unknown): ShellResult {
  if (error instanceof FleetError)
    return { ok: false, ending: 'an error before it ran', tail: error.message };
  throw error;
}
