import { standIns } from '../../rig/stand-ins/index.ts';
import { rigSubject } from '../rig-subject.ts';

export default async () => ({ ...(await rigSubject('amp')), account: standIns.amp });
