import type { MissionState } from '../../core/engine/snapshot.ts';
import type { Look } from '../present/mission-look.ts';

export interface GraphNode {
  id: string;
  /** Its prerequisites, and its entries if it is in a race. */
  after: string[];
  state: MissionState;
  look: Look;
  status: string;
}

export interface GraphModel {
  ref: { folder: string };
  nodes: GraphNode[];
}

export type GraphCalls = {
  open: (args: { id: string }) => void;
  plan: (args: object) => void;
};
