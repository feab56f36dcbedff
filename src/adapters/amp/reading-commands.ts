const always = (): boolean => true;
const without =
  (option: RegExp) =>
  (args: string[]): boolean =>
    !args.some((arg) => option.test(arg));

/** For each program, whether these arguments keep it from writing or starting another. */
const readers = new Map<string, (args: string[]) => boolean>([
  ...['cat', 'cut', 'echo', 'grep', 'head', 'ls', 'nl', 'pwd', 'stat', 'tail', 'wc'].map(
    (name) => [name, always] as const,
  ),
  ['rg', without(/^--(pre|hostname-bin)/)],
  ['find', without(/^-(exec|ok|delete|fprint|fls)/)],
  [
    'sed',
    ([flag, script = '', ...files]) => flag === '-n' && /^[\d,$;p]+$/.test(script) && without(/^-/)(files),
  ],
  [
    'git',
    ([verb = '', ...args]) =>
      /^(status|diff|log|show|blame|ls-files)$/.test(verb) && without(/^--(ou|ext)/)(args),
  ],
]);

/** Amp has no tool for reading files, and does that in the shell. `words` are one part of `command`. */
export function onlyReads([program = '', ...args]: string[], command: string): boolean {
  const reads = readers.get(program);
  return reads === always || (reads !== undefined && reads(args) && !mayExpandToOption(command));
}

/** The shell turns a bare `*` into the names of files, and a file may be named `--pre=sh`. */
function mayExpandToOption(command: string): boolean {
  const unquoted = command.replace(/\\.|'[^']*'|"(?:[^"\\]|\\.)*"/gs, '-');
  return unquoted.split(/\s/).some((word) => /^(-.*)?[*?[]/.test(word));
}
