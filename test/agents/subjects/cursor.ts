import { rigSubject } from '../rig-subject.ts';

export default () => rigSubject('cursor');
