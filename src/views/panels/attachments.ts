import { randomUUID } from 'node:crypto';
import { realpathSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { basename, join, relative } from 'node:path';
import * as vscode from 'vscode';
import { UsageError } from '../../core/errors.ts';
import { firstLine } from '../../core/format.ts';
import { fenced } from '../../core/runner/prompts.ts';
import { inert } from '../present/inert.ts';
import type { Attachment } from './protocol.ts';

interface Problem {
  uri: vscode.Uri;
  diagnostic: vscode.Diagnostic;
}

const IMAGE = /[./](png|jpe?g|gif|webp)$/i;

/** What the command was run on: a quick fix's problems, the selection, or a file. */
export function offeredBy(folder: string, argument: unknown): Attachment[] {
  const { problems } = (argument ?? {}) as { problems?: Problem[] };
  if (problems) return problems.map((problem) => fromProblem(folder, problem));

  const file = argument instanceof vscode.Uri ? argument : undefined;
  const editor = vscode.window.activeTextEditor;
  if (editor && !editor.selection.isEmpty && (!file || file.fsPath === editor.document.uri.fsPath)) {
    return [fromSelection(folder, editor)];
  }
  return file ? [fromFile(folder, file)] : [];
}

export async function pickFiles(folder: string): Promise<Attachment[]> {
  const options = { defaultUri: vscode.Uri.file(folder), canSelectMany: true, openLabel: 'Attach' };
  const files = (await vscode.window.showOpenDialog(options)) ?? [];
  return files.map((file) => fromFile(folder, file));
}

export async function pickProblems(folder: string): Promise<Attachment[]> {
  const items = vscode.languages.getDiagnostics().flatMap(([uri, diagnostics]) =>
    diagnostics.map((diagnostic) => ({
      label: inert(firstLine(diagnostic.message, 200)),
      description: inert(placeOf(folder, { uri, diagnostic })),
      problem: { uri, diagnostic },
    })),
  );
  if (items.length === 0) throw new UsageError('The editor reports no problems in this workspace.');
  const options = { placeHolder: 'Select problems', canPickMany: true, matchOnDescription: true } as const;
  const picked = (await vscode.window.showQuickPick(items, options)) ?? [];
  return picked.map(({ problem }) => fromProblem(folder, problem));
}

export async function saveImage(stateDir: string, type: string, base64: string): Promise<Attachment> {
  const extension = IMAGE.exec(type)?.[1];
  if (!extension) throw new UsageError('Only PNG, JPEG, GIF and WebP images can be pasted.');
  const folder = join(stateDir, 'attachments');
  const path = join(folder, `${randomUUID()}.${extension}`);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await writeFile(path, base64, 'base64');
  return { kind: 'image', label: 'Pasted image', content: path };
}

function fromFile(folder: string, uri: vscode.Uri): Attachment {
  const label = basename(uri.fsPath);
  if (IMAGE.test(label)) return { kind: 'image', label, content: uri.fsPath };
  return { kind: 'file', label, content: `See \`${pathFor(folder, uri)}\`.` };
}

function fromSelection(folder: string, { document, selection }: vscode.TextEditor): Attachment {
  const { start, end } = selection;
  const last = end.character === 0 ? end.line : end.line + 1;
  const lines = last > start.line + 1 ? `${start.line + 1}-${last}` : `${last}`;
  return {
    kind: 'selection',
    label: `${basename(document.fileName)}:${lines}`,
    content: `From \`${pathFor(folder, document.uri)}:${lines}\`:\n${fenced(document.getText(selection))}`,
  };
}

function fromProblem(folder: string, problem: Problem): Attachment {
  const { message, source = 'The editor' } = problem.diagnostic;
  return {
    kind: 'problem',
    label: firstLine(message, 48),
    content: `${source} reports at \`${placeOf(folder, problem)}\`: ${message}`,
  };
}

function placeOf(folder: string, { uri, diagnostic }: Problem): string {
  return `${pathFor(folder, uri)}:${diagnostic.range.start.line + 1}`;
}

/** Relative where it can be, so that the agent finds its worktree's copy and not the user's. */
function pathFor(folder: string, uri: vscode.Uri): string {
  const root = vscode.workspace.getWorkspaceFolder(uri)?.uri.fsPath;
  if (!root) return uri.fsPath;
  return relative(folder, join(realpathSync(root), relative(root, uri.fsPath)));
}
