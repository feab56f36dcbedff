const MASK = '•••';
/** Shorter values, such as `true` or a port, would blot out ordinary text. */
const MIN_LENGTH = 8;
const SECRET_NAME = /KEY|TOKEN|SECRET|PASS|CREDENTIAL|AUTH(?!OR)|DSN|PRIVATE/i;
const PASSWORD_IN_URL = /:\/\/[^/\s:]*:([^/\s@]+)@/;

/** Values that Fleet must never store or show. */
export class Secrets {
  /** Longest first, so that a secret that holds another is masked whole. */
  private values: string[] = [];

  add(...values: string[]): void {
    const usable = values.filter((value) => value.length >= MIN_LENGTH);
    this.values = [...new Set([...this.values, ...usable])].sort((a, b) => b.length - a.length);
  }

  /** Picks out the variables that look like credentials, by their name or a password in a URL. */
  addCredentialsIn(variables: NodeJS.Dict<string>): void {
    for (const [name, value = ''] of Object.entries(variables)) {
      this.add(PASSWORD_IN_URL.exec(value)?.[1] ?? '');
      if (SECRET_NAME.test(name) && !/_(FILE|SOCK|PATH|DIR)$/.test(name)) this.add(value);
    }
  }

  mask(text: string): string {
    return this.values.reduce((masked, value) => masked.replaceAll(value, MASK), text);
  }

  /** A copy of plain data with every text in it masked. */
  maskAll<Value>(value: Value): Value {
    const mask = (_key: string, field: unknown): unknown =>
      typeof field === 'string' ? this.mask(field) : field;
    return JSON.parse(JSON.stringify(value, mask)) as Value;
  }

  /** Splits text that is still arriving into a masked part, and an end that could grow into a secret. */
  splitStream(text: string): [settled: string, unsettled: string] {
    let cut = text.length;
    for (let moved = true; moved;) {
      const earliest = Math.min(cut, ...this.values.map((value) => startAcross(text, cut, value)));
      moved = earliest < cut;
      cut = earliest;
    }
    return [this.mask(text.slice(0, cut)), text.slice(cut)];
  }
}

/** Where the secret, or as much of it as has arrived, begins before `cut` and runs past it. */
function startAcross(text: string, cut: number, secret: string): number {
  for (let at = Math.max(0, cut - secret.length + 1); at < cut; at++) {
    if (text[at] === secret[0] && secret.startsWith(text.slice(at, at + secret.length))) return at;
  }
  return cut;
}
