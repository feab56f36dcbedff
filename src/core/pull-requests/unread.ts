import { FleetError } from '../errors.ts';

/** GitHub or the remote could not be read. Nothing was changed, and the next try may do better. */
export class Unread extends FleetError {}
