import { once } from 'node:events';
import { isUnderWay } from '../core/engine/snapshot.ts';
import { UsageError } from '../core/errors.ts';
import { describeRequest, describeToolCall } from '../core/format.ts';
import type { TranscriptEvent, TranscriptPage } from '../core/state/transcript-event.ts';
import { followTranscript, readTranscriptFrom } from '../core/state/transcript.ts';
import { withFleet, type Cli } from './context.ts';
import type { Colour, Output } from './output.ts';

export function logs(cli: Cli, id: string, { follow = false }): Promise<void> {
  return withFleet(cli, async (session) => {
    const mission = session.snapshot.missions.find((it) => it.id === id);
    if (!mission) throw new UsageError(`There is no mission "${id}".`);
    const path = mission.transcript;
    if (!path) return cli.output.result([], 'It has not run yet.');

    const printer = cli.output.json ? jsonPrinter() : textPrinter(cli.output, mission.workedIn);
    let offset = 0;
    const print = async ({ events, end }: TranscriptPage): Promise<void> => {
      offset = end;
      if (!process.stdout.write(events.map(printer.event).join(''))) await once(process.stdout, 'drain');
    };
    if (follow) {
      const stopFollowing = followTranscript(path, 0, print);
      await session.until(({ missions }) => !missions.some((it) => it.id === id && isUnderWay(it)));
      stopFollowing();
    } else {
      // A pager may keep this process waiting, and it must not hold the engine meanwhile.
      await session.close();
    }
    for (let page; (page = await readTranscriptFrom(path, offset)).end > offset;) await print(page);
    process.stdout.write(printer.end());
  });
}

interface Printer {
  event: (event: TranscriptEvent) => string;
  end: () => string;
}

function jsonPrinter(): Printer {
  let count = 0;
  return {
    event: (event) => `${count++ === 0 ? '[' : ','}\n${JSON.stringify(event)}`,
    end: () => `${count === 0 ? '[' : '\n'}]\n`,
  };
}

function textPrinter(output: Output, folder?: string): Printer {
  let lastType = '';
  let isMidLine = false;
  return {
    event: (event) => {
      const [colour, text] = retell(event, folder);
      if (!text) return '';
      const continues = event.type === lastType && ['text', 'thinking', 'tool-output'].includes(lastType);
      const lineBreak = isMidLine && !continues ? '\n' : '';
      lastType = event.type;
      isMidLine = !text.endsWith('\n');
      return lineBreak + output.paint(colour, text);
    },
    end: () => (isMidLine ? '\n' : ''),
  };
}

function retell(event: TranscriptEvent, folder?: string): [Colour | undefined, string] {
  switch (event.type) {
    case 'run-started':
      return ['bold', `── ${new Date(event.at).toLocaleString()}  ${event.reason}`];
    case 'run-ended':
      return [
        event.state === 'failed' ? 'red' : 'bold',
        `── ${event.state}${event.reason ? `: ${event.reason}` : ''}`,
      ];
    case 'prompt':
      return ['cyan', event.text.trimEnd().replace(/^/gm, '> ')];
    case 'text':
      return [undefined, event.text];
    case 'thinking':
    case 'tool-output':
      return ['dim', event.text];
    case 'tool':
      return ['green', `● ${describeToolCall(event, folder)}`];
    case 'tool-result': {
      const parts = [event.output, ...(event.edits ?? []).map(({ diff }) => diff), !event.ok && '(failed)'];
      return [event.ok ? 'dim' : 'red', parts.filter(Boolean).join('\n')];
    }
    case 'request':
      return ['yellow', `? ${describeRequest(event.request)}`];
    case 'answer': {
      const { answer } = event;
      if (answer?.decision === 'answer') return ['yellow', `  answered: ${answer.answers.join('; ')}`];
      if (answer?.decision === 'deny')
        return ['yellow', `  denied${answer.reason ? `: ${answer.reason}` : ''}`];
      return ['yellow', answer ? '  approved' : '  withdrawn'];
    }
    case 'note':
      return [event.level === 'warning' ? 'yellow' : 'dim', event.text];
  }
}
