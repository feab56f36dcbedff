import { createHash, randomBytes } from 'node:crypto';
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { hasCode } from './errors.ts';

/** Reads a file that Fleet wrote with `writeJson`, if it is there and whole. */
export function readJson<Value>(path: string): Value | undefined {
  try {
    return JSON.parse(readFileSync(path, 'utf8')) as Value;
  } catch (error) {
    if (error instanceof SyntaxError || hasCode(error, 'ENOENT', 'ENOTDIR')) return undefined;
    throw error;
  }
}

/** Replaces a private file in one step, so that no reader sees half of it. */
export function writeJson(path: string, value: unknown): void {
  const draft = `${path}.${process.pid}.tmp`;
  makePrivateFolder(dirname(path));
  try {
    writeFileSync(draft, JSON.stringify(value), { mode: 0o600 });
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

export function makePrivateFolder(path: string): string {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  return path;
}

/** Skips what is not JSON: a crash or a full disk may have cut a line short. */
export function parseJsonLines<Value>(text: string): Value[] {
  const values: Value[] = [];
  for (const line of text.split('\n')) {
    try {
      if (line) values.push(JSON.parse(line) as Value);
    } catch {
      continue;
    }
  }
  return values;
}

export function shortHash(content: string | Buffer): string {
  return createHash('sha256').update(content).digest('hex').slice(0, 12);
}

export function randomId(): string {
  return randomBytes(6).toString('hex');
}

/** Turns any text into one segment of a file or ref name. */
export function safeName(text: string): string {
  const name = [...text.replace(/[^\p{L}\p{M}\p{N}_.]+/gu, '-')].slice(0, 48).join('');
  return name.replace(/\.\.+|\.(?=lock)/g, '-').replace(/^[.-]+|[.-]+$/g, '') || 'unnamed';
}
