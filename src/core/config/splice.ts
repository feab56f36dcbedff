/** Changes one top-level list in a YAML text, and leaves every other byte as it is. */
import { isDeepStrictEqual } from 'node:util';
import { isCollection, isMap, isPair, isScalar, isSeq, stringify } from 'yaml';
import type { Pair, ParsedNode, YAMLMap, YAMLSeq } from 'yaml';
import { parseYaml, readYaml } from './read-yaml.ts';
import { Report } from './report.ts';
import { toPlain, type Leaf } from './tree.ts';

type Field = Pair<ParsedNode, ParsedNode | null>;

/** A long one-line brief is folded, so that it can be read in a diff. */
const READABLE = { lineWidth: 72, blockQuote: 'literal' } as const;

export interface Item {
  value: unknown;
  /** How someone wrote it, from the dash on and without indent. Used where it still means `value`. */
  source?: string;
}

/** Gives nothing when the file is laid out in a way that has no safe place for the item. */
export function appendItem(text: string, key: string, { value, source }: Item): string | undefined {
  const before = meaning(text);
  const expected = { ...before, [key]: [before?.[key] ?? [], [value]].flat() };
  const flow = oneLine(value);
  // The layouts are tried from the most readable to the one that can hold any text.
  for (const block of [source, stringify([value], READABLE), quotedBlock(value)]) {
    const edited = block && insert(text, key, block, flow);
    if (edited && isDeepStrictEqual(meaning(edited), expected)) return edited;
  }
  return undefined;
}

/** Gives nothing when the rest of the file would change its meaning, as through an anchor in the item. */
export function removeItem(
  text: string,
  key: string,
  index: number,
): { text: string; item: Item } | undefined {
  const before = meaning(text);
  const values: unknown[] = [before?.[key]].flat();
  const list = findField(parseYaml(text).contents, key)?.value;
  const node = isSeq(list) ? list.items[index] : undefined;
  if (!isSeq(list) || !node) return undefined;

  const [start, end] = list.flow ? flowSpan(text, node) : blockSpan(text, list, index, node);
  const edited = splice(text, start, end, '');
  const after = meaning(edited);
  const expected = { ...before, [key]: values.toSpliced(index, 1) };
  if (!after || !isDeepStrictEqual({ ...after, [key]: after[key] ?? [] }, expected)) return undefined;
  const indent = new RegExp(`^ {0,${columnOf(text, list.range[0])}}`, 'gm');
  const source = list.flow
    ? undefined
    : text
        .slice(start, end)
        .replace(indent, '')
        .replace(/\r?\n|$/g, '\n')
        .replace(/\n\n$/, '\n');
  return { text: edited, item: { value: values[index], source } };
}

/** What Fleet reads in a text. A number that is spelt in its own way, like `007`, counts as text. */
function meaning(text: string): Record<string, unknown> | undefined {
  const report = new Report();
  const root = readYaml('local', text, report);
  if (report.failed) return undefined;
  const exact = (leaf: Leaf): unknown =>
    String(leaf.value) === leaf.text ? leaf.value : (leaf.text ?? null);
  return root ? (toPlain(root, exact) as Record<string, unknown>) : {};
}

function insert(text: string, key: string, block: string, flow: string): string | undefined {
  const { contents: root } = parseYaml(text);
  const field = findField(root, key);
  const newSection = `${key}:\n${indented(block, 2)}`;
  if (!isMap(root)) return insertLines(text, text.length, newSection);
  const indent = columnOf(text, root.range[0]);
  if (!field) {
    if (root.flow) return insertInFlow(text, root, `"${key}": [${flow}]`);
    return insertLines(text, endOfBlock(text, root, indent), `\n${indented(newSection, indent)}`);
  }

  const { value } = field;
  if (isSeq(value) && !value.flow) {
    const column = columnOf(text, value.range[0]);
    return insertLines(text, endOfBlock(text, value, column), indented(block, column));
  }
  if (isSeq(value) && (value.items.length > 0 || root.flow)) return insertInFlow(text, value, flow);
  if (!value) return undefined;
  const [start, end] = value.range;
  if (isScalar(value) && value.value !== null)
    return splice(text, start, end, `[${oneLine(value.source)}, ${flow}]`);
  if (root.flow) return splice(text, start, end, `[${flow}]`);
  // What is left is an empty list, spelt as nothing, `null` or `[]`.
  const lines = insertLines(text, endOfBlock(text, value, indent), indented(block, indent + 2));
  return start === end ? lines : splice(lines, text.slice(0, start).replace(/ $/, '').length, end, '');
}

function findField(root: ParsedNode | null, key: string): Field | undefined {
  return isMap(root) ? root.items.find((field) => isScalar(field.key) && field.key.value === key) : undefined;
}

function insertInFlow(text: string, { items, range }: YAMLMap.Parsed | YAMLSeq.Parsed, item: string): string {
  const last: Field | ParsedNode | undefined = items.at(-1);
  const at = last ? endOfValue(last) : range[0] + 1;
  return splice(text, at, at, last ? `, ${item}` : item);
}

function insertLines(text: string, at: number, lines: string): string {
  const unfinished = /[^\r\n\ufeff]/.test(text[at - 1] ?? '');
  const lineEnd = /\r\n?|\n/.exec(text)?.[0] ?? '\n';
  return splice(text, at, at, `${unfinished ? '\n' : ''}${lines}`.replaceAll('\n', lineEnd));
}

function flowSpan(text: string, { range: [start, end] }: ParsedNode): [number, number] {
  return [start, end + (/^\s*, ?/.exec(text.slice(end))?.[0].length ?? 0)];
}

/** The item's lines, with the comments right above it. */
function blockSpan(text: string, list: YAMLSeq.Parsed, index: number, node: ParsedNode): [number, number] {
  const column = columnOf(text, list.range[0]);
  const previous = list.items[index - 1];
  const from = previous ? endOfBlock(text, previous, column) : list.range[0] - column;
  const own = /^(?: *#.*\r?\n)* *-(?=\s)/m.exec(text.slice(from));
  return [from + (own?.index ?? 0), endOfBlock(text, node, column)];
}

/** The start of the line after a value, and after the comments that are indented under it. */
function endOfBlock(text: string, node: ParsedNode, column: number): number {
  const end = endOfValue(node);
  const rest = new RegExp(
    `(?:(?<![\\r\\n])[^\\r\\n]*(?:\\r\\n?|\\n|$))?(?: {${column + 1},}#[^\\r\\n]*(?:\\r\\n?|\\n|$))*`,
    'y',
  );
  rest.lastIndex = end;
  return end + (rest.exec(text)?.[0].length ?? 0);
}

/** The range of a block collection takes in the comments after it, so this looks for its last value. */
function endOfValue(node: ParsedNode | Field): number {
  if (isPair(node)) return endOfValue(node.value ?? node.key);
  const last = isCollection(node) && !node.flow ? node.items.at(-1) : undefined;
  return last ? endOfValue(last) : node.range[1];
}

function columnOf(text: string, offset: number): number {
  const before = text.slice(0, offset);
  return offset - 1 - Math.max(...['\n', '\r', '\ufeff'].map((mark) => before.lastIndexOf(mark)));
}

function indented(lines: string, columns: number): string {
  return lines.replace(/(?<=^|\n)(?=[^\n])/g, ' '.repeat(columns));
}

function quotedBlock(value: unknown): string {
  if (typeof value !== 'object' || !value) return `- ${oneLine(value)}\n`;
  return `- ${Object.entries(value)
    .map(([key, field]) => `${key}: ${oneLine(field)}\n`)
    .join('  ')}`;
}

/** JSON is YAML. Escaped too are the characters that YAML forbids, or that Fleet reads as spaces. */
function oneLine(value: unknown): string {
  return JSON.stringify(value).replace(
    /[\u007f-\u00a0\u2007\u2028\u2029\u202f\ufeff\ufffe\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

function splice(text: string, start: number, end: number, insertion: string): string {
  return text.slice(0, start) + insertion + text.slice(end);
}
