import { existsSync, watch, type FSWatcher } from 'node:fs';
import { join } from 'node:path';
import type { Catalog } from '../adapter/catalog.ts';
import { configPath, readConfigTexts } from '../config/files.ts';
import { parseConfig } from '../config/parse.ts';
import type { Config, ConfigTexts, Problem } from '../config/types.ts';
import { describeWidening } from '../config/widening.ts';
import { messageOf } from '../errors.ts';
import { readJson, writeJson } from '../files.ts';
import { isTracked } from '../git/git.ts';
import type { FleetLocation } from '../location.ts';
import type { Settings } from '../runner/protocol.ts';

/** Editors and git write a file in several steps. */
const SETTLE_MS = 60;

/**
 * The config in force: the files as they are, unless they are invalid or widen what agents may do.
 * The last texts that took effect are stored, so that the next engine goes on with the same.
 */
export class ConfigSource {
  config: Config;
  problems: Problem[] = [];
  unacceptedChanges: string[] = [];
  private lastRead?: string;
  private watchers: FSWatcher[] = [];
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly location: FleetLocation,
    private readonly catalog: Catalog,
    private readonly onChange: () => void,
  ) {
    this.config = this.choose(false) ?? this.parse(this.accepted()) ?? (this.parse({}) as Config);
  }

  /** What a runner needs of the config. */
  get settings(): Settings {
    const { allow, policy, worktree, verify, merge, resources, execution } = this.config;
    return { allow, policy, worktree, verify, merge, resources, execution };
  }

  reload({ accept = false } = {}): void {
    const config = this.choose(accept);
    if (config) this.config = config;
    this.onChange();
  }

  watch(): void {
    this.close();
    const changed = (): void => {
      clearTimeout(this.timer);
      this.timer = setTimeout(() => {
        // A switch of branch may have replaced the folder itself.
        this.watch();
        this.reload();
      }, SETTLE_MS);
    };
    const { folder } = this.location;
    const inner = join(folder, '.fleet');
    if (existsSync(folder))
      this.watchers.push(watch(folder, (_event, name) => name === '.fleet' && changed()));
    if (existsSync(inner)) this.watchers.push(watch(inner, changed));
    for (const watcher of this.watchers) watcher.on('error', changed);
  }

  close(): void {
    clearTimeout(this.timer);
    for (const watcher of this.watchers.splice(0)) watcher.close();
  }

  /** Gives nothing when the config in force should stay. */
  private choose(accept: boolean): Config | undefined {
    const texts = this.read();
    if (!texts || (JSON.stringify(texts) === this.lastRead && !accept)) return undefined;
    this.lastRead = JSON.stringify(texts);

    const { config, problems } = parseConfig(texts, this.catalog);
    this.problems = problems;
    if (!config) return undefined;

    const accepted = this.accepted();
    const before = accepted && !accept ? this.withoutOthersChanges(texts, accepted) : undefined;
    this.unacceptedChanges = before ? describeWidening(before, config) : [];
    if (this.unacceptedChanges.length > 0) return before;

    // A branch without the shared file does not make the user accept it all again on the way back.
    const standing = { ...texts, shared: texts.shared?.trim() ? texts.shared : accepted?.shared };
    if (JSON.stringify(standing) !== JSON.stringify(accepted)) writeJson(this.storePath(), standing);
    return config;
  }

  /** The config as it would be with only the user's own changes, if there are others. */
  private withoutOthersChanges(texts: ConfigTexts, accepted: ConfigTexts): Config | undefined {
    // A commit can bring a local file too, and git replaces an ignored file without asking.
    const isLocalOthers =
      texts.local !== accepted.local && isTracked(configPath(this.location.folder, 'local'));
    if (texts.shared === accepted.shared && !isLocalOthers) return undefined;
    return (
      this.parse(isLocalOthers ? accepted : { ...texts, shared: accepted.shared }) ?? this.parse(accepted)
    );
  }

  private read(): ConfigTexts | undefined {
    let message = 'The config is gone. The last one stays in force.';
    try {
      const texts = readConfigTexts(this.location.folder);
      if (texts.shared !== undefined || texts.local !== undefined) return texts;
    } catch (error) {
      message = messageOf(error);
    }
    this.problems = [{ file: 'shared', line: 1, column: 1, length: 1, severity: 'error', message }];
    this.lastRead = undefined;
    return undefined;
  }

  private parse(texts?: ConfigTexts): Config | undefined {
    return texts && parseConfig(texts, this.catalog).config;
  }

  private accepted(): ConfigTexts | undefined {
    return readJson(this.storePath());
  }

  private storePath(): string {
    return join(this.location.stateDir, 'accepted-config.json');
  }
}
