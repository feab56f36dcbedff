import type { Message } from '../state/records.ts';
import type { RunContext } from './context.ts';

/** The user's messages. One counts as delivered only when the agent has it. */
export class Inbox {
  private readonly messages = new Map<string, Message>();
  /** Set while a turn can take a message at once. */
  private steer?: (text: string) => Promise<void>;
  private readonly underWay = new Map<Message, Promise<void>>();

  constructor(private readonly run: RunContext) {
    this.receive(run.spec.messages);
  }

  get pending(): Message[] {
    return [...this.messages.values()].filter(({ delivered }) => !delivered);
  }

  get delivered(): Message[] {
    return [...this.messages.values()].filter(({ delivered }) => delivered);
  }

  receive(messages: readonly Message[]): void {
    for (const message of messages)
      if (!this.messages.has(message.id)) this.messages.set(message.id, { ...message });
    this.forward();
  }

  /** Sends what is pending, and what comes later, into the turn. Those in its prompt are left out. */
  openTo(steer: (text: string) => Promise<void>, inPrompt: readonly Message[]): void {
    for (const message of inPrompt) this.underWay.set(message, Promise.resolve());
    this.steer = steer;
    this.forward();
  }

  /** A message that missed the turn stays pending. */
  async close(): Promise<void> {
    this.steer = undefined;
    await Promise.all(this.underWay.values());
    this.underWay.clear();
  }

  markDelivered(messages: readonly Message[]): void {
    if (messages.every(({ delivered }) => delivered)) return;
    for (const message of messages) message.delivered = true;
    this.run.job.reporter.record({ delivered: this.delivered.map(({ id }) => id) });
  }

  private forward(): void {
    for (const message of this.pending) {
      if (!this.steer || this.underWay.has(message)) continue;
      const arrive = (): void => {
        this.run.log({ type: 'prompt', from: 'user', text: message.text, midRun: true });
        this.markDelivered([message]);
      };
      this.underWay.set(
        message,
        this.steer(message.text).then(arrive, () => {}),
      );
    }
  }
}
