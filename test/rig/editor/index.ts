/**
 * A real editor with the packaged extension in it, driven by Playwright: desktop VS Code, or code-server
 * in Chromium. Run `npm run build` and `npx tsx test/rig/editor/install.ts` first.
 *
 *     const editor = await launchEditor(sandbox, repo);
 *     await editor.command('Fleet: Run All');
 *     await editor.waitForState('docs', 'done');
 *     await editor.quit();
 */
export type { Editor } from './editor.ts';
export { launchEditor, type EditorOptions } from './launch.ts';
