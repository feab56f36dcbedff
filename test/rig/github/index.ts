import { once } from 'node:events';
import { rmSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import type { Sandbox } from '../sandbox.ts';
import { answer, TOKEN } from './api.ts';
import { findGh } from './install.js';
import { Repository } from './repository.ts';

export const REMOTE_URL = 'git@github.localhost:acme/app.git';

/**
 * Puts the real `gh` in the sandbox, and gives `checkout` an origin on a GitHub of the test's own.
 * gh speaks plain HTTP to github.localhost, here through a proxy on loopback. In place of ssh, git gets a shell.
 */
export async function startGitHub(sandbox: Sandbox, checkout: string) {
  const gh = findGh();
  if (!gh) throw new Error('gh is missing. Run: node test/rig/github/install.js');
  rmSync(join(sandbox.root, 'tools/gh'), { force: true });
  symlinkSync(gh, join(sandbox.bin, 'gh'));

  const host = join(sandbox.root, 'github');
  const repository = new Repository(join(host, 'acme/app.git'), { ...sandbox.env });
  sandbox.write(host, { ssh: `#!/bin/sh\ncd '${host}' && exec sh -c "git \${2#git-}"\n` });
  await sandbox.git(checkout, 'clone', '--quiet', '--bare', '.', repository.folder);
  await sandbox.git(checkout, 'remote', 'add', 'origin', REMOTE_URL);

  const requests: string[] = [];
  const server = createServer((request, response) => {
    requests.push(`${request.method} ${request.url}`);
    void answer(repository, request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  Object.assign(sandbox.env, {
    GIT_SSH: join(host, 'ssh'),
    GIT_SSH_VARIANT: 'simple',
    HTTP_PROXY: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    NO_PROXY: '127.0.0.1',
    GH_TOKEN: TOKEN,
    GH_NO_UPDATE_NOTIFIER: '1',
    GH_TELEMETRY: 'false',
    DO_NOT_TRACK: '1',
  });
  return Object.assign(repository, { requests, stop: () => server.close().closeAllConnections() });
}
