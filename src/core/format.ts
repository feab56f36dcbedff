import type { AgentRequest } from './adapter/contract.ts';

export function formatDuration(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  if (minutes < 1) return `${seconds}s`;
  if (hours < 1) return `${minutes}m ${seconds % 60}s`;
  if (hours < 24) return `${hours}h ${minutes % 60}m`;
  return `${Math.floor(hours / 24)}d ${hours % 24}h`;
}

export function formatTokens(count: number): string {
  if (count < 1000) return String(count);
  return count < 999_950 ? `${+(count / 1000).toFixed(1)}k` : `${+(count / 1_000_000).toFixed(1)}M`;
}

export function formatBytes(bytes: number): string {
  const units = ['B', 'kB', 'MB', 'GB', 'TB'];
  const power = Math.min(units.length - 1, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  return `${+(bytes / 1000 ** power).toFixed(1)} ${units[power]}`;
}

/** The first line that holds anything, cut to `max` characters. */
export function firstLine(text: string, max = 80): string {
  const line = (/\S.*/.exec(text)?.[0] ?? '').trimEnd();
  return line.length > max ? `${line.slice(0, max - 1).replace(/[\uD800-\uDBFF]$/, '')}…` : line;
}

export function lastLines(text: string, count: number): string {
  return text.trimEnd().split('\n').slice(-count).join('\n');
}

/** "a, b, c and 4 more" */
export function listSome(items: readonly string[], max = 5): string {
  const shown = items.slice(0, max).join(', ');
  return items.length > max ? `${shown} and ${items.length - max} more` : shown;
}

/** Shows the paths under `folder` without it. */
export function shortPaths(text: string, folder: string | undefined): string {
  return folder ? text.replaceAll(`${folder}/`, '').replaceAll(`${folder}\\`, '') : text;
}

export function describeToolCall(
  { name, detail = '' }: { name: string; detail?: string },
  folder?: string,
): string {
  return `${name} ${shortPaths(detail, folder)}`.trimEnd();
}

/** What the agent asks, whole: an approval must never hide part of a command. */
export function describeRequest(request: AgentRequest): string {
  if (request.kind === 'question') return request.questions.map(({ text }) => text).join(' ');
  const subject = request.command ?? request.detail;
  return subject ? `${request.title}: ${subject}` : request.title;
}

/** A time of day, with its weekday or date unless that is today's. */
export function formatClock(time: number, now = Date.now()): string {
  const date = new Date(time);
  const clock = date.toTimeString().slice(0, 5);
  const [weekday, month, day] = date.toDateString().split(' ');
  if (date.toDateString() === new Date(now).toDateString()) return clock;
  return Math.abs(time - now) < 6 * 24 * 3_600_000
    ? `${clock} on ${weekday}`
    : `${clock} on ${Number(day)} ${month}`;
}
