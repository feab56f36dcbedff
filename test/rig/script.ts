import { randomBytes } from 'node:crypto';
import type { ChatMessage, FixtureResponse } from '@copilotkit/aimock';
import type { ModelRequest } from './model.ts';
import type { Fail, Step } from './steps.ts';
import type { Vendor } from './vendors/index.ts';

/** A function can give different steps to different vendors or logins. It is called for each request. */
export type Script = Step[] | ((request: ModelRequest) => Step[]);

export type Reply = { response: FixtureResponse; delayMs: number } | { refusal: Fail };

/** What every reply reports. */
const usage = { input_tokens: 100, output_tokens: 10, total_tokens: 110 };

/**
 * The script that the conversation last named, and how many of its tool calls were made since.
 * Both come from the history alone, so any number of conversations can share a script.
 */
export function locate(phrases: string[], history: ChatMessage[]) {
  let phrase: string | undefined;
  let callsMade = 0;
  for (const message of history) {
    const named = message.role === 'user' && firstPhraseIn(textOf(message), phrases);
    if (named) [phrase, callsMade] = [named, 0];
    callsMade += message.tool_calls?.length ?? 0;
  }
  return { phrase, callsMade };
}

/** Plays the steps that lie between the last tool call and the next. */
export async function play(steps: Step[], callsMade: number, vendor: Vendor): Promise<Reply> {
  const beats = steps.flatMap<Step>((step) =>
    'path' in step || step.kind === 'shell' || step.kind === 'ask' ? vendor.toolCalls(step) : step,
  );
  const prose = { say: '', think: '' };
  let delayMs = 0;
  const reply = (rest: object): Reply => ({
    response: {
      content: prose.say || undefined,
      reasoning: prose.think || undefined,
      usage,
      ...rest,
    } as FixtureResponse,
    delayMs,
  });

  let callsToSkip = callsMade;
  for (const beat of beats) {
    if (callsToSkip > 0) {
      if (beat.kind === 'call') callsToSkip--;
    } else if (beat.kind === 'hold') {
      await beat.wait();
    } else if (beat.kind === 'fail') {
      if (beat.times-- > 0) return { refusal: beat };
    } else if (beat.kind === 'call') {
      const id = `call_${randomBytes(8).toString('hex')}`;
      return reply({ toolCalls: [{ id, name: beat.name, arguments: JSON.stringify(beat.input) }] });
    } else if (beat.kind === 'say' || beat.kind === 'think') {
      prose[beat.kind] += beat.text;
      delayMs ||= beat.delayMs ?? 0;
    }
  }
  return reply({ content: prose.say || 'Done.' });
}

export function textOf({ content }: ChatMessage): string {
  return Array.isArray(content) ? content.map((part) => part.text ?? '').join('') : (content ?? '');
}

function firstPhraseIn(text: string, phrases: string[]): string | undefined {
  return phrases
    .filter((phrase) => text.includes(phrase))
    .sort((a, b) => text.indexOf(a) - text.indexOf(b) || b.length - a.length)[0];
}
