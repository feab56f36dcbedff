import { inert } from './output.ts';

/** One line for each row, with each cell as wide as the widest of its column. */
export function alignColumns(rows: readonly string[][]): string[] {
  const widths = (rows[0] ?? []).map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  return rows.map((row) =>
    inert(
      row.flatMap((cell, column) => (widths[column] ? cell.padEnd(widths[column]) : [])).join('  '),
    ).trimEnd(),
  );
}
