import { render, type VNode } from 'preact';
import { useEffect, useMemo } from 'preact/hooks';
import type { MissionView } from '../../../core/engine/snapshot.ts';
import type { MissionModel } from '../../panels/protocol.ts';
import { statusOf } from '../../present/mission-look.ts';
import { nextSteps } from '../../present/next-steps.ts';
import { Icon, Notice } from '../controls.tsx';
import { save, useModel } from '../host.ts';
import { Composer } from './composer.tsx';
import { WorkingFolder } from './file-link.tsx';
import { Header } from './header.tsx';
import { Prompt } from './entries.tsx';
import { NextSteps } from './next-steps.tsx';
import { RequestCard } from './request-card.tsx';
import { Transcript } from './transcript.tsx';

function MissionPage(): VNode | null {
  const model = useModel<MissionModel>();
  useEffect(() => model && save('ref', model.ref), [model?.ref.id]);
  const { workedIn, worktree } = model?.mission ?? {};
  const folder = useMemo(() => ({ workedIn, worktree }), [workedIn, worktree]);
  if (!model) return null;

  const { ref, mission, actions, shipIsOut, unsent, trusted } = model;
  if (!mission) return <p class="empty">{ref.id} is not in the fleet.</p>;
  const [request] = mission.requests ?? [];
  return (
    <div class={mission.state === 'failed' ? 'mission failed' : 'mission'}>
      <Header mission={mission} trusted={trusted} />
      <WorkingFolder.Provider value={folder}>
        <Transcript key={mission.transcript} mission={mission}>
          <Prompt from="brief" text={mission.brief} />
        </Transcript>
        <footer class="column">
          <Notices mission={mission} />
          {!request && <NextSteps steps={nextSteps(mission, actions, unsent)} />}
          {request && <RequestCard key={request.id} {...request} waiting={mission.requests?.length ?? 0} />}
          {trusted ? (
            mission.state !== 'merged' && <Composer mission={mission} shipIsOut={shipIsOut} />
          ) : (
            <Notice level="info">Restricted Mode: trust this workspace to run missions.</Notice>
          )}
        </footer>
      </WorkingFolder.Provider>
    </div>
  );
}

function Notices({ mission }: { mission: MissionView }): VNode {
  const {
    state,
    reason,
    blocked,
    landing,
    conflicts,
    warnings = [],
    refusals = [],
    pendingMessages = [],
  } = mission;
  return (
    <div class="notices">
      {state === 'queued' && reason && <Notice level={blocked ? 'warning' : 'info'}>{reason}</Notice>}
      {state === 'done' && landing && reason && (
        <Notice level={landing === 'blocked' ? 'warning' : 'info'}>{reason}</Notice>
      )}
      {state === 'stopped' && conflicts && <Notice level="warning">{reason ?? statusOf(mission)}</Notice>}
      {state === 'failed' && <Notice level="error">{reason}</Notice>}
      {warnings.map((warning) => (
        <Notice level="warning">{warning}</Notice>
      ))}
      {refusals.length > 0 && (
        <Notice level="warning">
          Refused while unattended:
          <ul>
            {refusals.map((refusal) => (
              <li>{refusal}</li>
            ))}
          </ul>
        </Notice>
      )}
      {pendingMessages.map((message) => (
        <div class="pending">
          <Icon icon="clock" label="Not delivered yet" />
          <span class="clip">{message}</span>
        </div>
      ))}
    </div>
  );
}

render(<MissionPage />, document.body);
