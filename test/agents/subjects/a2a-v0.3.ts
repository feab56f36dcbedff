import { a2aSubject } from '../a2a-subject.ts';

export default () => a2aSubject('0.3');
