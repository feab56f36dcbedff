export const MISSION_PANEL = 'fleet.mission';
export const NEW_MISSION_PANEL = 'fleet.newMission';
