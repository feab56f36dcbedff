import { createJSONRPCNotification, type JSONRPCRequest, JSONRPCServer } from 'json-rpc-2.0';
import * as vscode from 'vscode';
import { type Calls, SHOW } from './protocol.ts';

export type Handlers<Of extends Calls> = {
  [Name in keyof Of]: (args: Parameters<Of[Name]>[0]) => ReturnType<Of[Name]> | Promise<ReturnType<Of[Name]>>;
};

export interface Page<Of extends Calls> {
  /** The name of its script in dist/webview. */
  script: string;
  model: () => unknown;
  handlers: Handlers<Of>;
}

/** Loads a page into a panel or a view and answers its calls. Gives a function that brings the page up to date. */
export function servePage<Of extends Calls>(
  panel: vscode.WebviewPanel | vscode.WebviewView,
  extension: vscode.Uri,
  { script, model, handlers }: Page<Of>,
): () => void {
  const { webview } = panel;
  let disposed = false;
  let shown: string | undefined;
  const post = (message: unknown): void => {
    if (!disposed && message) void webview.postMessage(message);
  };
  const update = (): void => {
    if (disposed || !panel.visible) return;
    const current = model();
    const showing = JSON.stringify(current);
    if (showing !== shown) post(createJSONRPCNotification(SHOW, current));
    shown = showing;
  };

  // The page that made a call shows its error.
  const server = new JSONRPCServer({ errorListener: () => undefined });
  for (const [name, handler] of Object.entries<(args: never) => unknown>(handlers)) {
    server.addMethod(name, (args) => handler(args as never));
  }
  server.addMethod('ready', () => {
    shown = undefined;
    update();
  });
  webview.onDidReceiveMessage(async (request: JSONRPCRequest) => post(await server.receive(request)));
  panel.onDidDispose(() => (disposed = true));

  const assets = vscode.Uri.joinPath(extension, 'dist', 'webview');
  const icon = (theme: string): vscode.Uri => vscode.Uri.joinPath(extension, 'media', `fleet-${theme}.svg`);
  if ('onDidChangeViewState' in panel) {
    panel.iconPath = { light: icon('light'), dark: icon('dark') };
    panel.onDidChangeViewState(update);
  } else {
    panel.onDidChangeVisibility(update);
  }
  webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [assets] };
  webview.html = html(webview.cspSource, webview.asWebviewUri(assets).toString(), script);
  return update;
}

function html(source: string, assets: string, script: string): string {
  const policy = `default-src 'none'; script-src ${source}; style-src ${source}; font-src ${source}`;
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8" />
    <meta http-equiv="Content-Security-Policy" content="${policy}" />
    <meta name="viewport" content="width=device-width, initial-scale=1" />
    <link rel="stylesheet" href="${assets}/style.css" />
  </head>
  <body>
    <script src="${assets}/${script}.js"></script>
  </body>
</html>`;
}
