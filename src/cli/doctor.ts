import { catalog } from '../adapters/catalog.ts';
import { formatProblem, readConfigTexts } from '../core/config/files.ts';
import { parseConfig } from '../core/config/parse.ts';
import { examine, examineGit, type AgentCheck } from '../core/doctor/examine.ts';
import { FleetError } from '../core/errors.ts';
import { locateFleet } from '../core/location.ts';
import { alignColumns } from './columns.ts';
import type { Cli } from './context.ts';

export async function doctor({ output, programs }: Cli): Promise<void> {
  const location = await locateFleet(process.cwd()).catch((error: unknown) => {
    if (!(error instanceof FleetError)) throw error;
    return void output.warn(error.message);
  });
  const problems = location ? parseConfig(readConfigTexts(location.folder), catalog).problems : [];
  for (const problem of problems) output.warn(formatProblem(problem));

  const [git, checks] = await Promise.all([examineGit(), examine(catalog, { programs, location })]);
  const agents = checks.filter(({ ship }) => !ship);
  const ships = checks.filter(({ ship }) => ship);
  output.result(
    { git, agents, ships, problems },
    ...alignColumns([['git', git.version ?? '', git.problem ?? 'ready', ''], ...agents.map(describe)]),
    ...(ships.length > 0 ? ['', 'Ships', ...alignColumns(ships.map(describe))] : []),
  );
  const hasProblem = ({ problem }: AgentCheck): boolean => problem !== undefined;
  if (git.problem || (ships.length > 0 ? ships.some(hasProblem) : agents.every(hasProblem)))
    process.exitCode = 1;
  if (problems.some(({ severity }) => severity === 'error')) process.exitCode = 2;
}

function describe({ ship, title, version = '', path, auth, problem, remedy }: AgentCheck): string[] {
  const login = [auth?.mode, auth?.plan, auth?.detail].filter(Boolean).join(', ');
  const trouble = remedy?.kind === 'install' ? 'not installed' : remedy ? 'signed out' : 'cannot work';
  const advice = remedy ? `Run: ${remedy.command}` : problem;
  const details = [problem ? advice : login, !ship && path && `(${path})`].filter(Boolean).join(' ');
  return [ship ?? title, version, problem ? trouble : 'ready', details];
}
