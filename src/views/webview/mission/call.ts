import type { MissionCalls } from '../../panels/protocol.ts';
import { callerOf } from '../host.ts';

export const call = callerOf<MissionCalls>();
