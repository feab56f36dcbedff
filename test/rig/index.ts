/**
 * The test rig: real agent CLIs, a scripted model on loopback, and a machine of their own.
 * Run `node test/rig/install.js` once before using it. Nothing here depends on mocha.
 *
 *     const model = await startModel();
 *     const sandbox = await createSandbox(model);
 *     const repo = await sandbox.createRepo({ 'README.md': '# Shop\n' });
 *
 *     const pause = hold();
 *     model.script('add a greeting', [write('hello.txt', 'Hello\n'), pause, say('Added it.')]);
 *
 *     // Start anything with `{ cwd: repo, env: sandbox.env }` and a prompt that holds the phrase.
 *     await pause.reached;
 *     pause.release();
 *
 *     await sandbox.dispose();
 *     await model.stop();
 */
export { eventually } from './eventually.ts';
export { startModel, type ModelRequest, type ScriptedModel } from './model.ts';
export { createSandbox, type Login, type Sandbox } from './sandbox.ts';
export type { Script } from './script.ts';
export * from './steps.ts';
export { vendors, type Quota, type VendorName } from './vendors/index.ts';
