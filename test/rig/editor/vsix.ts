import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { createVSIX } from '@vscode/vsce';

export const checkout = join(import.meta.dirname, '../../..');

let packaged: Promise<string> | undefined;

/** Packages what `npm run build` last made, once for each process, and gives the .vsix's path. */
export function packageExtension(): Promise<string> {
  return (packaged ??= (async () => {
    const folder = join(checkout, '.cache');
    const packagePath = join(folder, 'fleet.vsix');
    mkdirSync(folder, { recursive: true });
    await createVSIX({
      cwd: checkout,
      packagePath,
      dependencies: false,
      allowMissingRepository: true,
      rewriteRelativeLinks: false,
    });
    return packagePath;
  })());
}
