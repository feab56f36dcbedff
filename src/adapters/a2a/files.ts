import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import type { Part } from '@a2a-js/sdk';
import { AgentError, failureOf } from '../../core/adapter/failure.ts';
import { isPlainlyInside } from '../../core/adapter/paths.ts';
import type { Turn } from '../../core/adapter/turn.ts';

const MAX_FILE_MEGABYTES = 50;

/** An artifact or a message. */
export interface Delivery {
  name?: string;
  parts: Part[];
}

/** Writes the files that the agent sent. One that cannot be written fails the turn, after the others. */
export async function saveFiles(deliveries: Delivery[], turn: Turn): Promise<void> {
  const files = new Map(deliveries.flatMap((delivery) => [...filesIn(delivery)]));
  if (files.size > 0 && turn.permissions.level === 'read-only') {
    const text = `This task is read-only, so the agent's files were not written: ${[...files.keys()].join(', ')}`;
    return turn.emit({ type: 'note', level: 'warning', text });
  }

  const problems: string[] = [];
  for (const [name, chunks] of files) {
    const id = crypto.randomUUID();
    turn.emit({ type: 'tool', id, name: 'Write', detail: name, path: resolve(turn.cwd, name) });
    try {
      await save(turn.cwd, name, Buffer.concat(chunks));
      turn.emit({ type: 'tool-result', id, ok: true });
    } catch (error) {
      const { message } = failureOf(error);
      turn.emit({ type: 'tool-result', id, ok: false, output: message });
      problems.push(`The agent's file ${JSON.stringify(name)} was not written. ${message}`);
    }
  }
  if (problems.length > 0) throw new AgentError('other', problems.join(' '));
}

export function isFile({ content, filename }: Part): boolean {
  return content?.$case === 'raw' || (content?.$case === 'text' && Boolean(filename));
}

/** A file may come in several parts, of which only the first has a name. */
function filesIn(delivery: Delivery): Map<string, Buffer[]> {
  const files = new Map<string, Buffer[]>();
  let name = delivery.name ?? '';
  for (const { filename, content } of delivery.parts.filter(isFile)) {
    name = filename || name;
    files.set(name, [...(files.get(name) ?? []), Buffer.from(content?.value as string | Buffer)]);
  }
  return files;
}

async function save(cwd: string, name: string, content: Buffer): Promise<void> {
  if (!name) throw new Error('It has no name.');
  if (!isPlainlyInside(cwd, name))
    throw new Error('It would land outside the worktree, in .git or behind a link.');
  if (content.length > MAX_FILE_MEGABYTES * 2 ** 20)
    throw new Error(`It is larger than ${MAX_FILE_MEGABYTES} MB.`);
  const path = resolve(cwd, name);
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, content);
}
