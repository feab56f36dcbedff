import { writeReport } from '../../report/report.ts';
import type { CommandName } from '../commands.ts';
import type { Handler } from '../handler.ts';
import { clean, surveyDisk } from './cleaning.ts';
import { consult, dismiss } from './consulting.ts';
import { discard, undoDiscard } from './discarding.ts';
import { merge, update } from './merging.ts';
import { refreshPullRequests, sendFeedback } from './pull-requests.ts';
import { keep, race } from './racing.ts';
import { explain, move } from './routing.ts';
import { resume, run, stop } from './running.ts';
import { handBack, takeOver } from './takeover.ts';
import { answer, steer } from './talking.ts';

/** For a command that reads the state, waits for git, and then writes it. */
function exclusive<Name extends CommandName>(handler: Handler<Name>): Handler<Name> {
  return (engine, args, token) => engine.exclusively(async () => await handler(engine, args, token));
}

export const handlers: { [Name in CommandName]: Handler<Name> } = {
  run: exclusive<'run'>(run),
  resume: exclusive<'resume'>(resume),
  move: exclusive<'move'>(move),
  merge: exclusive<'merge'>(merge),
  update: exclusive<'update'>(update),
  discard: exclusive<'discard'>(discard),
  undoDiscard: exclusive<'undoDiscard'>(undoDiscard),
  takeOver: exclusive<'takeOver'>(takeOver),
  handBack: exclusive<'handBack'>(handBack),
  sendFeedback,
  refreshPullRequests,
  consult: exclusive<'consult'>(consult),
  dismiss,
  race,
  keep,
  surveyDisk,
  clean,
  report: ({ journal: { state }, runs }, { since }) => ({
    markdown: writeReport({ state, since, statusOf: (id) => runs.handles.get(id)?.status }),
  }),
  stop,
  steer,
  answer,
  explain,
  spending: ({ journal }) => journal.state.spending,
  probeShips: ({ probes }) => probes.onRequest(),
  reloadConfig: ({ source }) => source.reload(),
  acceptConfig: ({ source }) => source.reload({ accept: true }),
};
