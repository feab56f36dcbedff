import { readFile } from 'node:fs/promises';
import { extname } from 'node:path';
import { AgentError } from './failure.ts';

const mediaTypes: Record<string, string> = {
  '.png': 'image/png',
  '.jpg': 'image/jpeg',
  '.jpeg': 'image/jpeg',
  '.gif': 'image/gif',
  '.webp': 'image/webp',
};

export async function readImage(path: string): Promise<{ mediaType: string; base64: string }> {
  const mediaType = mediaTypes[extname(path).toLowerCase()];
  if (!mediaType) throw new AgentError('other', `${path} is not a PNG, JPEG, GIF or WebP image.`);
  return { mediaType, base64: await readFile(path, 'base64') };
}
