import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { conformanceChecks } from '../../src/conformance/index.ts';

// Each file in subjects/ exports, as its default, a function that opens a Subject.
// To check one: --grep 'conformance of codex'
for (const file of readdirSync(join(import.meta.dirname, 'subjects'))) {
  const checks = await conformanceChecks((await import(`./subjects/${file}`)).default);
  describe(`conformance of ${basename(file, '.ts')}`, () => {
    for (const { name, run } of checks) it(name, run);
  });
}
