import { exactPattern, isAllowed } from '../adapter/allow.ts';
import type { AgentRequest, Answer, Permissions } from '../adapter/contract.ts';
import { unattended } from '../adapter/gate.ts';
import type { OpenRequest } from '../engine/snapshot.ts';
import { randomId } from '../files.ts';
import { describeRequest } from '../format.ts';
import type { RunContext } from './context.ts';

/** The approvals and questions of one run that wait for the user. */
export class Requests {
  private readonly open = new Map<string, OpenRequest & { settle: (answer?: Answer) => void }>();
  private readonly allow: string[];

  constructor(private readonly run: RunContext) {
    const { settings, ship } = run.spec;
    // A star in one of these is the shell's, and must not allow any text in its place.
    const own = [settings.worktree.setup, run.verify.command].flatMap((command) =>
      command?.includes('*') ? exactPattern(command) : command || [],
    );
    this.allow = [...settings.allow, ...ship.allow, ...own];
  }

  get permissions(): Permissions {
    return { level: this.run.spec.level, allow: [...this.allow] };
  }

  async ask(request: AgentRequest, withdrawn: AbortSignal): Promise<Answer> {
    if (this.isListed(request)) return { decision: 'allow' };
    const id = randomId();
    this.run.log({ type: 'request', id, request });
    const answer = await (this.run.spec.unattended
      ? this.refuse(request)
      : this.awaitUser(id, request, withdrawn));
    this.run.log({ type: 'answer', id, answer });
    return answer ?? { decision: 'deny' };
  }

  answer(requestId: string, answer: Answer, allow?: string): void {
    if (allow) this.allow.push(allow);
    this.open.get(requestId)?.settle(answer);
    for (const { request, settle } of this.open.values())
      if (this.isListed(request)) settle({ decision: 'allow' });
  }

  withdrawAll(): void {
    for (const { settle } of this.open.values()) settle();
  }

  private isListed(request: AgentRequest): boolean {
    return (
      request.kind === 'approval' && request.command !== undefined && isAllowed(request.command, this.allow)
    );
  }

  private refuse(request: AgentRequest): Promise<Answer> {
    const { reporter } = this.run.job;
    reporter.record({
      refusals: [...new Set([...(reporter.status.refusals ?? []), describeRequest(request)])],
    });
    return Promise.resolve(unattended(request));
  }

  private awaitUser(id: string, request: AgentRequest, withdrawn: AbortSignal): Promise<Answer | undefined> {
    const answered = new Promise<Answer | undefined>((resolve) => {
      const settle = (answer?: Answer): void => {
        if (this.open.delete(id)) this.publish();
        resolve(answer);
      };
      if (withdrawn.aborted) return settle();
      withdrawn.addEventListener('abort', () => settle(), { once: true });
      this.open.set(id, { id, request, settle });
      this.publish();
    });
    return this.run.watchdog.excusing(answered);
  }

  private publish(): void {
    this.run.job.reporter.record({
      requests: [...this.open.values()].map(({ id, request }) => ({ id, request })),
    });
  }
}
