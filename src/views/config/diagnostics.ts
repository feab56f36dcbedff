import * as vscode from 'vscode';
import type { Problem } from '../../core/config/types.ts';
import { messageOf } from '../../core/errors.ts';
import { throttle } from '../throttle.ts';
import { asConfigDocument, configUri, openConfigDocuments, parseAsEdited } from './documents.ts';
import { findFleetFolders, onConfigFilesChanged } from './find-fleets.ts';

/** Marks the problems of the workspace's configs, and of any other that is open, as the user types. */
export function showDiagnostics(): vscode.Disposable {
  const collection = vscode.languages.createDiagnosticCollection('fleet');
  const update = throttle(200, () => {
    const folders = new Set([...findFleetFolders(), ...openConfigDocuments().map(({ folder }) => folder)]);
    collection.clear();
    collection.set([...folders].flatMap(diagnose));
  });
  const updateFor = (document: vscode.TextDocument): void => {
    if (asConfigDocument(document)) update();
  };

  update();
  return vscode.Disposable.from(
    collection,
    onConfigFilesChanged(update),
    vscode.workspace.onDidOpenTextDocument(updateFor),
    vscode.workspace.onDidCloseTextDocument(updateFor),
    vscode.workspace.onDidChangeTextDocument(({ document }) => updateFor(document)),
  );
}

function diagnose(folder: string): [vscode.Uri, vscode.Diagnostic[]][] {
  return problemsOf(folder).map((problem) => [configUri(folder, problem.file), [toDiagnostic(problem)]]);
}

function problemsOf(folder: string): Problem[] {
  try {
    return parseAsEdited(folder).problems;
  } catch (error) {
    return [{ file: 'shared', line: 1, column: 1, length: 1, severity: 'error', message: messageOf(error) }];
  }
}

function toDiagnostic({ line, column, length, message, severity }: Problem): vscode.Diagnostic {
  const start = new vscode.Position(line - 1, column - 1);
  const diagnostic = new vscode.Diagnostic(
    new vscode.Range(start, start.translate(0, length)),
    message,
    severity === 'error' ? vscode.DiagnosticSeverity.Error : vscode.DiagnosticSeverity.Information,
  );
  diagnostic.source = 'Fleet';
  return diagnostic;
}
