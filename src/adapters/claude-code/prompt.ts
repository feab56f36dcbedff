import { readFile } from 'node:fs/promises';
import { extname } from 'node:path';
import { AgentError } from '../../core/adapter/failure.ts';

const mediaTypes: Record<string, string> = {
  '.png': 'image/png',
  '.jpg': 'image/jpeg',
  '.jpeg': 'image/jpeg',
  '.gif': 'image/gif',
  '.webp': 'image/webp',
};

export function userMessage(uuid: string, text: string, images: object[] = []): object {
  const content = [...images, { type: 'text', text }];
  // Without `client_composed`, a text that starts with a slash would run as a command.
  return {
    type: 'user',
    uuid,
    client_composed: true,
    parent_tool_use_id: null,
    message: { role: 'user', content },
  };
}

export async function imageBlock(path: string): Promise<object> {
  const media_type = mediaTypes[extname(path).toLowerCase()];
  if (!media_type) throw new AgentError('other', `${path} is not a PNG, JPEG, GIF or WebP image.`);
  return { type: 'image', source: { type: 'base64', media_type, data: await readFile(path, 'base64') } };
}
