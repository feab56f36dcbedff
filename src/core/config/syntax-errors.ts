import type { ErrorCode, YAMLError } from 'yaml';
import { printable } from './report.ts';

/** Says what the author most likely did, where the parser says what it met. */
export function explainSyntax({ code, message }: YAMLError): string {
  return SYNTAX[code] ?? `Invalid YAML: ${printable(message.slice(0, 100))}. ${QUOTE_IT}`;
}

export const TOO_DEEP = 'The file is nested too deeply to read, or its brackets do not match.';
export const QUOTE_IT = 'If this is text, put it in quotes, or on its own lines after "|".';
const ALIGN = 'Line up the keys of one entry, and write each as "key: value".';
const SYNTAX: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: 'This line is indented with a tab, which YAML forbids. Indent with spaces.',
  MULTIPLE_DOCS: 'A second YAML document starts here. Remove the "---" and keep one document.',
  BLOCK_AS_IMPLICIT_KEY: `A ": " inside this value starts a new key, or the next line is indented too far. ${QUOTE_IT}`,
  TAG_RESOLVE_FAILED: `YAML reads a leading "!" as a tag. ${QUOTE_IT}`,
  BAD_DQ_ESCAPE: 'In double quotes a backslash starts an escape. Use single quotes, or double the backslash.',
  BAD_INDENT: `The indentation is off here, or a bracket is not closed. ${ALIGN}`,
  MULTILINE_IMPLICIT_KEY: `This line is not a "key: value" pair. ${ALIGN}`,
  RESOURCE_EXHAUSTION: TOO_DEEP,
};
