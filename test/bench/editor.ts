import { TestFleet } from '../fleet/harness.ts';
import { launchEditor } from '../rig/editor/index.ts';
import { TALKER } from './footprint.ts';
import { alternate, Bench, percentile, printTable, ratio, spread } from './measure.ts';
import { smallRepository } from './repositories.ts';

/** Long enough to fill the panel, and for the runners to be past their start. */
const WARM_UP_MS = 8000;
const SAMPLE_MS = 10_000;

/** Runs in the panel. Each line that the talker says holds the time at which it said it, and counts once. */
const WATCH_PAINTS = `new Promise((resolve) => {
  const delays = [];
  let newest = Date.now() + ${WARM_UP_MS};
  const observer = new MutationObserver((changes) => {
    const nodes = changes.flatMap(({ addedNodes, target, type }) => (type === 'characterData' ? [target] : [...addedNodes]));
    const times = nodes.flatMap((node) => node.textContent.match(/\\d{13}/g) ?? []).filter((time) => time > newest);
    newest = Math.max(newest, ...times);
    requestAnimationFrame(() => setTimeout(() => delays.push(...times.map((time) => Date.now() - time))));
  });
  observer.observe(document.body, { childList: true, characterData: true, subtree: true });
  setTimeout(() => (observer.disconnect(), resolve(delays)), ${WARM_UP_MS + SAMPLE_MS});
})`;

const LOADS = {
  quiet: { title: 'One quiet mission', missions: 1, lines: 1, pauseMs: 100 },
  prose: { title: 'Eight, prose', missions: 8, lines: 16, pauseMs: 25 },
  tools: { title: 'Eight, tool calls', missions: 8, lines: 16, pauseMs: 25, tools: true },
};

/** How the editor bears eight missions that stream 5,000 events a second in all, with one of them open. */
export function run(): Promise<void> {
  return Bench.with(async (bench) => {
    const fleet = new TestFleet(bench.sandbox, await smallRepository(bench.sandbox));
    const loads = Object.entries(LOADS).map(([id, { title, missions, ...options }]) => ({
      title,
      ship: { id, adapter: TALKER, slots: missions, options: { batches: 1e9, ...options } },
      missions: Array.from({ length: missions }, () => bench.mission({ agent: id })),
      medians: [] as number[],
      rates: [] as number[],
    }));
    fleet.configure({ ships: loads.map(({ ship }) => ship), missions: loads.flatMap((it) => it.missions) });
    const editor = await launchEditor(bench.sandbox, fleet.folder);

    async function sample({ missions, medians, rates }: (typeof loads)[number]) {
      const ids = missions.map(({ id }) => id);
      const running = fleet.start('run', ...ids);
      for (const id of ids) await editor.waitForState(id, 'running');
      const panel = await editor.open(ids[0]);
      const delays: number[] = await panel.locator('body').evaluate(new Function(`return ${WATCH_PAINTS}`));
      await fleet.ok('stop', ...ids);
      await running;
      medians.push(percentile(delays, 0.5));
      rates.push(delays.length / (SAMPLE_MS / 1000));
      return percentile(delays, 0.99);
    }

    const worst = await alternate(Object.fromEntries(loads.map((load) => [load.title, () => sample(load)])));
    await editor.quit();
    printTable(
      ['Streaming', 'Lines painted', 'Event to paint, median', '99th percentile', 'Against quiet'],
      ...loads.map(({ title, medians, rates }) => [
        title,
        spread(rates, 'a second'),
        spread(medians),
        spread(worst[title]),
        ratio(worst[title], worst[LOADS.quiet.title]),
      ]),
    );
  });
}
