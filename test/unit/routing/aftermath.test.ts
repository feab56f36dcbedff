import assert from 'node:assert/strict';
import { aftermath } from '../../../src/core/engine/aftermath.ts';
import { NOW, record } from './samples.ts';

function after(kind, { reason = 'It broke.', onLimit = 'move', wants = {}, ...history } = {}) {
  const outcome = { state: 'failed', endedAt: NOW, reason, failure: { kind, message: reason } };
  return aftermath(record('M1', wants, history), { outcome }, { lastWords: '', onLimit, now: NOW });
}

describe('the aftermath of a run', () => {
  it('sends a limit back to the router, unless the policy or the user says stop', () => {
    assert.equal(after('limit').state, 'queued');
    assert.equal(after('limit', { onLimit: 'stop' }).state, 'stopped');
    assert.equal(after('limit', { run: { stopping: true } }).state, 'stopped');
  });

  it('backs off from an overload', () => {
    const waits = [0, 1, 2].map(
      (overloaded) => after('overloaded', { setbacks: { overloaded } }).retryAt - NOW,
    );
    assert.deepEqual(waits, [5000, 10_000, 20_000]);
  });

  it('lets nothing bounce for ever', () => {
    for (const [kind, patience] of Object.entries({ died: 3, overloaded: 7, limit: 20 })) {
      assert.equal(after(kind, { setbacks: { [kind]: patience - 1 } }).setback, kind);
      assert.deepEqual(after(kind, { setbacks: { [kind]: patience } }), {
        state: 'failed',
        reason: `It broke. That makes ${patience + 1} times in a row.`,
      });
    }
  });

  it("blames the ship for its login or program, but not for one mission's typo", () => {
    assert.deepEqual(after('auth').shipProblem, { problem: 'It broke.', signedOut: true });
    assert.deepEqual(after('unavailable').shipProblem, { problem: 'It broke.', signedOut: undefined });
    const reason = "argument 'hihg' is invalid";
    assert.deepEqual(after('unavailable', { reason, wants: { effort: 'hihg' } }), {
      state: 'failed',
      reason,
    });
  });

  it('fails on anything else', () => {
    for (const kind of ['other', 'timeout']) assert.equal(after(kind).state, 'failed');
  });
});
