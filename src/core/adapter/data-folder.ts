import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Account } from './contract.ts';

let temporary: string | undefined;

/** Makes a private folder for an adapter's own files. Without `dataDir`, it lasts as long as this process. */
export function dataFolder(account: Account | undefined, ...names: string[]): string {
  const folder = join(account?.dataDir ?? temporaryFolder(), ...names);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return folder;
}

function temporaryFolder(): string {
  if (temporary) return temporary;
  const folder = mkdtempSync(join(tmpdir(), 'fleet-data-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  return (temporary = folder);
}
