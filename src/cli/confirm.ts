import { createInterface } from 'node:readline/promises';
import type { Output } from './output.ts';

export function canAsk(output: Output): boolean {
  return process.stdin.isTTY && output.stream.isTTY;
}

export async function confirm(output: Output, question: string): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: output.stream });
  const answer = await new Promise<string>((resolve) => {
    terminal.once('close', () => resolve(''));
    terminal.question(question).then(resolve, () => resolve(''));
  });
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}
