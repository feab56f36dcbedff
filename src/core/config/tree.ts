import type { Problem } from './types.ts';

export type Place = Omit<Problem, 'severity' | 'message'>;
export type Path = readonly PropertyKey[];
export type Locate = (...path: Path) => Place;

/** YAML with its aliases resolved, where each value still knows its file and line. */
export type Tree = Leaf | List | Dictionary;

interface Located {
  place: Place;
  /** Where its key stands, when it has one. */
  keyPlace?: Place;
}

export interface Leaf extends Located {
  kind: 'leaf';
  /** As typed, so `1.10` and `007` stay what they are. Absent for an empty value. */
  text?: string;
  /** As YAML reads it. */
  value: unknown;
}

export interface List extends Located {
  kind: 'list';
  items: Tree[];
}

export interface Dictionary extends Located {
  kind: 'map';
  fields: Map<string, Tree>;
}

export function child(tree: Tree | undefined, key: PropertyKey): Tree | undefined {
  if (tree?.kind === 'list') return tree.items[Number(key)];
  return tree?.kind === 'map' ? tree.fields.get(String(key)) : undefined;
}

export function itemsOf(tree: Tree | undefined): Tree[] {
  return tree?.kind === 'list' ? tree.items : [];
}

export function isEmpty(tree: Tree | undefined): boolean {
  return !tree || (tree.kind === 'leaf' && tree.text === undefined);
}

export function isDeeperThan(tree: Tree, depth: number): boolean {
  const inner = tree.kind === 'map' ? [...tree.fields.values()] : itemsOf(tree);
  return inner.some((value) => depth === 0 || isDeeperThan(value, depth - 1));
}

/** The value at `path`, or else the last one on the way there. */
export function closest(tree: Tree, path: Path): Tree {
  for (const key of path) {
    const next = child(tree, key);
    if (!next) break;
    tree = next;
  }
  return tree;
}

type Reading = (leaf: Leaf) => unknown;

const asYaml: Reading = ({ value }) => value;

/** Values come as the text that was typed, except in an adapter's `options`, whose types are not Fleet's. */
export function toPlain(tree: Tree, read: Reading = ({ text }) => text): unknown {
  if (tree.kind === 'leaf') return read(tree);
  if (tree.kind === 'list') return tree.items.map((item) => toPlain(item, read));
  return Object.fromEntries(
    [...tree.fields].map(([key, field]) => [
      key,
      toPlain(field, key === 'options' && field.kind === 'map' ? asYaml : read),
    ]),
  );
}
