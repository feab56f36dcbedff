/** A fault that the user can mend. Its message names the cause and is shown without a stack. */
export class FleetError extends Error {}

/** A request that makes no sense as given: an unknown mission, an invalid config, no repository. */
export class UsageError extends FleetError {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && 'code' in error && codes.includes(String(error.code));
}
