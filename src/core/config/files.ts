import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { hasCode, messageOf, UsageError } from '../errors.ts';
import { limits, TOO_LARGE } from './limits.ts';
import type { ConfigFile, ConfigTexts, Problem } from './types.ts';

export const CONFIG_NAMES = { shared: '.fleet/config.yml', local: '.fleet/config.local.yml' };

/** `folder` is the one that holds `.fleet/`. */
export function configPath(folder: string, file: ConfigFile): string {
  return join(folder, CONFIG_NAMES[file]);
}

export function readConfigTexts(folder: string): ConfigTexts {
  const texts: ConfigTexts = {};
  for (const file of ['shared', 'local'] as const) {
    const path = configPath(folder, file);
    try {
      texts[file] = readText(path);
    } catch (error) {
      if (hasCode(error, 'ENOENT', 'ENOTDIR')) continue;
      const notUtf8 = hasCode(error, 'ERR_ENCODING_INVALID_ENCODED_DATA');
      throw new UsageError(`Cannot read ${path}. ${notUtf8 ? 'Save it as UTF-8.' : messageOf(error)}`);
    }
  }
  return texts;
}

export function formatProblem({ file, line, column, message }: Problem): string {
  return `${CONFIG_NAMES[file]}:${line}:${column}: ${message}`;
}

function readText(path: string): string {
  const stats = statSync(path);
  if (!stats.isFile()) throw new Error('It is not a regular file.');
  if (stats.size > limits.fileBytes) throw new Error(TOO_LARGE);
  return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(readFileSync(path));
}
