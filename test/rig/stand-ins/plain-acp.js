// The least of an ACP agent, for tests that must run on every system and so have neither a model nor a shell.
// It saves its arguments and its prompt in the working folder, and then does what the prompt names.
import { spawn } from 'node:child_process';
import { symlinkSync, writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

createInterface(process.stdin).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined || (method === 'session/prompt' && !finishes(params.prompt[0].text))) return;
  const result = { protocolVersion: 1, sessionId: 'only', stopReason: 'end_turn' };
  console.log(JSON.stringify({ jsonrpc: '2.0', id, result }));
});

function finishes(prompt) {
  writeFileSync('heard.json', JSON.stringify({ args: process.argv.slice(2), prompt }));
  const [, folder] = /^Link to (.+)$/m.exec(prompt) ?? [];
  if (folder) symlinkSync(folder, 'node_modules', 'junction');
  if (!/^Hang$/m.test(prompt)) return true;
  const child = spawn(process.execPath, ['--eval', 'setInterval(() => {}, 1000)'], { stdio: 'ignore' });
  writeFileSync('pids.json', JSON.stringify([process.pid, child.pid]));
  // Not even the end of its input ends it.
  setInterval(() => {}, 1000);
  return false;
}
