// node test/rig/offline.js <command…>
// Runs a command with no network but loopback where the machine allows that, and plainly elsewhere.
import { spawn, spawnSync } from 'node:child_process';
import { constants } from 'node:os';

const command = process.argv.slice(2);
if (command.length === 0) {
  console.error('Usage: node test/rig/offline.js <command…>');
  process.exit(2);
}

const [program, ...args] = canIsolate() ? isolated(command) : command;
const child = spawn(program, args, { stdio: 'inherit', shell: process.platform === 'win32' });
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => child.kill(signal));
child.on('exit', (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));

function canIsolate() {
  if (process.platform !== 'linux') return false;
  const [probe, ...probeArgs] = isolated(['true']);
  return spawnSync(probe, probeArgs).status === 0;
}

function isolated(inner) {
  const withLoopback = ['sh', '-c', 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"', 'sh'];
  if (process.getuid() === 0) return ['unshare', '--net', ...withLoopback, ...inner];
  // Only root may bring an interface up, so become root in a user namespace and then oneself again.
  const asSelf = ['unshare', `--map-user=${process.getuid()}`, `--map-group=${process.getgid()}`];
  return ['unshare', '--net', '--map-root-user', ...withLoopback, ...asSelf, ...inner];
}
