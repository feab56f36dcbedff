import * as vscode from 'vscode';

export interface PanelKind<Ref> {
  viewType: string;
  title: (ref: Ref) => string;
  /** Loads the page, which saves its `ref` for `restore`. The result is disposed with the panel. */
  serve: (panel: vscode.WebviewPanel, ref: Ref) => vscode.Disposable;
}

/** Panels of one kind, at most one for each thing that they show. */
export class Panels<Ref extends { folder: string; id?: string }> {
  private readonly panels = new Map<string, vscode.WebviewPanel>();

  constructor(private readonly kind: PanelKind<Ref>) {}

  open(ref: Ref): void {
    const { viewType, title } = this.kind;
    const existing = this.panels.get(keyOf(ref));
    if (existing) return existing.reveal();
    const options = { enableFindWidget: true };
    this.serve(
      vscode.window.createWebviewPanel(viewType, title(ref), vscode.ViewColumn.Active, options),
      ref,
    );
  }

  restore(panel: vscode.WebviewPanel, state: unknown): void {
    const { ref } = (state ?? {}) as { ref?: Ref };
    if (!ref) return void panel.dispose();
    // A background tab is restored only once it is shown, and the same may have been opened again by then.
    this.panels.get(keyOf(ref))?.dispose();
    this.serve(panel, ref);
  }

  isVisible(ref: Ref): boolean {
    return this.panels.get(keyOf(ref))?.visible ?? false;
  }

  private serve(panel: vscode.WebviewPanel, ref: Ref): void {
    const served = this.kind.serve(panel, ref);
    this.panels.set(keyOf(ref), panel);
    panel.onDidDispose(() => {
      served.dispose();
      this.panels.delete(keyOf(ref));
    });
  }
}

function keyOf({ folder, id }: { folder: string; id?: string }): string {
  return JSON.stringify([folder, id]);
}
