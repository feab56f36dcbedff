import { FleetError } from '../../errors.ts';
import type { Handler } from '../helm.ts';

export const sendFeedback: Handler<'sendFeedback'> = (_helm, { id }) => {
  throw new FleetError(`${id} has no open pull request.`);
};

export const refreshPullRequests: Handler<'refreshPullRequests'> = ({ onChange }) => onChange();
