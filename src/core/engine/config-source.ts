import { existsSync, watch, type FSWatcher } from 'node:fs';
import { join } from 'node:path';
import { configPath, readConfigTexts } from '../config/files.ts';
import type { Config, ConfigTexts, Problem } from '../config/types.ts';
import { messageOf } from '../errors.ts';
import { readJson, writeJson } from '../files.ts';
import { isTracked } from '../git/git.ts';
import type { FleetLocation } from '../location.ts';
import type { Settings } from '../runner/protocol.ts';
import { oneAtATime } from '../waiting.ts';
import type { Parsed } from './config-cache.ts';
import type { EngineContext } from './context.ts';

type Parser = (texts: ConfigTexts) => Promise<Parsed>;

/** Editors and git write a file in several steps. */
const SETTLE_MS = 60;

/**
 * The config in force: the files as they are, unless they are invalid or widen what agents may do.
 * The last texts that took effect are stored, so that the next engine goes on with the same.
 */
export class ConfigSource {
  config!: Config;
  problems: Problem[] = [];
  unacceptedChanges: string[] = [];
  private readonly inTurn = oneAtATime();
  private lastRead?: string;
  private watchers: FSWatcher[] = [];
  private timer?: NodeJS.Timeout;

  static async open(location: FleetLocation, parse: Parser): Promise<ConfigSource> {
    const source = new ConfigSource(location, parse);
    source.config =
      (await source.choose(false)) ??
      (await source.configOf(source.accepted())) ??
      ((await source.configOf({})) as Config);
    return source;
  }

  private constructor(
    private readonly location: FleetLocation,
    private readonly parse: Parser,
  ) {}

  /** What a runner needs of the config. */
  get settings(): Settings {
    const { allow, policy, worktree, verify, merge, resources, execution } = this.config;
    return { allow, policy, worktree, verify, merge, resources, execution };
  }

  /** The engine looks at things again after each command, so this tells nobody. */
  reload({ accept = false } = {}): Promise<void> {
    return this.inTurn(async () => {
      this.config = (await this.choose(accept)) ?? this.config;
    });
  }

  watch(listener: Pick<EngineContext, 'onChange' | 'onFault'>): void {
    this.close();
    const changed = (): void => {
      clearTimeout(this.timer);
      this.timer = setTimeout(() => {
        // A switch of branch may have replaced the folder itself.
        this.watch(listener);
        this.reload().then(listener.onChange, listener.onFault);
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
  private async choose(accept: boolean): Promise<Config | undefined> {
    const texts = this.read();
    if (!texts || (JSON.stringify(texts) === this.lastRead && !accept)) return undefined;
    const config = await this.weigh(texts, accept);
    this.lastRead = JSON.stringify(texts);
    return config;
  }

  private async weigh(texts: ConfigTexts, accept: boolean): Promise<Config | undefined> {
    const { config, problems } = await this.parse(texts);
    this.problems = problems;
    if (!config) return undefined;

    const accepted = this.accepted();
    const before = accepted && !accept ? await this.withoutOthersChanges(texts, accepted) : undefined;
    this.unacceptedChanges = before
      ? (await import('../config/widening.ts')).describeWidening(before, config)
      : [];
    if (this.unacceptedChanges.length > 0) return before;

    // A branch without the shared file does not make the user accept it all again on the way back.
    const standing = { ...texts, shared: texts.shared?.trim() ? texts.shared : accepted?.shared };
    if (JSON.stringify(standing) !== JSON.stringify(accepted)) writeJson(this.storePath(), standing);
    return config;
  }

  /** The config as it would be with only the user's own changes, if there are others. */
  private async withoutOthersChanges(texts: ConfigTexts, accepted: ConfigTexts): Promise<Config | undefined> {
    // A commit can bring a local file too, and git replaces an ignored file without asking.
    const isLocalOthers =
      texts.local !== accepted.local && (await isTracked(configPath(this.location.folder, 'local')));
    if (texts.shared === accepted.shared && !isLocalOthers) return undefined;
    return (
      (await this.configOf(isLocalOthers ? accepted : { ...texts, shared: accepted.shared })) ??
      this.configOf(accepted)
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

  private async configOf(texts?: ConfigTexts): Promise<Config | undefined> {
    return texts && (await this.parse(texts)).config;
  }

  private accepted(): ConfigTexts | undefined {
    return readJson(this.storePath());
  }

  private storePath(): string {
    return join(this.location.stateDir, 'accepted-config.json');
  }
}
