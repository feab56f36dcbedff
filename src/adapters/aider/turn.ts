import type { TokenUsage } from '../../core/adapter/contract.ts';
import { AgentError } from '../../core/adapter/failure.ts';
import type { Turn, TurnOutcome } from '../../core/adapter/turn.ts';
import { sumUsage } from '../../core/adapter/usage.ts';
import { cli } from './cli.ts';
import { History } from './history.ts';
import { Round } from './round.ts';
import { hideCaches, prepareEnvironment, rejectYesAlways } from './setup.ts';

const MAX_ROUNDS = 10;

export async function runTurn(turn: Turn): Promise<TurnOutcome> {
  if (!turn.prompt.trim()) throw new AgentError('other', `${cli.title} cannot work on an empty message.`);
  rejectYesAlways(turn);
  const history = new History(turn);
  const env = await prepareEnvironment(turn, history.paths.env);
  turn.emit({ type: 'session', conversationId: history.id });
  const removeCaches = hideCaches(history.root);
  try {
    return await runRounds(turn, history, env);
  } finally {
    removeCaches();
  }
}

/** Aider exits once it has run the model's commands. Another round shows the model what they printed. */
async function runRounds(turn: Turn, history: History, env: NodeJS.ProcessEnv): Promise<TurnOutcome> {
  const usages: TokenUsage[] = [];
  const reported = new Set<string>();
  let message = turn.prompt;
  for (let count = 1; ; count++) {
    turn.signal.throwIfAborted();
    history.beginRound(message);
    const round = new Round(turn, history, env);
    await round.finish().finally(() => {
      usages.push(...history.replies.map(({ usage }) => usage));
      if (usages.length > 0) turn.emit({ type: 'usage', usage: sumUsage(usages) });
    });

    const { commands, hasEdited, lastWords } = round.translator;
    const outcome = { text: lastWords, model: history.replies.at(-1)?.model };
    if (history.notices.some((notice) => /^Only \d+ reflections/.test(notice)))
      return { ...outcome, status: 'incomplete' };
    if (hasEdited) reported.clear();
    const news = commands.filter(({ command, output }) => output.trim() && !reported.has(command));
    if (news.length === 0) return outcome;
    if (count === MAX_ROUNDS) return { ...outcome, status: 'incomplete' };

    for (const { command } of news) reported.add(command);
    const reports = news.map(({ command, output }) => `Output from ${command}\n${output}`);
    message = `${reports.join('\n')}\nGo on if there is more to do. Otherwise sum up, and suggest no command.`;
  }
}
