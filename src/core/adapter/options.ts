import { FleetError } from '../errors.ts';

/** A misspelt option of a ship must not pass in silence. */
export function rejectUnknownOptions(adapter: string, options: object, known: readonly string[] = []): void {
  const unknown = Object.keys(options).find((key) => !known.includes(key));
  if (unknown === undefined) return;
  const offer = known.length > 0 ? `Its options are ${known.join(', ')}.` : 'It takes none.';
  throw new FleetError(`The ${adapter} adapter has no option "${unknown}". ${offer}`);
}
