// What the rig cannot make the real CLIs say.
import assert from 'node:assert/strict';
import { PassThrough } from 'node:stream';
import { finished } from 'node:stream/promises';
import { quotaFromEvent, quotaFromReport } from '../../../src/adapters/claude-code/quota.ts';
import { mergeLimits, quotaFromLimits } from '../../../src/adapters/codex/quota.ts';
import { unwrapShell } from '../../../src/adapters/codex/translate.ts';
import { readLines } from '../../../src/core/process/lines.ts';

const resetsAt = 1_900_000_000;
const resetAt = new Date(resetsAt * 1000).toISOString();

describe("Claude Code's quota", () => {
  it('keeps an account usable when only one model is spent', () => {
    const rate_limits = {
      five_hour: { utilization: 42, resets_at: resetAt },
      seven_day: null,
      seven_day_opus: { utilization: 100, resets_at: resetAt },
      extra_usage: { utilization: 100 },
    };
    assert.deepEqual(quotaFromReport({ rate_limits }), {
      vendor: 'claude-code',
      allowed: true,
      windows: [
        { label: '5-hour', usedPercent: 42, resetAt },
        { label: 'Weekly (opus)', usedPercent: 100, resetAt, model: 'opus' },
      ],
    });
  });

  it('counts paid overage as a limit, and a passing throttle as none', () => {
    assert.equal(
      quotaFromEvent({ status: 'allowed', rateLimitType: 'overage', isUsingOverage: true })?.allowed,
      false,
    );
    assert.equal(quotaFromEvent({ status: 'rejected' }), null);
  });
});

describe("Codex's quota", () => {
  it('keeps what an update leaves out', () => {
    const known = new Map();
    const secondary = { usedPercent: 100, windowDurationMins: 10_080, resetsAt };
    mergeLimits(known, { limitId: 'codex', primary: null, secondary });
    mergeLimits(known, { limitId: null, primary: null, secondary: null });
    assert.deepEqual(quotaFromLimits(known.values()), {
      vendor: 'codex',
      allowed: false,
      windows: [{ label: 'Weekly', usedPercent: 100, resetAt }],
    });
  });
});

describe("Codex's shell wrapper", () => {
  it('comes off a system shell only', () => {
    assert.equal(unwrapShell(`/bin/zsh -lc 'npm test'`), 'npm test');
    for (const command of [`./bash -lc 'npm test'`, `/tmp/bin/bash -c make`, `/bin/sh -c make; rm x`])
      assert.equal(unwrapShell(command), command);
  });
});

describe('readLines', () => {
  it('joins chunks, even inside a character, and cuts a line that is too long', async () => {
    const lines: string[] = [];
    const stream = new PassThrough();
    readLines(stream, (line) => lines.push(line), 5);
    for (const byte of Buffer.from('äö\r\n0123456789\n\nlast')) stream.write(Buffer.of(byte));
    await finished(stream.end());
    assert.deepEqual(lines, ['äö', '01234', '', 'last']);
  });
});
