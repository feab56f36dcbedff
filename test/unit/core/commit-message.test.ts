import assert from 'node:assert/strict';
import { commitMessage } from '../../../src/core/runner/commit.ts';

describe('commitMessage', () => {
  const withoutTrailer = (reply) =>
    commitMessage({ id: 'A', brief: 'a', depends: [] }, reply).replace(/\n\nFleet-Mission: .*/, '');

  it("gives GitHub no order from an agent's reply", () => {
    for (const [reply, message] of Object.entries({
      '**Closes #12**': 'Refs #12',
      'Add it\nThis fixes acme/app#3, and RESOLVED: GH-4.': 'Add it\n\nThis refs acme/app#3, and Refs: GH-4.',
      'fix https://github.com/acme/app/issues/5': 'refs https://github.com/acme/app/issues/5',
      '`Fixed`\n#6': 'Refs\n\n#6',
      'Tidy up [Skip CI]': 'Tidy up (Skip CI)',
    }))
      assert.equal(withoutTrailer(reply), message);
  });

  it('leaves other words alone', () => {
    const reply = 'fix: close the file, as in #12 and prefixes #3';
    assert.equal(withoutTrailer(reply), reply);
  });
});
