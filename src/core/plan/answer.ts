import * as z from 'zod';
import { FleetError, messageOf } from '../errors.ts';

/** A planner has read files that anyone may have written, so it gets no say in permissions or commands. */
const answerSchema = z.object({
  missions: z
    .array(z.strictObject({ id: z.string(), brief: z.string(), depends: z.array(z.string()).default([]) }))
    .min(1),
});

export type PlannedMission = z.infer<typeof answerSchema>['missions'][number];

const FORM = `Reply with one JSON code block of under 15,000 characters. A mission has these keys and no others:

\`\`\`json
{ "missions": [{ "id": "short-name", "brief": "What to do.", "depends": ["another-id"] }] }
\`\`\``;

export function planningBrief(goal: string, takenIds: readonly string[]): string {
  return [
    `Plan: ${goal}`,
    'Do none of the work. Read enough of this repository to split the goal into missions for coding agents, ' +
      'as few as it needs. They run at once, each on its own branch, and one starts only after those that it ' +
      'depends on, with their work in place. Missions that edit the same lines must depend on one another.',
    'An agent sees only its own brief, so name the files, the behaviour wanted and how to check it. ' +
      'Each mission must change files and leave the tests passing.',
    ...(takenIds.length > 0 ? [`These ids are taken: ${takenIds.join(', ')}.`] : []),
    FORM,
  ].join('\n\n');
}

export function correction(fault: string): string {
  return `That plan cannot be used. ${fault}\n\n${FORM}`;
}

/** Takes the last code block, since prose and drafts may come before it. */
export function readAnswer(answer: string): PlannedMission[] {
  const json = [...answer.matchAll(/(?<=^|\n)```[^\n]*\n(.*?)(?<=\n)```/gs)].at(-1)?.[1] ?? answer;
  try {
    return answerSchema.parse(JSON.parse(json)).missions;
  } catch (error) {
    if (!(error instanceof z.ZodError)) throw new FleetError(`It is not JSON: ${messageOf(error)}.`);
    throw new FleetError(
      error.issues
        .map(({ path, message }) => `${z.core.toDotPath(path) || 'The plan'}: ${message}.`)
        .join(' '),
    );
  }
}
