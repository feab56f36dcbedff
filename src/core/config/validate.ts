import type * as z from 'zod';
import { checkBranches, linkMissions } from './check-missions.ts';
import { dropFleetSparkKeys } from './fleetspark.ts';
import { idOf, overlay } from './overlay.ts';
import { readYaml } from './read-yaml.ts';
import { quote, type Report } from './report.ts';
import { configSchema, type Written } from './schema.ts';
import { child, closest, itemsOf, toPlain, type Dictionary, type Locate } from './tree.ts';
import type { ConfigFile, ConfigTexts, ParsedConfig } from './types.ts';

export interface Validated {
  entries: ParsedConfig['entries'];
  /** Present when the files fit the schema. */
  valid?: { written: Written; at: Locate };
}

/** Checks all that can be checked without knowing the built-in adapters. */
export function validate(texts: ConfigTexts, report: Report): Validated {
  const shared = readFile('shared', texts.shared, report);
  const local = readFile('local', texts.local, report);
  const entries = [shared, local].flatMap(entriesOf);
  if (report.failed) return { entries };

  const root = overlay(shared, local, report);
  // Compiling the schema would take longer than it saves on one file.
  const { data, error } = configSchema.safeParse(toPlain(root), { jitless: true });
  for (const issue of error?.issues ?? []) reportIssue(issue, root, report);
  if (!data || report.failed) return { entries };

  const at: Locate = (...path) => closest(root, path).place;
  checkBranches(data, at, report);
  return { entries, valid: { written: { ...data, missions: linkMissions(data.missions, at, report) }, at } };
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
