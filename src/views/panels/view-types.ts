export const MISSION_PANEL = 'fleet.mission';
export const NEW_MISSION_PANEL = 'fleet.newMission';
export const GRAPH_PANEL = 'fleet.graph';
export const RACE_PANEL = 'fleet.race';
