import { escape as escapeForUrl } from 'node:querystring';

export const MASK = '•••';
/** Shorter values, such as `true` or a port, would blot out ordinary text. */
const MIN_LENGTH = 8;
/** How much of a secret gives it away in a text that was cut short. */
const MIN_STUB_LENGTH = 4;
const SECRET_NAME =
  /KEY|TOKEN|SECRET|(?<!ASK)PASS|_PWD|CREDENTIAL|AUTH(?!OR)|AUTHORIZATION|DSN|PRIVATE|SALT|COOKIE|WEBHOOK/i;
const RANDOM_RUN = /(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{20}/i;
const PASSWORD_IN_URL = /:\/\/[^/\s:]*:([^/\s@]+)@/;

/** Values that Fleet must never store or show. */
export class Secrets {
  /** Longest first, so that a secret that holds another is masked whole. */
  private values: string[] = [];

  add(...values: string[]): void {
    // A program may print a key of several lines with other line ends, or a password inside JSON or a URL.
    const usable = values
      .flatMap((value) => [value, ...value.split(/\r?\n/)])
      .filter((value) => value.length >= MIN_LENGTH)
      .flatMap((value) => [value, JSON.stringify(value).slice(1, -1), escapeForUrl(value)]);
    this.values = [...new Set([...this.values, ...usable])].sort((a, b) => b.length - a.length);
  }

  /** Picks out the variables that look like credentials, by their name or a password in a URL. */
  addCredentialsIn(variables: NodeJS.Dict<string>): void {
    for (const [name, value = ''] of Object.entries(variables)) {
      this.add(PASSWORD_IN_URL.exec(value)?.[1] ?? '');
      if (SECRET_NAME.test(name) && !/_(FILE|SOCK|PATH|DIR)$/.test(name)) this.add(value);
    }
  }

  /** In an env file, a value that looks random is a secret too, whatever its name. */
  addEnvFile(variables: NodeJS.Dict<string>): void {
    this.addCredentialsIn(variables);
    for (const value of Object.values(variables)) if (value && RANDOM_RUN.test(value)) this.add(value);
  }

  /** Also masks the start of a secret that was cut off with an ellipsis, as in a one-line reason. */
  mask(text: string): string {
    const pieces = this.values.reduce((masked, value) => masked.replaceAll(value, MASK), text).split('…');
    return pieces.map((piece, index) => (index < pieces.length - 1 ? this.maskStub(piece) : piece)).join('…');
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
      const earliest = this.earliestAcross(text, cut);
      moved = earliest < cut;
      cut = earliest;
    }
    return [this.mask(text.slice(0, cut)), text.slice(cut)];
  }

  private maskStub(text: string): string {
    const start = this.earliestAcross(text, text.length);
    return text.length - start >= MIN_STUB_LENGTH ? text.slice(0, start) + MASK : text;
  }

  private earliestAcross(text: string, cut: number): number {
    return Math.min(cut, ...this.values.map((value) => startAcross(text, cut, value)));
  }
}

/** Where the secret, or as much of it as has arrived, begins before `cut` and runs past it. */
function startAcross(text: string, cut: number, secret: string): number {
  for (let at = Math.max(0, cut - secret.length + 1); at < cut; at++) {
    if (text[at] === secret[0] && secret.startsWith(text.slice(at, at + secret.length))) return at;
  }
  return cut;
}
