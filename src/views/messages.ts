import * as vscode from 'vscode';
import { messageOf } from '../core/errors.ts';
import { inert } from './present/inert.ts';

const SHOW = {
  info: vscode.window.showInformationMessage,
  warning: vscode.window.showWarningMessage,
  error: vscode.window.showErrorMessage,
};

export type Severity = keyof typeof SHOW;

/** Shows a notification, with a button for each action. Nothing waits for the user to answer it. */
export function notify(severity: Severity, text: string, actions: Record<string, () => unknown> = {}): void {
  Promise.resolve(SHOW[severity](inert(text), ...Object.keys(actions)))
    .then((choice) => choice && actions[choice]?.())
    .catch(showError);
}

export function showError(error: unknown): void {
  notify('error', messageOf(error));
}

/** Asks in a modal dialog, and throws as `answered` does unless the user agrees. */
export async function confirm(question: string, detail: string, action: string): Promise<void> {
  await answered(
    vscode.window.showWarningMessage(inert(question), { modal: true, detail: inert(detail) }, action),
  );
}

/** The answer to a prompt. Dismissing the prompt ends the whole command, in silence. */
export async function answered<T>(prompt: Thenable<T | undefined>): Promise<T> {
  const answer = await prompt;
  if (answer === undefined) throw new vscode.CancellationError();
  return answer;
}

export async function showingErrors(action: () => unknown): Promise<void> {
  try {
    await action();
  } catch (error) {
    if (!(error instanceof vscode.CancellationError)) showError(error);
  }
}
