import { execFile, type ChildProcess } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, readlinkSync, writeFileSync } from 'node:fs';
import { constants, getPriority, setPriority } from 'node:os';
import { win32 } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { hasCode } from '../errors.ts';

/** A pid alone may have been given to another process since. With the start time it names one process. */
export interface ProcessId {
  pid: number;
  start: string;
}

export interface ProcessInfo extends ProcessId {
  parent: number;
  /** Its command line and, where the system shows it, its environment. */
  readLaunch: () => string;
}

type Killable = Pick<ChildProcess, 'pid' | 'exitCode' | 'signalCode'> & {
  kill(signal: NodeJS.Signals): boolean;
};

/** What differs between operating systems in how processes are seen, started and kept awake. */
interface Platform {
  /** Whether it has sh, FIFOs, sockets that are files, and links that anyone may make. */
  isPosix: boolean;
  /** Live processes; a zombie is not one. With `only`, it may leave out the other pids. */
  listProcesses(only?: number): Promise<ProcessInfo[]>;
  listWorkingFolders(): Promise<{ pid: number; folder: string }[]>;
  /** What to spawn for a program on PATH. Given a bare name, Windows looks in the working folder first. */
  locate(program: string): string;
  /** Signals a child. Windows has no signal that a launcher could pass on, so there its whole tree is ended. */
  kill(child: Killable, signal: NodeJS.Signals): void;
  /** Has this process, which leads a session of its own, and its children give way to other work. */
  lowerPriority(): Promise<void>;
  /** A command that holds off idle sleep until its input closes or it is ended. */
  keepAwake: readonly [string, ...string[]];
  gitOptions?: readonly string[];
}

const posix: Pick<Platform, 'isPosix' | 'locate' | 'kill' | 'lowerPriority'> = {
  isPosix: true,
  locate: (program) => program,
  kill: (child, signal) => void child.kill(signal),
  lowerPriority: beNice,
};

const linux: Platform = {
  ...posix,
  listProcesses: (only) =>
    Promise.resolve(
      (only ? [only] : linuxPids()).flatMap((pid) => {
        const stat = readProc(pid, 'stat');
        // The name, in brackets, may itself hold spaces and brackets.
        const [state, parent, ...rest] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
        const start = rest[17];
        if (!start || state === 'Z') return [];
        const readLaunch = (): string => readProc(pid, 'cmdline') + readProc(pid, 'environ');
        return [{ pid, parent: Number(parent), start, readLaunch }];
      }),
    ),
  listWorkingFolders: () =>
    Promise.resolve(linuxPids().map((pid) => ({ pid, folder: readProc(pid, 'cwd', readlinkSync) }))),
  lowerPriority: () => beNice().then(lowerSessionPriority),
  keepAwake: ['systemd-inhibit', '--what=idle', '--who=Fleet', '--why=Missions are queued', 'cat'],
};

const macos: Platform = {
  ...posix,
  listProcesses: async () =>
    parseProcesses(
      await output('ps', '-axwwE', '-o', 'pid=,ppid=,state=,lstart=,command='),
      /^ *(\d+) +(\d+) +[^Z ]\S* +(\S+ +\S+ +\d+ [\d:]+ \d+) +(.*)$/gm,
    ),
  listWorkingFolders: async () =>
    [...(await output('lsof', '-w', '-d', 'cwd', '-Fpn')).matchAll(/^p(\d+)\n(?:f.*\n)?n(.*)$/gm)].map(
      ([, pid, folder = '']) => ({ pid: Number(pid), folder }),
    ),
  keepAwake: ['caffeinate', '-i', 'cat'],
};

const SYSTEM32 = `${process.env.SystemRoot}\\System32`;
const POWERSHELL = [
  `${SYSTEM32}\\WindowsPowerShell\\v1.0\\powershell.exe`,
  '-NoProfile',
  '-NonInteractive',
  '-Command',
] as const;

const windows: Platform = {
  isPosix: false,
  listProcesses: async () =>
    parseWindowsProcesses(
      await output(
        ...POWERSHELL,
        // Local time would give a process another start when the time zone changes.
        `Get-CimInstance Win32_Process | ? CreationDate | % { $_.ProcessId, $_.ParentProcessId, $_.CreationDate.ToFileTimeUtc(), ($_.CommandLine -replace '\\s', ' ') -join ' ' }`,
      ),
    ),
  locate(program) {
    const folders = (process.env.PATH ?? '')
      .replaceAll('"', '')
      .split(';')
      .filter((it) => win32.isAbsolute(it));
    const within = (folder: string): string => win32.join(folder, `${program}.exe`);
    return folders.map(within).find(existsSync) ?? within(SYSTEM32);
  },
  kill(child, signal) {
    // Once it has exited, its pid may be another's.
    if (!child.pid || child.exitCode !== null || child.signalCode) return;
    // A `.cmd` launcher is a cmd.exe, and its children can be found only while it lives.
    output(`${SYSTEM32}\\taskkill.exe`, '/pid', String(child.pid), '/t', '/f').catch(() =>
      child.kill(signal),
    );
  },
  lowerPriority: beNice,
  // Windows itself refuses to remove a folder that a process works in.
  listWorkingFolders: () => Promise.resolve([]),
  // A worktree's paths are longer than the checkout's, and may pass 260 characters.
  gitOptions: ['-c', 'core.longpaths=true'],
  keepAwake: [
    ...POWERSHELL,
    `(Add-Type -PassThru -Name Power -MemberDefinition '[DllImport("kernel32")] public static extern uint SetThreadExecutionState(uint f);')::SetThreadExecutionState(2147483649); [Console]::In.ReadToEnd()`,
  ],
};

export const platform = process.platform === 'linux' ? linux : process.platform === 'win32' ? windows : macos;

function beNice(): Promise<void> {
  // A process that is nicer already may not go back.
  return Promise.resolve(setPriority(Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL)));
}

/** With autogroups, Linux shares the CPU evenly between sessions, however nice their processes are. */
async function lowerSessionPriority(): Promise<void> {
  try {
    writeFileSync('/proc/self/autogroup', String(getPriority()));
  } catch (error) {
    // The whole system gets ten such writes a second. Any other error means that it has no autogroups.
    if (hasCode(error, 'EAGAIN')) await sleep(100).then(lowerSessionPriority);
  }
}

function linuxPids(): number[] {
  return readdirSync('/proc').map(Number).filter(Boolean);
}

/** Empty for a process that has just ended, or is another user's. */
function readProc(
  pid: number,
  file: string,
  read: (path: string, as: 'utf8') => string = readFileSync,
): string {
  try {
    return read(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

async function output(command: string, ...args: string[]): Promise<string> {
  const options = { env: { ...process.env, LC_ALL: 'C' }, maxBuffer: Infinity, windowsHide: true };
  return (await promisify(execFile)(command, args, options)).stdout;
}

/** An orphan keeps its dead parent's pid. A later process with that pid must not pass for its parent. */
export function parseWindowsProcesses(table: string): ProcessInfo[] {
  const all = parseProcesses(table, /^(\d+) (\d+) (\d+) (.*)$/gm);
  const starts = new Map(all.map(({ pid, start }) => [pid, BigInt(start)]));
  return all.map((it) => ((starts.get(it.parent) ?? 0n) > BigInt(it.start) ? { ...it, parent: 0 } : it));
}

function parseProcesses(table: string, row: RegExp): ProcessInfo[] {
  return [...table.matchAll(row)].map(([, pid, parent, start = '', launch = '']) => ({
    pid: Number(pid),
    parent: Number(parent),
    start,
    readLaunch: () => launch,
  }));
}
