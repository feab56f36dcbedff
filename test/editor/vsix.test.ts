import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { basename, join, posix } from 'node:path';
import { listFiles, PackageManager } from '@vscode/vsce';
import { checkout } from '../rig/editor/vsix.ts';

const LISTING = ['package.json', 'README.md', 'CHANGELOG.md', 'LICENSE', 'dist/ThirdPartyNotices.txt'];
/** What is found by a name that the code puts together, or by the system. */
const FOUND_BY_RULE = [
  'dist/package.json',
  ...['runner', 'probe', 'standby'].map((program) => `dist/${program}.js`),
  ...['graph', 'mission', 'new-mission', 'quota', 'race'].map((page) => `dist/webview/${page}.js`),
  ...['fleet', 'fleet.cmd'].map((command) => `media/bin/${command}`),
  'media/fleet-light.svg',
];

const read = (path: string) => readFileSync(join(checkout, path), 'utf8');

describe('the .vsix', () => {
  const manifest = JSON.parse(read('package.json'));
  let files: string[];
  before(async () => {
    files = await listFiles({ cwd: checkout, packageManager: PackageManager.None });
  });

  it('has all that a marketplace shows', () => {
    const screenshots = [...read('README.md').matchAll(/!\[.*?]\((.+?)\)/g)].map(([, path]) => path);
    assert.ok(screenshots.length > 0);
    for (const path of [...LISTING, ...screenshots, manifest.icon]) assert.ok(files.includes(path), path);
    assert.ok(read('CHANGELOG.md').includes(`## ${manifest.version}\n`));
    const iconWidth = readFileSync(join(checkout, manifest.icon)).readUInt32BE(16);
    assert.ok(iconWidth >= 128);
  });

  it('has the notices of what its programs, pages and font are made from', () => {
    const notices = read('dist/ThirdPartyNotices.txt');
    for (const name of ['yaml', 'preact', '@vscode/codicons']) {
      assert.match(notices, new RegExp(`^${name} \\d.*\\n\\n\\w`, 'm'));
    }
  });

  it('has every file that its manifest or its code names', () => {
    const { main, bin, contributes } = manifest;
    const named = JSON.stringify([main, bin, contributes]).match(/(dist|media)\/[^"]+/g)!;
    const required = files
      .filter((path) => /^dist\/(?!webview).*js$/.test(path))
      .flatMap((path) =>
        [...read(path).matchAll(/\b(?:require|import)\(["`](\.[^"`]+js)["`]\)/g)].map(([, target]) =>
          posix.join(path, '..', target),
        ),
      );
    assert.ok(required.length > 0);
    for (const path of [...named, ...required, ...FOUND_BY_RULE]) assert.ok(files.includes(path), path);
  });

  it('has nothing else', () => {
    const forEditor = { ...manifest, exports: undefined };
    const used = new Set([...LISTING, ...FOUND_BY_RULE]);
    for (const user of used) {
      const text = user === 'package.json' ? JSON.stringify(forEditor) : read(user);
      for (const path of files) if (text.includes(`/${basename(path)}`)) used.add(path);
    }
    assert.deepEqual(
      files.filter((path) => !used.has(path)),
      [],
    );
  });
});
