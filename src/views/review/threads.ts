import { join } from 'node:path';
import * as vscode from 'vscode';
import { UsageError } from '../../core/errors.ts';
import { randomId } from '../../core/files.ts';
import { type LineComment, reviewMessage } from '../../core/review/comments.ts';
import type { FleetMission, Fleets } from '../fleets.ts';
import { OFFERED } from '../present/mission-actions.ts';
import { missionFileAt, saveWorktree } from './documents.ts';
import { confirmResolved } from './merge-editor.ts';

/** The editor hands this back to the commands on a comment, with `body` as the user has edited it. */
export interface ShownComment extends vscode.Comment {
  key: string;
  owner: FleetMission;
}

/** Draws each unsent comment as a thread. The review book is the truth, and the threads follow it. */
export class Threads {
  private readonly controller = vscode.comments.createCommentController('fleet', 'Fleet');
  private readonly shown = new Map<string, { thread: vscode.CommentThread; text: string }>();
  private readonly sending = new Set<string>();
  private readonly listener: vscode.Disposable;
  private commentable?: string;

  constructor(private readonly fleets: Fleets) {
    this.controller.options = { prompt: 'Comment for the agent', placeHolder: 'What should change here?' };
    this.listener = fleets.onDidChange(() => this.draw());
  }

  dispose(): void {
    this.listener.dispose();
    this.controller.dispose();
  }

  /** Keeps what the user typed in a new thread, and gives its mission. */
  async add({ thread, text }: vscode.CommentReply): Promise<FleetMission> {
    const { uri, range = new vscode.Range(0, 0, 0, 0) } = thread;
    const file = missionFileAt(this.fleets, uri);
    if (!file) throw new UsageError('This file no longer belongs to a mission.');
    const document = await vscode.workspace.openTextDocument(uri);
    const comment: LineComment = {
      key: randomId(),
      uri: uri.scheme === 'file' ? undefined : uri.toString(),
      path: file.path,
      lines: [range.start.line + 1, range.end.line + 1],
      quote: document.getText(new vscode.Range(range.start.line, 0, range.end.line, Number.MAX_SAFE_INTEGER)),
      onOldVersion: file.isOld,
      text,
    };
    file.fleet.reviews?.changeComments(file.mission, (comments) => [...comments, comment]);
    thread.dispose();
    return file;
  }

  setMode(comment: ShownComment, mode: vscode.CommentMode): void {
    const shown = this.shown.get(comment.key);
    if (shown) shown.thread.comments = [Object.assign(comment, { mode, body: shown.text })];
  }

  save(comment: ShownComment): void {
    const { key, body, owner } = comment;
    const text = typeof body === 'string' ? body : body.value;
    this.setMode(comment, vscode.CommentMode.Preview);
    owner.fleet.reviews?.changeComments(owner.mission, (comments) =>
      comments.map((one) => (one.key === key ? { ...one, text } : one)),
    );
  }

  remove({ fleet, mission }: FleetMission, keys: string[]): void {
    fleet.reviews?.changeComments(mission, (comments) => comments.filter(({ key }) => !keys.includes(key)));
  }

  /** The comments stay until the engine has them. */
  async send(owner: FleetMission): Promise<void> {
    const { fleet, mission } = owner;
    const book = await fleet.openReviews();
    book.refresh();
    const comments = book.comments(mission).filter(({ key }) => !this.sending.has(key));
    if (comments.length === 0) throw new UsageError(`${mission.id} has no comment to send.`);
    const keys = comments.map(({ key }) => key);
    for (const key of keys) this.sending.add(key);
    try {
      await confirmResolved(mission);
      await saveWorktree(owner);
      await fleet.send('resume', { id: mission.id, message: reviewMessage(comments) });
      this.remove(owner, keys);
    } finally {
      for (const key of keys) this.sending.delete(key);
    }
  }

  private draw(): void {
    const gone = new Map(this.shown);
    for (const owner of this.fleets.missions) {
      for (const comment of owner.fleet.reviews?.comments(owner.mission) ?? []) {
        const uri = documentOf(owner, comment);
        if (!uri) continue;
        gone.delete(comment.key);
        const shown = this.shown.get(comment.key);
        if (shown?.text !== comment.text)
          this.show(shown?.thread ?? this.newThread(uri, comment), owner, comment);
      }
    }
    for (const [key, { thread }] of gone) {
      thread.dispose();
      this.shown.delete(key);
    }
    this.offerRanges();
  }

  private newThread(uri: vscode.Uri, { lines: [first, last] }: LineComment): vscode.CommentThread {
    const range = new vscode.Range(first - 1, 0, last - 1, 0);
    return this.controller.createCommentThread(uri, range, []);
  }

  private show(thread: vscode.CommentThread, owner: FleetMission, { key, text }: LineComment): void {
    const mode = vscode.CommentMode.Preview;
    const comment: ShownComment = {
      key,
      owner,
      mode,
      body: text,
      author: { name: 'You' },
      label: 'Not sent',
    };
    thread.comments = [comment];
    thread.label = `Comment for ${owner.mission.id}`;
    thread.canReply = false;
    thread.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
    this.shown.set(key, { thread, text });
  }

  /** Setting the provider makes the editor ask again about the files that are open. */
  private offerRanges(): void {
    const open = this.fleets.missions.filter(({ mission }) => OFFERED.sendComments(mission));
    const commentable = JSON.stringify(open.map(({ mission }) => [mission.transcript, mission.worktree]));
    if (commentable === this.commentable) return;
    this.commentable = commentable;
    this.controller.commentingRangeProvider = {
      provideCommentingRanges: ({ uri, lineCount }) => {
        const file = missionFileAt(this.fleets, uri);
        return file && OFFERED.sendComments(file.mission) ? [new vscode.Range(0, 0, lineCount - 1, 0)] : [];
      },
    };
  }
}

function documentOf(
  { mission: { worktree } }: FleetMission,
  { uri, path }: LineComment,
): vscode.Uri | undefined {
  if (uri) return vscode.Uri.parse(uri);
  return worktree ? vscode.Uri.file(join(worktree, path)) : undefined;
}
