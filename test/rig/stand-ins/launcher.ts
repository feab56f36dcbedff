import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Over 20 KB, with what each shell would expand, split or run. */
export const hostileBrief = Array(600).fill('Say "a" & \'b\' | %PATH% ^ !c! $HOME `d` é \\').join('\n');

/** Puts the plain ACP agent behind a launcher like npm's, in a folder with a space, and gives that folder. */
export function installLauncher(root: string): string {
  const folder = join(root, 'Program Files');
  const start = `"${process.execPath}" "${join(import.meta.dirname, 'plain-acp.js')}"`;
  mkdirSync(folder);
  if (process.platform === 'win32') writeFileSync(join(folder, 'agent.cmd'), `@${start} %*\r\n`);
  else writeFileSync(join(folder, 'agent'), `#!/bin/sh\nexec ${start} "$@"\n`, { mode: 0o755 });
  return folder;
}

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
