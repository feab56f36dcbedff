import { chromium } from 'playwright-core';
import which from 'which';
import { startCodeServer } from './code-server.ts';
import type { Launch, Launched } from './launch.ts';

export async function launchInBrowser({ path, ...options }: Launch): Promise<Launched> {
  const executablePath = findChromium();
  const server = await startCodeServer(options);
  const browser = await chromium.launch({ executablePath, args: ['--disable-gpu'] });
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
  const kind = path.endsWith('.code-workspace') ? 'workspace' : 'folder';
  await page.goto(`${server.url}?${kind}=${encodeURIComponent(path)}`);
  return {
    page,
    async quit() {
      await browser.close();
      await server.stop();
    },
  };
}

export function findChromium(): string {
  const names = [process.env.FLEET_CHROMIUM, 'chromium', 'chromium-browser', 'google-chrome'];
  const path = names.map((name) => name && which.sync(name, { nothrow: true })).find(Boolean);
  if (!path)
    throw new Error('The editor tests need Chromium. Install it, or set FLEET_CHROMIUM to its path.');
  return path;
}
