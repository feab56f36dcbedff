import { isMap, isScalar } from 'yaml';
import { parseYaml } from './read-yaml.ts';

/**
 * Sets a key of a top-level section to a plain word, and leaves every other byte as it is.
 * An unusual layout may defeat it, so read the result before saving it.
 */
export function setKey(text: string, section: string, key: string, word: string): string {
  const document = parseYaml(text);
  const [map, value] = [document.get(section, true), document.getIn([section, key], true)];
  const lineEnd = text.includes('\r\n') ? '\r\n' : '\n';
  const field = `${key}: ${word}`;
  const put = (insertion: string, start: number, end = start): string =>
    text.slice(0, start) + insertion + text.slice(end);

  if (isScalar(value) && value.range) {
    const [start, end] = value.range;
    return put(start === end ? ` ${word} ` : word, start, end);
  }
  if (isScalar(map) && map.range) return put(` { ${field} } `, map.range[0], map.range[1]);
  if (!isMap(map) || !map.range)
    return `${text.trimEnd()}${lineEnd.repeat(2)}${section}:${lineEnd}  ${field}${lineEnd}`;
  const [start] = map.range;
  if (map.flow) return put(` ${field},`, start + 1);
  return put(field + lineEnd + ' '.repeat(start - text.lastIndexOf('\n', start) - 1), start);
}
