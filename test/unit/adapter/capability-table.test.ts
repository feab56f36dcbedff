import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { catalog } from '../../../src/adapters/catalog.ts';
import { loadBuiltIn } from '../../../src/adapters/load.ts';

const read = (path: string) => readFileSync(new URL(`../../../${path}`, import.meta.url), 'utf8');
const yesOrNo = (flag: boolean) => (flag ? 'yes' : 'no');

/** The cells of the rows that start with an adapter's name, under one heading. */
function rowsUnder(heading: string): Record<string, string[]> {
  const section = read('docs/adapters.md').split(`\n## ${heading}\n`)[1].split('\n## ')[0];
  const rows = [...section.matchAll(/^\| `(.+?)` +\|(.*)\|$/gm)];
  return Object.fromEntries(
    rows.map(([, name, cells]) => [name, cells.split('|').map((cell) => cell.trim())]),
  );
}

async function declaredBy(name: string): Promise<string[]> {
  const options = name === 'a2a' ? { agentUrl: 'https://agent.example' } : {};
  const { capabilities, levels = ['full'] } = await loadBuiltIn(name, options)!;
  const { resume, steer, stream, quota, peerMesh } = capabilities;
  const optedIn = await loadBuiltIn(name, { ...options, peerMesh: true })!.catch(() => undefined);
  const mesh = !peerMesh && optedIn?.capabilities.peerMesh ? 'optional' : yesOrNo(peerMesh);
  return [yesOrNo(resume), steer, yesOrNo(stream), yesOrNo(quota), mesh, levels.join(', ')];
}

describe('docs/adapters.md', () => {
  it('lists what each adapter declares', async function () {
    // Amp has fewer levels there.
    if (process.platform === 'win32') this.skip();
    const declared = await Promise.all(catalog.map(async ({ name }) => [name, await declaredBy(name)]));
    assert.deepEqual(rowsUnder('Capabilities'), Object.fromEntries(declared));
  });

  it('says what each was tested against, in the versions that the rig installs', () => {
    const rows = rowsUnder('What each was tested against');
    assert.deepEqual(Object.keys(rows).sort(), catalog.map(({ name }) => name).sort());
    for (const version of Object.values(rows)
      .join()
      .match(/(?<=real [\w ]+ )\d+\.\d+\.\d+/g)!)
      assert.ok(read('test/rig/package.json').includes(version), `The rig has no version ${version}.`);
  });
});
