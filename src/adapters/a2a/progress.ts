import { isDeepStrictEqual } from 'node:util';
import {
  Role,
  TaskState,
  type Artifact,
  type Message,
  type Part,
  type StreamResponse,
  type Task,
  type TaskStatus,
} from '@a2a-js/sdk';
import type { Turn } from '../../core/adapter/turn.ts';
import { isFile, type Delivery } from './files.ts';

const underWay = [
  TaskState.TASK_STATE_UNSPECIFIED,
  TaskState.TASK_STATE_SUBMITTED,
  TaskState.TASK_STATE_WORKING,
  TaskState.UNRECOGNIZED,
];

/** What is known of the agent's task. Snapshots repeat what came before, and only what is new is shown. */
export class Progress {
  taskId = '';
  contextId = '';
  state = TaskState.TASK_STATE_SUBMITTED;

  private readonly turn: Turn;
  private readonly messages = new Map<string, Message>();
  private readonly artifacts = new Map<string, Artifact>();
  /** How much of each artifact's text has been shown. */
  private readonly shown = new Map<string, string>();
  private speaker?: string;
  private status?: TaskStatus;
  private answered?: TaskStatus;

  constructor(turn: Turn) {
    this.turn = turn;
  }

  get isUnderWay(): boolean {
    return underWay.includes(this.state);
  }

  get isWaiting(): boolean {
    return [TaskState.TASK_STATE_INPUT_REQUIRED, TaskState.TASK_STATE_AUTH_REQUIRED].includes(this.state);
  }

  /** What the agent said with its present state: a question, or why it failed. */
  get statusText(): string {
    return textOf(this.status?.message?.parts);
  }

  get artifactText(): string {
    return [...this.shown.values()].filter(Boolean).join('\n\n');
  }

  get deliveries(): Delivery[] {
    return [...this.messages.values(), ...this.artifacts.values()];
  }

  markAnswered(): void {
    this.answered = this.status;
    this.state = TaskState.TASK_STATE_WORKING;
  }

  apply(event: StreamResponse['payload']): void {
    if (!event) return;
    this.join(event.$case === 'task' ? event.value.id : event.value.taskId, event.value.contextId);
    switch (event.$case) {
      case 'task':
        return this.onSnapshot(event.value);
      case 'statusUpdate':
        return this.onStatus(event.value.status);
      case 'artifactUpdate':
        return event.value.artifact && this.onArtifact(event.value.artifact, event.value.append);
      case 'message':
        // A message in place of a task is the whole answer.
        if (!this.status) this.state = TaskState.TASK_STATE_COMPLETED;
        return this.onMessage(event.value);
    }
  }

  private join(taskId: string, contextId: string): void {
    this.taskId ||= taskId;
    if (this.contextId || !contextId) return;
    this.contextId = contextId;
    this.turn.emit({ type: 'session', conversationId: contextId });
  }

  private onSnapshot({ history, artifacts, status }: Task): void {
    for (const message of history) {
      const isOfThisTask = !message.taskId || message.taskId === this.taskId;
      if (isOfThisTask && message.messageId !== status?.message?.messageId) this.onMessage(message);
    }
    for (const artifact of artifacts) this.onArtifact(artifact, false);
    // For a moment after it got its answer, a task still shows the question.
    if (!isDeepStrictEqual(status, this.answered)) this.onStatus(status);
  }

  private onStatus(status: TaskStatus | undefined): void {
    if (!status) return;
    this.status = status;
    this.state = status.state;
    if (status.message) this.onMessage(status.message);
  }

  private onMessage(message: Message): void {
    if (message.role === Role.ROLE_USER || this.messages.has(message.messageId)) return;
    this.messages.set(message.messageId, message);
    this.say(`message ${message.messageId}`, textOf(message.parts));
  }

  private onArtifact(artifact: Artifact, append: boolean): void {
    const id = artifact.artifactId;
    const earlier = append ? this.artifacts.get(id) : undefined;
    if (earlier) earlier.parts.push(...artifact.parts);
    else this.artifacts.set(id, artifact);

    const shown = this.shown.get(id) ?? '';
    const text = textOf(artifact.parts);
    this.shown.set(id, earlier ? shown + text : text);
    this.say(`artifact ${id}`, !earlier && text.startsWith(shown) ? text.slice(shown.length) : text);
  }

  private say(speaker: string, text: string): void {
    if (!text) return;
    if (speaker !== this.speaker) this.turn.endMessage();
    this.speaker = speaker;
    this.turn.emit({ type: 'text', text });
  }
}

/** A link is shown and never fetched: it could lead anywhere. */
function textOf(parts: Part[] = []): string {
  const pieces = parts.map((part) => {
    const { content } = part;
    if (content?.$case === 'url') return `\n${content.value}\n`;
    if (content?.$case === 'data') return `\n\`\`\`json\n${JSON.stringify(content.value, null, 2)}\n\`\`\`\n`;
    return content?.$case === 'text' && !isFile(part) ? content.value : '';
  });
  return pieces.join('');
}
