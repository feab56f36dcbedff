import assert from 'node:assert/strict';
import { EventEmitter } from 'node:events';
import { startDetached } from '../../../src/core/process/detach.ts';

describe('a detached program', () => {
  // In code-server process.execPath is plain Node, so no editor test could miss the switch.
  it("runs as Node in a desktop editor, and carries no other job's marker", () => {
    let options;
    const spawn = (_command, _args, given) => (
      (options = given),
      Object.assign(new EventEmitter(), { unref() {} })
    );
    process.env.FLEET_JOB_outer = '1';
    try {
      startDetached('dist', 'runner', { cwd: '.', jobId: 'inner' }, spawn);
    } finally {
      delete process.env.FLEET_JOB_outer;
    }
    const { ELECTRON_RUN_AS_NODE, FLEET_JOB_inner, FLEET_JOB_outer } = options.env;
    assert.deepEqual(
      [options.detached, ELECTRON_RUN_AS_NODE, FLEET_JOB_inner, FLEET_JOB_outer],
      [true, '1', '1', '0'],
    );
  });
});
