// eslint-disable-next-line @typescript-eslint/no-require-imports
const { reporters } = require('mocha');

/** Mocha's usual report, closed by one line that a script can read. */
module.exports = class extends reporters.Spec {
  constructor(runner, options) {
    super(runner, options);
    runner.once('end', () => {
      const { passes, failures, pending } = this.stats;
      console.log(`${passes} passed, ${failures} failed${pending > 0 ? `, ${pending} skipped` : ''}`);
    });
  }
};
