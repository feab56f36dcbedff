import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { TestFleet } from '../fleet/harness.ts';
import { launchEditor } from '../rig/editor/index.ts';
import { TALKER } from './footprint.ts';
import { Bench, percentile, printTable } from './measure.ts';
import { smallRepository } from './repositories.ts';

const SAMPLE_MS = 15_000;

/** Runs in the panel. Each line that the talker says holds the time at which it said it. */
const WATCH_PAINTS = `new Promise((resolve) => {
  const delays = [];
  const observer = new MutationObserver((changes) => {
    const texts = changes.flatMap(({ addedNodes, target, type }) => (type === 'characterData' ? [target] : [...addedNodes]));
    const latest = Math.max(...texts.flatMap((node) => node.textContent.slice(-200).match(/\\d{13}/g) ?? []));
    if (latest > 0) requestAnimationFrame(() => setTimeout(() => delays.push(Date.now() - latest)));
  });
  observer.observe(document.body, { childList: true, characterData: true, subtree: true });
  setTimeout(() => (observer.disconnect(), resolve(delays)), ${SAMPLE_MS});
})`;

/** How the editor bears eight missions that stream 5,000 events a second in all, with one of them open. */
export function run(): Promise<void> {
  return Bench.with(async (bench) => {
    const fleet = new TestFleet(bench.sandbox, await smallRepository(bench.sandbox));
    const ship = (id, lines, pauseMs) => ({
      id,
      adapter: TALKER,
      slots: 8,
      options: { batches: 1e9, lines, pauseMs },
    });
    const quiet = bench.mission({ agent: 'quiet' });
    const loud = Array.from({ length: 8 }, () => bench.mission({ agent: 'loud' }));
    fleet.configure({ ships: [ship('quiet', 1, 100), ship('loud', 16, 25)], missions: [quiet, ...loud] });
    const editor = await launchEditor(bench.sandbox, fleet.folder);
    const host = (await bench.sandbox.processes()).find(({ command }) => command.includes('extensionHost'));

    const rows = [];
    async function sample(name, panel, missions) {
      const delays = await panel.locator('body').evaluate(new Function(`return ${WATCH_PAINTS}`));
      const { stdout: kb } = await bench.shell(fleet.folder, `ps -o rss= -p ${host.pid}`);
      const views = (await fleet.status()).missions.filter(({ id }) => missions.some((it) => it.id === id));
      const bytes = views.reduce((sum, { transcript }) => sum + statSync(transcript).size, 0);
      const paints = [0.5, 0.99].map((share) => `${percentile(delays, share)} ms`);
      rows.push([name, ...paints, `${(bytes / 2 ** 20).toFixed(1)} MB`, `${Math.round(kb / 1024)} MB`]);
    }

    await editor.inline(quiet.id, 'Run');
    await sample('One quiet mission', await editor.open(quiet.id), [quiet]);
    await editor.command('Fleet: Run All');
    await editor.waitForState(loud.at(-1).id, 'running');
    const panel = await editor.open(loud[0].id);
    await sleep(5000);
    for (const seconds of [20, 50, 80]) {
      await sample(`Eight loud ones, at ${seconds} s`, panel, loud);
      if (seconds < 80) await sleep(SAMPLE_MS);
    }
    await editor.quit();
    printTable(
      ['Streaming', 'Event to paint, median', '99th percentile', 'Transcripts', "Extension host's memory"],
      ...rows,
    );
  });
}
