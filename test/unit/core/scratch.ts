import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type fc from 'fast-check';

export const SEEDED = { seed: 2027, numRuns: 200 } satisfies fc.Parameters<unknown>;

/** Gives a function that makes empty folders, which go when the suite ends. */
export function useScratch() {
  const made = [];
  after(() => made.forEach((folder) => rmSync(folder, { recursive: true, force: true })));
  return () => {
    made.push(mkdtempSync(join(tmpdir(), 'fleet-')));
    return made.at(-1);
  };
}
