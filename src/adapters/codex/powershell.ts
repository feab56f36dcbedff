import { splitCommand } from '../../core/adapter/shell-words.ts';

/** Where Windows, the installer and the Store put it, each under the folder that a variable names. */
const PLACES = {
  SystemRoot: /^\\System32\\WindowsPowerShell\\v1\.0\\powershell\.exe$/i,
  ProgramFiles: /^\\(PowerShell\\\d[\w-]*|WindowsApps\\Microsoft\.PowerShell_[\w.]+)\\pwsh\.exe$/i,
  LOCALAPPDATA: /^\\Microsoft\\WindowsApps\\pwsh\.exe$/i,
};

/**
 * The script in `powershell.exe -Command '…'`, which Codex quotes as for a POSIX shell on Windows too.
 * The model may name the shell, so only an installed one counts.
 */
export function powerShellScript(command: string, env = process.env): string | undefined {
  const [[shell = '', ...args] = [], ...others] = splitCommand(command) ?? [];
  const script = args.pop();
  const isInstalled = Object.entries(PLACES).some(([variable, place]) => {
    const folder = env[variable]?.toLowerCase();
    return folder && shell.toLowerCase().startsWith(folder) && place.test(shell.slice(folder.length));
  });
  return isInstalled && others.length === 0 && /^(-NoProfile )?-Command$/.test(args.join(' '))
    ? script
    : undefined;
}
