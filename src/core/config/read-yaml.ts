import { isAlias, isMap, isScalar, Lexer, LineCounter, parseDocument } from 'yaml';
import type { Document, ParsedNode, Scalar, YAMLMap } from 'yaml';
import { limits, MEGABYTE, TOO_LARGE } from './limits.ts';
import { quote, type Report } from './report.ts';
import { configShape } from './schema.ts';
import { explainSyntax, QUOTE_IT, TOO_DEEP } from './syntax-errors.ts';
import { isDeeperThan, isEmpty, type Dictionary, type Place, type Tree } from './tree.ts';
import type { ConfigFile } from './types.ts';

/** One file as a tree. Absent when it is empty or is not sound YAML. */
export function readYaml(file: ConfigFile, text: string, report: Report): Dictionary | undefined {
  const start = { file, line: 1, column: 1, length: 1 };
  try {
    checkSize(text);
    return new Reader(file, text.replace(/^\ufeff/, ''), report).read();
  } catch (error) {
    if (error instanceof Refusal) report.error(error.place ?? start, error.message);
    else if (error instanceof RangeError) report.error(start, TOO_DEEP);
    else throw error;
  }
}

/** Offsets in the document are those of `text`. */
export function parseYaml(text: string, lineCounter?: LineCounter): Document.Parsed {
  // The library's own check for repeated keys takes quadratic time.
  return parseDocument(withPlainSpaces(text), { lineCounter, uniqueKeys: false, prettyErrors: false });
}

/** Pasted no-break spaces count as spaces where YAML gives a space meaning; between words they stay. */
function withPlainSpaces(text: string): string {
  return text
    .replace(/\r(?!\n)/g, '\n')
    .replace(/[ \u00a0\u2007\u202f]+/g, (run, at: number, all: string) => {
      const structural =
        /[\n:,[{-]/.test(all[at - 1] ?? '\n') || /[\r\n#\]}]/.test(all[at + run.length] ?? '\n');
      return structural ? ' '.repeat(run.length) : run;
    });
}

/** What a value costs besides its text, so that many empty ones count too. */
const VALUE_BYTES = 16;
/** Characters that are cheap to parse, whatever they are. */
const SMALL_TEXT = 50_000;

class Refusal extends Error {
  constructor(
    message: string,
    readonly place?: Place,
  ) {
    super(message);
  }
}

function checkSize(text: string): void {
  if (Buffer.byteLength(text) > limits.fileBytes) throw new Refusal(TOO_LARGE);
  if (text.includes('\0')) throw new Refusal('The file holds NUL characters. Save it as UTF-8 text.');
  if (text.length < SMALL_TEXT) return;
  // The parser's memory grows with these, while the lexer's does not.
  let count = 0;
  let depth = 0;
  for (const token of new Lexer().lex(text)) {
    if (token === '[' || token === '{') depth++;
    if (token === ']' || token === '}') depth--;
    if (Math.abs(depth) > limits.depth) throw new Refusal(TOO_DEEP);
    if (++count > limits.yamlTokens) {
      throw new Refusal(
        `The file is over the limit of ${limits.yamlTokens} YAML tokens. Remove some entries.`,
      );
    }
  }
}

class Reader {
  private readonly lines = new LineCounter();
  private readonly anchors = new Map<string, { tree: Tree; bytes: number }>();
  private readonly aliased = new Set<Place>();
  private bytes = 0;

  constructor(
    private readonly file: ConfigFile,
    private readonly text: string,
    private readonly report: Report,
  ) {}

  read(): Dictionary | undefined {
    const { contents, errors, warnings } = parseYaml(this.text, this.lines);
    const conflict = /^<{7} /m.exec(this.text);
    if (conflict) throw new Refusal('A merge conflict starts here. Resolve it.', this.place(conflict.index));
    const fence = /^```/m.exec(this.text);
    if (fence) throw new Refusal('This line is a Markdown fence. Remove it.', this.place(fence.index));
    // Later syntax errors mostly follow from the first.
    const faults = [...errors, ...warnings.filter(({ code }) => code === 'TAG_RESOLVE_FAILED')];
    const fault = faults.find(({ code }) => code === 'TAB_AS_INDENT') ?? faults[0];
    if (fault) {
      throw new Refusal(explainSyntax(fault), this.place(...fault.pos));
    }
    const root = contents && this.value(contents);
    if (!root || isEmpty(root)) return undefined;
    if (root.kind !== 'map') throw new Refusal('Expected keys such as "ships:" and "missions:".', root.place);
    if (isDeeperThan(root, limits.depth)) throw new Refusal(TOO_DEEP);
    for (const [key, field] of root.fields) {
      const holdsAnchors =
        key.startsWith('x-') || (!Object.hasOwn(configShape, key) && this.isAliased(field));
      if (holdsAnchors) root.fields.delete(key);
    }
    return root;
  }

  private isAliased(tree: Tree): boolean {
    const inner = tree.kind === 'map' ? [...tree.fields.values()] : [];
    return (
      this.aliased.has(tree.place) ||
      (inner.length > 0 && inner.every(({ place }) => this.aliased.has(place)))
    );
  }

  private value(node: ParsedNode): Tree {
    const place = this.place(node.range[0], node.range[1]);
    if (isAlias(node)) return this.alias(node.source, place);
    const before = this.bytes;
    this.bytes += VALUE_BYTES;
    let tree: Tree;
    if (isScalar(node)) {
      this.bytes += node.source.length;
      tree = { kind: 'leaf', place, value: node.value, text: node.value === null ? undefined : node.source };
    } else if (isMap(node)) {
      tree = { kind: 'map', place, fields: this.fields(node) };
    } else {
      tree = { kind: 'list', place, items: node.items.map((item) => this.value(item)) };
    }
    if (node.anchor) this.anchors.set(node.anchor, { tree, bytes: this.bytes - before });
    return tree;
  }

  private alias(name: string, place: Place): Tree {
    const anchor = this.anchors.get(name);
    if (!anchor) throw new Refusal(`No anchor above is named ${quote(name)}. ${QUOTE_IT}`, place);
    this.bytes += anchor.bytes;
    if (this.bytes > limits.expandedBytes) {
      throw new Refusal(
        `Aliases expand the file past the limit of ${limits.expandedBytes / MEGABYTE} MB. Use fewer.`,
        place,
      );
    }
    this.aliased.add(anchor.tree.place);
    return anchor.tree;
  }

  private fields(map: YAMLMap.Parsed): Map<string, Tree> {
    const fields = new Map<string, Tree>();
    const merged: Tree[] = [];
    for (const { key, value } of map.items) {
      const keyPlace = this.place(key.range[0], key.range[1]);
      if (!isScalar(key)) throw new Refusal(`A key must be plain text. ${QUOTE_IT}`, keyPlace);
      const name = key.source.trim();
      const field: Tree = value ? this.value(value) : { kind: 'leaf', place: keyPlace, value: null };
      const earlier = fields.get(name)?.keyPlace;
      this.bytes += name.length;
      if (name === '<<') merged.push(...(field.kind === 'list' ? field.items : [field]));
      else if (!earlier)
        fields.set(name, { ...field, keyPlace, place: isEmpty(field) ? keyPlace : field.place });
      else
        this.report.error(
          keyPlace,
          `${quote(name)} is already set on line ${earlier.line}. Keep one, or start a new entry with "-".`,
        );
      if (name === 'brief' && isScalar(value) && value.type === 'PLAIN') this.checkCut(value);
    }
    for (const source of merged) {
      if (source.kind !== 'map')
        throw new Refusal('"<<" takes an alias of a map, as in "<<: *defaults".', source.place);
      for (const [name, field] of source.fields) if (!fields.has(name)) fields.set(name, field);
    }
    return fields;
  }

  /** YAML ends unquoted text at " #", which in a brief is more often an issue number than a comment. */
  private checkCut({ range: [, end], source }: Scalar.Parsed): void {
    const after = /([ \t]*|\s+(?=#\d))#(.*)/y;
    after.lastIndex = end;
    const [, gap, rest] = after.exec(this.text) ?? [];
    if (gap === undefined || rest === undefined || (!source && rest.startsWith(' '))) return;
    const place = this.place(end + gap.length, after.lastIndex);
    const message = `YAML cuts this brief at the "#" and drops ${quote(`#${rest}`)}. Put the brief in quotes; a comment goes on its own line.`;
    if (/^\S/.test(rest) || (gap === ' ' && /^ \d/.test(rest))) this.report.error(place, message);
    else if (gap === ' ') this.report.notice(place, message);
  }

  private place(start: number, end = Infinity): Place {
    const { line, col } = this.lines.linePos(start);
    const lineEnd = (this.lines.lineStarts[line] ?? this.text.length + 1) - 1;
    return { file: this.file, line, column: col, length: Math.max(1, Math.min(end, lineEnd) - start) };
  }
}
