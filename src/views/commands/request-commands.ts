import * as vscode from 'vscode';
import type { AgentRequest, Answer, Question } from '../../core/adapter/contract.ts';
import { UsageError } from '../../core/errors.ts';
import type { Fleets } from '../fleets.ts';
import { answered } from '../messages.ts';
import { inert } from '../present/inert.ts';
import type { MissionAction } from '../present/mission-actions.ts';
import { chooseMission, chooseText, type CommandTable } from './targets.ts';

type Decide = (id: string, request: AgentRequest, text: unknown) => Answer | Promise<Answer>;

export function requestCommands(fleets: Fleets): CommandTable {
  const respond =
    (action: MissionAction, decide: Decide) =>
    async (argument: unknown, text: unknown): Promise<void> => {
      const { fleet, id, requestId } = await chooseMission(fleets, argument, action);
      const open = fleet.mission(id)?.requests?.find((each) => !requestId || each.id === requestId);
      if (!open) throw new UsageError(`${id} is not waiting for that answer.`);
      const answer = await decide(id, open.request, text);
      await fleet.send('answer', { id, requestId: open.id, answer, always: action === 'alwaysAllow' });
    };

  return {
    'fleet.approve': respond('approve', () => ({ decision: 'allow' })),
    'fleet.alwaysAllow': respond('alwaysAllow', () => ({ decision: 'allow' })),
    'fleet.deny': respond('deny', async (id, _request, text) => {
      const reason = await chooseText(text, `Deny ${id}`, 'Tell the agent why, or leave it empty.');
      return { decision: 'deny', reason: reason.trim() || undefined };
    }),
    'fleet.answer': respond('answer', async (id, request) => {
      if (request.kind !== 'question') throw new UsageError(`${id} waits for an approval, not an answer.`);
      const answers: string[] = [];
      for (const question of request.questions) answers.push(await ask(id, question));
      return { decision: 'answer', answers };
    }),
  };
}

async function ask(id: string, { text, options, multiple }: Question): Promise<string> {
  const typeAnswer = (): Promise<string> => chooseText(undefined, `Answer ${id}`, text);
  if (options.length === 0) return typeAnswer();

  const items: (vscode.QuickPickItem & { answer?: string })[] = [
    ...options.map(({ label, description = '' }) => ({
      label: inert(label),
      description: inert(description),
      answer: label,
    })),
    { label: '$(edit) Something else…' },
  ];
  const picked = await answered(
    vscode.window.showQuickPick(items, { title: text, canPickMany: multiple, ignoreFocusOut: true }),
  );
  const answers = await Promise.all([picked].flat().map(async ({ answer }) => answer ?? typeAnswer()));
  return answers.join(', ');
}
