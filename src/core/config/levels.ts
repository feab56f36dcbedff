import type { PermissionLevel } from '../adapter/contract.ts';

/** Narrowest first. */
export const LEVELS = ['read-only', 'edit', 'full'] as const satisfies PermissionLevel[];

export function isWider(level: PermissionLevel, than: PermissionLevel): boolean {
  return LEVELS.indexOf(level) > LEVELS.indexOf(than);
}
