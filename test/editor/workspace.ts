import { join } from 'node:path';
import { stringify } from 'yaml';
import { type Editor, type EditorOptions, launchEditor } from '../rig/editor/index.ts';
import { checkout } from '../rig/editor/vsix.ts';
import { createSandbox, type Sandbox, type ScriptedModel, startModel } from '../rig/index.ts';

export interface Workspace {
  model: ScriptedModel;
  sandbox: Sandbox;
  editor: Editor;
  /** What the editor has open. */
  path: string;
}

export const SHIPS = [
  { id: 'claude', adapter: 'claude-code', slots: 2 },
  { id: 'codex', adapter: 'codex', slots: 2 },
];

export function configFile(missions: object[], rest: object = {}): Record<string, string> {
  return { '.fleet/config.yml': stringify({ ships: SHIPS, worktree: { spares: 0 }, ...rest, missions }) };
}

/** Gives a suite one editor, open on what `create` makes. A failed test leaves a screenshot in .cache/. */
export function useWorkspace(
  create: (sandbox: Sandbox, model: ScriptedModel) => Promise<string>,
  options?: EditorOptions,
): Workspace {
  const workspace = {} as Workspace;
  before(async () => {
    workspace.model = await startModel();
    workspace.sandbox = await createSandbox(workspace.model);
    workspace.path = await create(workspace.sandbox, workspace.model);
    workspace.editor = await launchEditor(workspace.sandbox, workspace.path, options);
  });
  afterEach(async function () {
    const { state, title } = this.currentTest!;
    const { page } = workspace.editor;
    if (state !== 'failed' || page.isClosed()) return;
    await page.screenshot({ path: join(checkout, '.cache', `${title.replace(/\W+/g, '-')}.png`) });
  });
  after(async () => {
    await workspace.editor?.quit();
    await workspace.sandbox?.dispose();
    await workspace.model?.stop();
  });
  return workspace;
}
