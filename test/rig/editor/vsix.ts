import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';

export const checkout = join(import.meta.dirname, '../../..');

let packaged: Promise<unknown> | undefined;

/** Packages what `npm run build` last made, once for each process, and gives the .vsix's path. */
export async function packageExtension(): Promise<string> {
  const vsix = join(checkout, '.cache', 'fleet.vsix');
  mkdirSync(join(checkout, '.cache'), { recursive: true });
  await (packaged ??= execa({
    cwd: checkout,
    preferLocal: true,
    stdin: 'ignore',
  })`vsce package --no-rewrite-relative-links --out ${vsix}`);
  return vsix;
}
