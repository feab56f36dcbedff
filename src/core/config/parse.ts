import type { Catalog } from '../adapter/catalog.ts';
import { Report } from './report.ts';
import { resolve } from './resolve.ts';
import type { ConfigTexts, ParsedConfig } from './types.ts';
import { validate } from './validate.ts';

/** Reads both files into one config. Whatever is wrong with them comes back as problems. */
export function parseConfig(texts: ConfigTexts, catalog: Catalog): ParsedConfig {
  const report = new Report();
  const { entries, valid } = validate(texts, report);
  const config = valid && resolve(valid.written, catalog, valid.at, report);
  return { ...(!report.failed && { config }), problems: report.problems, entries };
}
