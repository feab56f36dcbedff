export const MEGABYTE = 1024 * 1024;

/** Far above real use: they keep a mistaken or hostile file from exhausting time and memory. */
export const limits = {
  fileBytes: 5 * MEGABYTE,
  yamlTokens: 400_000,
  expandedBytes: 16 * MEGABYTE,
  depth: 100,
  missions: 10_000,
  ships: 1000,
  idLength: 200,
  problems: 100,
};

export const TOO_LARGE = `The file is over the limit of ${limits.fileBytes / MEGABYTE} MB. Remove missions that are merged.`;
