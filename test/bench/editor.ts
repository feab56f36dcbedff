import { TestFleet } from '../fleet/harness.ts';
import { launchEditor } from '../rig/editor/index.ts';
import { TALKER } from './footprint.ts';
import { alternate, Bench, percentile, printTable, ratio, spread } from './measure.ts';
import { smallRepository } from './repositories.ts';

/** Long enough to fill the panel, and for the runners to be past their start. */
const WARM_UP_MS = 8000;
const LOUD_SAMPLE_MS = 10_000;
/** For 500 lines, so that the 99th percentile is not simply the slowest. */
const QUIET_SAMPLE_MS = 50_000;

/** Runs in the panel. Each line that the talker says holds the time at which it said it, and counts once. */
const watchPaints = (sampleMs: number) => `new Promise((resolve) => {
  const delays = [];
  let newest = Date.now() + ${WARM_UP_MS};
  const observer = new MutationObserver((changes) => {
    const nodes = changes.flatMap(({ addedNodes, target, type }) => (type === 'characterData' ? [target] : [...addedNodes]));
    const times = nodes.flatMap((node) => node.textContent.match(/\\d{13}/g) ?? []).filter((time) => time > newest);
    newest = Math.max(newest, ...times);
    requestAnimationFrame(() => setTimeout(() => delays.push(...times.map((time) => Date.now() - time))));
  });
  observer.observe(document.body, { childList: true, characterData: true, subtree: true });
  setTimeout(() => (observer.disconnect(), resolve(delays)), ${WARM_UP_MS + sampleMs});
})`;

const QUIET = 'One quiet mission';

/** How the editor bears eight missions that stream 5,000 events a second in all, with one of them open. */
export function run(): Promise<void> {
  return Bench.with(async (bench) => {
    const fleet = new TestFleet(bench.sandbox, await smallRepository(bench.sandbox));
    const ships = [];
    const talkers = (count: number, options: object) => {
      const id = `talker-${ships.length}`;
      ships.push({ id, adapter: TALKER, slots: count, options: { batches: 1e9, ...options } });
      return Array.from({ length: count }, () => bench.mission({ agent: id }));
    };
    const quiet = talkers(1, { lines: 1, pauseMs: 100 });
    const prose = talkers(8, { lines: 16, pauseMs: 25 });
    const tools = talkers(8, { lines: 16, pauseMs: 25, tools: true });
    fleet.configure({ ships, missions: [...quiet, ...prose, ...tools] });
    const editor = await launchEditor(bench.sandbox, fleet.folder);

    /** Gives the delay of each line of the first mission. */
    const streaming = (missions: { id: string }[], sampleMs: number) => async () => {
      const ids = missions.map(({ id }) => id);
      const running = fleet.start('run', ...ids);
      for (const id of ids) await editor.waitForState(id, 'running');
      const panel = await editor.open(ids[0]);
      const delays: number[] = await panel
        .locator('body')
        .evaluate(new Function(`return ${watchPaints(sampleMs)}`));
      await fleet.ok('stop', ...ids);
      await running;
      return { delays, perSecond: (1000 * delays.length) / sampleMs };
    };
    const sides = {
      [QUIET]: streaming(quiet, QUIET_SAMPLE_MS),
      'The same, beside eight loud ones': streaming([...quiet, ...prose], QUIET_SAMPLE_MS),
      'One of eight, prose': streaming(prose, LOUD_SAMPLE_MS),
      'One of eight, tool calls': streaming(tools, LOUD_SAMPLE_MS),
    };
    const samples = await alternate(sides);
    await editor.quit();

    const at = (share: number, side: string) => samples[side].map(({ delays }) => percentile(delays, share));
    printTable(
      ['Open in the panel', 'Lines painted', 'Event to paint, median', '99th percentile', 'Against quiet'],
      ...Object.keys(sides).map((side) => [
        side,
        spread(
          samples[side].map(({ perSecond }) => perSecond),
          'a second',
        ),
        spread(at(0.5, side)),
        spread(at(0.99, side)),
        ratio(at(0.99, side), at(0.99, QUIET)),
      ]),
    );
  });
}
