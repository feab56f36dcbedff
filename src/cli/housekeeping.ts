import { resolve } from 'node:path';
import type { DiskItem } from '../core/clean/items.ts';
import { UsageError } from '../core/errors.ts';
import { formatBytes } from '../core/format.ts';
import { alignColumns } from './columns.ts';
import { withFleet, type Cli } from './context.ts';
import { inert } from './output.ts';

const UNIT_MS: Record<string, number> = { m: 60_000, h: 3_600_000, d: 86_400_000 };

export function clean(cli: Cli, named: string[], { dryRun = false }): Promise<void> {
  const paths = named.length > 0 ? named.map((it) => (it.startsWith('refs/') ? it : resolve(it))) : undefined;
  return withFleet(cli, async (session) => {
    if (dryRun) {
      const items = (await session.send('surveyDisk', {})).filter(
        ({ path }) => paths?.includes(path) ?? true,
      );
      const goes = (item: DiskItem): boolean => (paths ? item.goes !== 'never' : item.goes === 'by-default');
      const stay = items.filter((item) => !goes(item));
      return cli.output.result(
        { items },
        ...list('Would remove', items.filter(goes)),
        ...list('Would keep', stay),
      );
    }
    const { removed, kept } = await session.send('clean', { paths });
    const rest = paths ? [] : await session.send('surveyDisk', {});
    const left = [...kept, ...rest.filter(({ path }) => !kept.some((item) => item.path === path))];
    cli.output.result({ removed, kept: left }, ...list('Removed', removed), ...list('Kept', left));
    if (kept.length > 0) process.exitCode = 1;
  });
}

export function report(cli: Cli, { since }: { since?: string }): Promise<void> {
  const args = { since: since === undefined ? undefined : Date.now() - spanOf(since) };
  return withFleet(cli, async (session) => {
    const result = await session.send('report', args);
    cli.output.result(result, inert(result.markdown.trimEnd()));
  });
}

function list(verb: string, items: DiskItem[]): string[] {
  if (items.length === 0) return [`${verb} nothing.`];
  const rows = items.map(({ kind, bytes, path, goes, reason }) => [
    `  ${kind}`,
    kind === 'branch' ? '' : formatBytes(bytes),
    reason ? `${path} (${reason}${goes === 'if-named' ? '; name it to remove it' : ''})` : path,
  ]);
  return [`${verb} ${formatBytes(items.reduce((sum, { bytes }) => sum + bytes, 0))}:`, ...alignColumns(rows)];
}

function spanOf(text: string): number {
  const [, count, unit = ''] = /^(\d{1,5}(?:\.\d+)?) ?([mhd])$/.exec(text.trim().toLowerCase()) ?? [];
  if (UNIT_MS[unit]) return Number(count) * UNIT_MS[unit];
  throw new UsageError(`--since takes a span such as 30m, 8h or 2d, not "${text}".`);
}
