import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { TestFleet } from '../fleet/harness.ts';
import { launchEditor } from '../rig/editor/index.ts';
import { eventually } from '../rig/index.ts';
import { TALKER } from './footprint.ts';
import { alternate, Bench, printTable, ratio, ROUNDS, spread } from './measure.ts';
import { smallRepository } from './repositories.ts';
import { workEvent } from './talker.mjs';

const LAST_WORDS = 'The very end.';

/** An extension whose one command opens a webview with two words in it. */
const EMPTY_WEBVIEW = {
  'package.json': JSON.stringify({
    publisher: 'bench',
    name: 'empty',
    version: '1.0.0',
    engines: { vscode: '^1.100.0' },
    main: 'main.js',
    activationEvents: ['onStartupFinished'],
  }),
  'main.js': `const { commands, window } = require('vscode');
    exports.activate = () => commands.registerCommand('bench.empty', () => {
      window.createWebviewPanel('empty', 'Empty', -1, { enableScripts: true }).webview.html = '${LAST_WORDS}';
    });`,
};

/** Runs in the frame around a panel's page, which shows the page by naming it `active-frame`. */
const STOPWATCH = `{
  const look = () => {
    const text = document.getElementById('active-frame')?.contentDocument.body.textContent;
    if (text?.includes('${LAST_WORDS}')) setTimeout(() => top.postMessage({ paintedAt: Date.now() }, '*'));
    else requestAnimationFrame(look);
  };
  if (location.search.includes('extensionId') && !location.search.includes('webviewView')) look();
}`;

/** Runs in the window. */
const TIME_NEXT_KEY = `window.took = new Promise((resolve) => {
  let pressedAt;
  addEventListener('keydown', () => (pressedAt = Date.now()), { capture: true, once: true });
  addEventListener('message', ({ data }) => data?.paintedAt && resolve(data.paintedAt - pressedAt));
}), undefined`;

/** From a key press to the paint of a transcript's last words, beside an empty webview. */
export function run(): Promise<void> {
  return Bench.with(async (bench) => {
    const { sandbox } = bench;
    const fleet = new TestFleet(sandbox, await smallRepository(sandbox));
    const [short, long] = [bench.mission(), bench.mission()];
    fleet.configure({ ships: [{ id: 'talker', adapter: TALKER }], missions: [short, long] });
    await fleet.ok('run');
    fillTranscript(await fleet.mission(short.id), 1000);
    fillTranscript(await fleet.mission(long.id), 100_000);

    const keybindings = [
      { key: 'f6', command: 'bench.empty' },
      { key: 'f7', command: 'fleet.open', args: short.id },
      { key: 'f8', command: 'fleet.open', args: long.id },
    ];
    const extension = join(sandbox.root, 'empty-webview');
    sandbox.write(extension, EMPTY_WEBVIEW);
    const editor = await launchEditor(sandbox, fleet.folder, { keybindings, extension });
    const { page } = editor;
    await page.addInitScript(STOPWATCH);
    await editor.reload();
    await editor.quota.getByText('Quota unknown').waitFor();

    const opening = (key: string) => async () => {
      await page.evaluate(TIME_NEXT_KEY);
      await page.keyboard.press(key);
      const took = await page.evaluate<number>('took');
      await editor.activeTab.click({ button: 'middle' });
      await eventually(async () => (await editor.activeTab.count()) === 0, 'the tab to close');
      await editor.row(short.id).focus();
      return took;
    };
    const sides = { empty: opening('F6'), short: opening('F7'), long: opening('F8') };
    await alternate(sides, 1);
    const times = await alternate(sides, 3 * ROUNDS);
    await editor.quit();
    printTable(
      ['Opening', 'Time', 'Against an empty webview', 'Against 1,000 events'],
      ['An empty webview', spread(times.empty), '', ''],
      ['1,000 events', spread(times.short), ratio(times.short, times.empty), ''],
      ['100,000 events', spread(times.long), ratio(times.long, times.empty), ratio(times.long, times.short)],
    );
  });
}

function fillTranscript({ transcript }, count: number): void {
  const events = Array.from({ length: count }, (_, nth) => workEvent(nth, `${nth} `.padEnd(78, 'word ')));
  events.push({ type: 'text', text: LAST_WORDS });
  appendFileSync(transcript, events.map((event) => `${JSON.stringify(event)}\n`).join(''));
}
