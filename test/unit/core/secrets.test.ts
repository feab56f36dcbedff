import assert from 'node:assert/strict';
import fc from 'fast-check';
import { firstLine } from '../../../src/core/format.ts';
import { Secrets } from '../../../src/core/secrets.ts';
import { SEEDED } from './scratch.ts';

describe('secrets', () => {
  it('shows at most three characters of one that a line cuts short', () => {
    const secret = fc.stringMatching(/^[a-z\d]{8,40}$/);
    const property = fc.property(secret, fc.nat(90), (value, lead) => {
      const secrets = new Secrets();
      secrets.add(value);
      assert.match(
        secrets.mask(firstLine(`${'-'.repeat(lead)}${value} ${'-'.repeat(80)}`)),
        /^-*(•••|\w{0,3})[ -]*…$/,
      );
    });
    fc.assert(property, SEEDED);
  });

  for (const [name, value, inEnvironment, inEnvFile] of [
    ['API_TOKEN', 'long enough', '•••', '•••'],
    ['MYSQL_PWD', 'long enough', '•••', '•••'],
    ['AUTHORIZATION', 'Bearer abcdef', '•••', '•••'],
    ['DATABASE_URL', 'postgres://me:long-enough@db', 'postgres://me:•••@db', 'postgres://me:•••@db'],
    ['STRIPE', '4eC39HqLyjWDarjtT1zdp7dc', '4eC39HqLyjWDarjtT1zdp7dc', '•••'],
    ['API_TOKEN', 'short', 'short', 'short'],
    ['GIT_AUTHOR_NAME', 'Test User', 'Test User', 'Test User'],
    ['GIT_ASKPASS', '/usr/bin/ask', '/usr/bin/ask', '/usr/bin/ask'],
  ]) {
    it(`shows ${name}=${value} as ${inEnvironment}, or from an env file as ${inEnvFile}`, () => {
      const [environment, file] = [new Secrets(), new Secrets()];
      environment.addCredentialsIn({ [name]: value });
      file.addEnvFile({ [name]: value });
      assert.deepEqual([environment.mask(value), file.mask(value)], [inEnvironment, inEnvFile]);
    });
  }
});
