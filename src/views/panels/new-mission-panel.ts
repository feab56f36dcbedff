import * as vscode from 'vscode';
import { addLocalMission } from '../../core/config/edit.ts';
import { startingPoint } from '../../core/git/starting-point.ts';
import { saveConfig } from '../config/documents.ts';
import type { Fleets } from '../fleets.ts';
import { showingErrors } from '../messages.ts';
import type { WorkspaceFleet } from '../workspace-fleet.ts';
import { offeredBy, pickFiles, pickProblems, saveImage } from './attachments.ts';
import type { MissionPanels } from './mission-panels.ts';
import { servePage } from './page.ts';
import type { Attachment, Draft, NewMissionCalls, NewMissionModel } from './protocol.ts';
import { NEW_MISSION_PANEL } from './view-types.ts';

interface Form {
  panel: vscode.WebviewPanel;
  offer(attachments: Attachment[]): void;
}

/** The box in which a mission is written: one for each fleet, so that a draft can collect attachments. */
export class NewMissionPanel {
  private readonly forms = new Map<WorkspaceFleet, Form>();

  constructor(
    private readonly extension: vscode.Uri,
    private readonly fleets: Fleets,
    private readonly missions: MissionPanels,
  ) {}

  async open(fleet: WorkspaceFleet, argument: unknown): Promise<void> {
    const attachments = offeredBy(fleet.folder, argument);
    await fleet.locate();
    const form =
      this.forms.get(fleet) ??
      this.serve(
        vscode.window.createWebviewPanel(NEW_MISSION_PANEL, 'New Mission', vscode.ViewColumn.Active),
        fleet,
      );
    form.offer(attachments);
    form.panel.reveal();
  }

  restore(panel: vscode.WebviewPanel, state: unknown): void {
    const { folder = '' } = (state ?? {}) as { folder?: string };
    const fleet = this.fleets.at(folder);
    if (fleet) this.serve(panel, fleet);
    else panel.dispose();
  }

  private serve(panel: vscode.WebviewPanel, fleet: WorkspaceFleet): Form {
    const offered: Attachment[] = [];
    let start: NewMissionModel['start'];

    const update = servePage<NewMissionCalls>(panel, this.extension, {
      script: 'new-mission',
      model: (): NewMissionModel => ({
        folder: fleet.folder,
        fleetName: this.fleets.all.length > 1 ? fleet.name : undefined,
        ships: fleet.snapshot.ships,
        start,
        hasOffered: offered.length > 0,
      }),
      handlers: {
        takeOffered: () => {
          queueMicrotask(update);
          return offered.splice(0);
        },
        pickFiles: () => pickFiles(fleet.folder),
        pickProblems: () => pickProblems(fleet.folder),
        saveImage: async ({ type, base64 }) => [
          await saveImage((await fleet.locate()).stateDir, type, base64),
        ],
        submit: async (draft) => {
          const id = await addMission(fleet, draft);
          // The mission is in the config from here on, so a failure to run must not invite a second copy.
          await showingErrors(() => fleet.send('run', { ids: [id] }));
          this.missions.open({ folder: fleet.folder, id });
          panel.dispose();
        },
      },
    });
    const findStart = (): Promise<void> =>
      showingErrors(async () => {
        start = await startingPoint(await fleet.locate());
        update();
      });

    const form: Form = {
      panel,
      offer: (attachments) => {
        offered.push(...attachments);
        update();
      },
    };
    const listener = this.fleets.onDidChange(update);
    this.forms.set(fleet, form);
    panel.onDidChangeViewState(() => panel.active && findStart());
    panel.onDidDispose(() => {
      listener.dispose();
      if (this.forms.get(fleet) === form) this.forms.delete(fleet);
    });
    void findStart();
    return form;
  }
}

async function addMission(
  fleet: WorkspaceFleet,
  { brief, ship, model, attachments }: Draft,
): Promise<string> {
  const images = attachments.filter(({ kind }) => kind === 'image').map(({ content }) => content);
  const texts = attachments.filter(({ kind }) => kind !== 'image').map(({ content }) => content);
  const mission = {
    brief: [brief.trim(), ...texts].join('\n\n'),
    agent: ship,
    model,
    images: images.length > 0 ? images : undefined,
  };
  await saveConfig(fleet.folder);
  const taken = fleet.snapshot.missions.map(({ id }) => id);
  return addLocalMission(fleet.folder, mission, taken);
}
