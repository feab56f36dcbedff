import assert from 'node:assert/strict';
import { describeClashes } from '../../../src/core/engine/view.ts';
import { actionsOf } from '../../../src/views/present/mission-actions.ts';
import { lookOf, statusOf } from '../../../src/views/present/mission-look.ts';
import { nextSteps } from '../../../src/views/present/next-steps.ts';

const done = { id: 'tax', brief: 'Add tax.', depends: [], state: 'done' as const };

describe('how a mission is presented', () => {
  it("puts the engine's warning of a conflict first, with a warning sign", () => {
    const found = [{ id: 'tip', tip: 'b', files: ['bill.ts'] }];
    const records = new Map([
      ['tax', { state: 'done', work: { tip: 'a' }, clashes: { tip: 'a', found } }],
      ['tip', { state: 'done', work: { tip: 'b' } }],
    ]);
    const clashes = describeClashes(records as never).get('tax') ?? [];
    const mission = { ...done, clashes, warnings: ['Something else.', ...clashes] };
    assert.equal(lookOf(mission).icon, 'warning');
    assert.equal(statusOf(mission), 'It conflicts with tip in bill.ts.');
    assert.equal(lookOf({ ...mission, clashes: undefined }).icon, 'pass');
  });

  it('offers an update only once the prerequisites are merged', () => {
    const blocked = { ...done, landing: 'blocked' as const };
    const steps = (awaits: boolean) =>
      nextSteps(blocked, actionsOf(blocked, 0, awaits), 0).map(([action]) => action);
    assert.deepEqual(steps(false), ['merge', 'update']);
    assert.deepEqual(steps(true), ['merge']);
  });
});
