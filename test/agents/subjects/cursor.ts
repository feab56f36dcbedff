import { acpSubject } from '../acp-harness.ts';

export default () => acpSubject('cursor');
