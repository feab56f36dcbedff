import * as vscode from 'vscode';
import type { MissionView } from '../../core/engine/snapshot.ts';
import type { Fleets } from '../fleets.ts';
import { joinFacts, lookOf, statusOf } from '../present/mission-look.ts';
import type { GraphCalls, GraphModel, GraphNode } from './graph-protocol.ts';
import { servePage } from './page.ts';
import { Panels } from './panels.ts';
import { GRAPH_PANEL } from './view-types.ts';

/** A graph of the missions for each fleet. */
export function graphPanels(extension: vscode.Uri, fleets: Fleets): Panels<GraphModel['ref']> {
  return new Panels({
    viewType: GRAPH_PANEL,
    title: ({ folder }) => joinFacts('Mission Graph', fleets.all.length > 1 && fleets.at(folder)?.name),
    serve: (panel, ref) =>
      fleets.onDidChange(
        servePage<GraphCalls>(panel, extension, {
          script: 'graph',
          model: (): GraphModel => ({ ref, nodes: nodesOf(fleets.at(ref.folder)?.snapshot.missions ?? []) }),
          handlers: {
            open: ({ id }) => void vscode.commands.executeCommand('fleet.open', { ...ref, id }),
            plan: () => void vscode.commands.executeCommand('fleet.plan', ref),
          },
        }),
      ),
  });
}

function nodesOf(missions: MissionView[]): GraphNode[] {
  const entries = missions.filter(({ raceOf }) => raceOf);
  return missions.map((mission) => ({
    id: mission.id,
    after: [...mission.depends, ...entries.filter(({ raceOf }) => raceOf === mission.id).map(({ id }) => id)],
    state: mission.state,
    look: lookOf(mission),
    status: joinFacts(statusOf(mission), mission.ship),
  }));
}
