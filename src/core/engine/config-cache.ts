import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { ConfigTexts, ParsedConfig } from '../config/types.ts';
import { readJson, writeJson } from '../files.ts';
import type { FleetLocation } from '../location.ts';
import { programPath } from '../process/detach.ts';
import type { EngineOptions } from './engine.ts';

export type Parsed = Pick<ParsedConfig, 'config' | 'problems'>;

/** Parses a config, and keeps the latest result on disk: the parser takes longer to load than Node to start. */
export function cachingParser(
  { stateDir }: FleetLocation,
  { programs, catalog }: EngineOptions,
): (texts: ConfigTexts) => Promise<Parsed> {
  const path = join(stateDir, 'parsed-config.json');
  // Another build of Fleet may read the same texts differently.
  const build = statSync(programPath(programs, 'runner'), { throwIfNoEntry: false })?.ctimeMs;
  return async (texts) => {
    const key = JSON.stringify({ build, texts });
    const cached = readJson<Parsed & { key: string }>(path);
    if (cached?.key === key) return cached;
    const { config, problems } = (await import('../config/parse.ts')).parseConfig(texts, catalog);
    try {
      writeJson(path, { key, config, problems });
    } catch {
      // A full disk must not keep the user from stopping missions.
    }
    return { config, problems };
  };
}
