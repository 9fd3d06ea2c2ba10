/** What Antigravity's own windows recorded about a conversation. */
export interface Annotation {
  title: string | null;
  archived: boolean;
  pinned: boolean;
  unread: boolean;
  viewedAt: number | null;
}

const STRING = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/gs;
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t' };

/** An octal or hexadecimal escape is one byte of UTF-8, so the work is done on bytes. */
function unescape(literal: string): string {
  const asBytes = (text: string) => Buffer.from(text).toString('latin1');
  const bytes = asBytes(literal.slice(1, -1)).replaceAll(
    /\\([0-7]{1,3}|x[\da-fA-F]{1,2}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}|.)/gs,
    (_, code: string) => {
      if (/^[0-7]/.test(code)) return String.fromCharCode(parseInt(code, 8));
      if (code.length === 1) return ESCAPES[code] ?? code;
      const value = parseInt(code.slice(1), 16);
      return code.startsWith('x') ? String.fromCharCode(value) : asBytes(String.fromCodePoint(value));
    },
  );
  return Buffer.from(bytes, 'latin1').toString();
}

/** Reads protobuf text. Strings are set aside first, so that a title cannot pass for a field. */
export function parseAnnotation(text: string): Annotation {
  const strings: string[] = [];
  const bare = text.replaceAll(STRING, (literal) => `$${strings.push(literal) - 1}`);
  const flag = (name: string) => new RegExp(`\\b${name}\\s*:\\s*(?:true|True|t|1)\\b`).test(bare);
  const title = strings[Number(/\btitle\s*:\s*\$(\d+)/.exec(bare)?.[1])];
  const view = /\blast_user_view_time\s*:?\s*[{<]([^}>]*)/.exec(bare)?.[1] ?? '';
  const part = (name: string) => Number(new RegExp(`${name}\\s*:\\s*(\\d+)`).exec(view)?.[1] ?? 0);
  return {
    title: (title && unescape(title).trim()) || null,
    archived: flag('archived'),
    pinned: flag('pinned'),
    unread: flag('marked_as_unread'),
    viewedAt: part('seconds') * 1000 + Math.floor(part('nanos') / 1e6) || null,
  };
}
