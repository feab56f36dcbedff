import type { Registry } from '../accounts/registry.ts';
import type { Catalog } from '../adapter/catalog.ts';
import type { FleetLocation } from '../location.ts';
import type { Journal } from '../state/journal.ts';
import type { ConfigSource } from './config-source.ts';
import type { Launcher } from './launcher.ts';

/** What the parts of one engine stand on. */
export interface EngineContext {
  location: FleetLocation;
  /** The folder of the built programs. */
  programs: string;
  catalog: Catalog;
  launcher: Launcher;
  journal: Journal;
  source: ConfigSource;
  registry: Registry;
  /** Runs one task at a time, for those that read the state, wait for git, and then write it. */
  exclusively: <Result>(task: () => Promise<Result>) => Promise<Result>;
  /** Asks the engine to look at things again. */
  onChange: () => void;
  /** For a failure that no command is waiting to hear of, such as a full disk. */
  onFault: (error: unknown) => void;
}
