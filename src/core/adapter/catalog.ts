/** What Fleet knows about a built-in adapter without loading its code. */
export interface CatalogEntry {
  name: string;
  /** The agent's name as its vendor writes it. */
  title: string;
  aliases: readonly string[];
  cli?: {
    command: string;
    /** The vendor's own shell commands, to show or to run in a terminal. */
    install: string;
    signIn?: string;
    /** Names a login's folder. */
    configDirVariable?: string;
    /** The instructions and skills in a login's folder, and where the ambient one is, from the user's home. */
    shareable?: { folder: string; paths: readonly string[] };
  };
}

/** The built-in adapters. The first is the default. */
export type Catalog = readonly [CatalogEntry, ...CatalogEntry[]];

export function findBuiltIn(catalog: Catalog, name: string): CatalogEntry | undefined {
  const wanted = name.toLowerCase();
  return catalog.find((entry) => entry.name === wanted || entry.aliases.includes(wanted));
}
