import type * as z from 'zod';
import type { Catalog } from '../adapter/catalog.ts';
import { checkMissions } from './check-missions.ts';
import { dropFleetSparkKeys } from './fleetspark.ts';
import { idOf, overlay } from './overlay.ts';
import { readYaml } from './read-yaml.ts';
import { quote, Report } from './report.ts';
import { resolve } from './resolve.ts';
import { configSchema } from './schema.ts';
import { child, closest, itemsOf, toPlain, type Dictionary, type Path, type Place } from './tree.ts';
import type { ConfigFile, ConfigTexts, ParsedConfig } from './types.ts';

/** Reads both files into one config. Whatever is wrong with them comes back as problems. */
export function parseConfig(texts: ConfigTexts, catalog: Catalog): ParsedConfig {
  const report = new Report();
  const shared = readFile('shared', texts.shared, report);
  const local = readFile('local', texts.local, report);
  const entries = [shared, local].flatMap(entriesOf);
  if (report.failed) return { problems: report.problems, entries };

  const root = overlay(shared, local, report);
  const { data, error } = configSchema.safeParse(toPlain(root));
  for (const issue of error?.issues ?? []) reportIssue(issue, root, report);
  if (!data || report.failed) return { problems: report.problems, entries };

  const at = (...path: Path): Place => closest(root, path).place;
  const config = resolve(data, catalog, at, report);
  checkMissions(config, at, report);
  return { ...(report.failed ? {} : { config }), problems: report.problems, entries };
}

function readFile(file: ConfigFile, text = '', report: Report): Dictionary {
  const root = readYaml(file, text, report);
  if (root) dropFleetSparkKeys(root, report);
  return root ?? { kind: 'map', fields: new Map(), place: { file, line: 1, column: 1, length: 1 } };
}

function entriesOf(root: Dictionary): ParsedConfig['entries'] {
  return (['ship', 'mission'] as const).flatMap((kind) =>
    itemsOf(child(root, `${kind}s`)).flatMap((entry) => {
      const id = idOf(entry);
      const { file, line, column } = entry.place;
      return id ? [{ kind, id, file, line, column }] : [];
    }),
  );
}

function reportIssue(issue: z.core.$ZodIssue, root: Dictionary, report: Report): void {
  const tree = closest(root, issue.path);
  if (issue.code === 'unrecognized_keys') {
    issue.message.split('\n').forEach((message, index) => {
      report.error(child(tree, issue.keys[index] ?? '')?.keyPlace ?? tree.place, message);
    });
  } else {
    const key = quote(issue.path.findLast((step) => typeof step === 'string') ?? '');
    const subject = typeof issue.path.at(-1) === 'number' ? `An entry of ${key}` : key;
    report.error((tree.kind !== 'leaf' && tree.keyPlace) || tree.place, `${subject} ${issue.message}`);
  }
}
