import MarkdownIt, { type Token } from 'markdown-it';
import { type ComponentChild, h, type VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { FileLink } from './file-link.tsx';

// Without its rule, an image is a link to it, which loads nothing.
const parser = new MarkdownIt({ html: false, linkify: true, breaks: true }).disable('image');
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });

/** A path, and perhaps a line after it as `:12` or `#L12`. */
const FILE = /^((?:[a-z]:[\\/])?[^:#]+)(?:(?::|#L)(\d+).*)?$/i;
/** Code in backticks is taken for a file when it has an extension, and a folder or a line. */
const FILE_IN_CODE = /^[\w@./-]*(\/[\w@.-]*\.[a-z]\w*|\.[a-z]\w*:\d+)[\d:-]*$/i;

/** Builds elements from the parser's tokens, so an agent's text is never read as HTML. */
export function Markdown({ text }: { text: string }): VNode {
  return useMemo(() => <div class="markdown">{build(parser.parse(text, {}).values())}</div>, [text]);
}

/** Takes tokens up to the one that closes the current element. */
function build(tokens: Iterator<Token, undefined>, inLink = false): ComponentChild[] {
  const nodes: ComponentChild[] = [];
  for (let token = tokens.next().value; token && token.nesting !== -1; token = tokens.next().value) {
    if (token.nesting === 0) nodes.push(leaf(token, inLink));
    else nodes.push(container(token, build(tokens, inLink || token.tag === 'a')));
  }
  return nodes;
}

function container(token: Token, children: ComponentChild[]): ComponentChild {
  if (token.hidden) return children;
  if (token.tag !== 'a') return h(token.tag, { start: token.attrGet('start') ?? undefined }, children);

  const href = String(token.attrGet('href'));
  if (!/^https?:\/\//i.test(href)) return fileLink(parser.normalizeLinkText(href), children);
  return (
    <a href={href} title={href}>
      {children}
    </a>
  );
}

function leaf({ type, content, children }: Token, inLink: boolean): ComponentChild {
  switch (type) {
    case 'inline':
      return build((children ?? []).values());
    case 'code_inline': {
      const code = <code>{content}</code>;
      return !inLink && FILE_IN_CODE.test(content) ? fileLink(content, code) : code;
    }
    case 'fence':
    case 'code_block':
      return <pre>{content}</pre>;
    case 'softbreak':
    case 'hardbreak':
      return <br />;
    case 'hr':
      return <hr />;
    default:
      return content;
  }
}

/** A target that is no path, such as `command:…`, leaves only the link's text. */
function fileLink(target: string, children: ComponentChild): ComponentChild {
  const [, path, line] = FILE.exec(target) ?? [];
  if (!path) return children;
  return (
    <FileLink path={path} line={line ? Number(line) : undefined}>
      {children}
    </FileLink>
  );
}
