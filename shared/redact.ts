const MASK = '[redacted]';

const PASSWORD_NAME = 'password|passwd|passphrase|_pass|_pwd|secret|api[_-]?key';
const SECRET_NAME = `(?:${PASSWORD_NAME}|(?:secret|access|private)[_-]?key|token)`;

/** Whole values that only point at a secret, are a type or a call in source code, or are already masked. */
const HARMLESS_VALUE =
  /^(?:\$[A-Z_][A-Z0-9_]*$|\$[a-z_]+$|\$[{(]|\{\{|\{[\w.]*\}$|<[\w -]+>?$|%\w+%$|\[redacted|(?:string|number|boolean|str|null|None|undefined|true|false|await|new)\W{0,4}$|process\.env|os\.environ|[\w.]+\()/;

/** Tokens that their prefix gives away. Google's are looked for even straight after a colour code or an escape. */
const TOKENS = [
  /AIza[\w-]{8,}|\bAIza[\w-]{4,}|ya29\.[\w.-]{4,}|GOCSPX-[\w-]{4,}|1\/\/0[\w-]{12,}|\bAQ\.[\w-]{20,}/g,
  /gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}|\bsk-[\w-]{24,}|xox[abprs]-[\w-]{10,}/g,
  /A[KS]IA[A-Z0-9]{16}\b|npm_[A-Za-z0-9]{30,}/g,
];

/** The body of a PEM block, in lines or with its line ends escaped. A header that is only mentioned has none. */
const PRIVATE_KEY =
  /(-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[rn]){0,8})(?:[A-Za-z-]{4,12}: [^\n\\]{1,80}(?:\s|\\[rn]){1,8}){0,4}[A-Za-z0-9+/=]{16}(?:[A-Za-z0-9+/=]|(?:\r?\n|\\[rn])[ \t+]{0,16}(?=[A-Za-z0-9+/=]{1,100}(?:[\r\n\\]|$))| (?=[A-Za-z0-9+/=]{16})){0,20000}/g;

const QUOTE = String.raw`\\?["']`;
const BARE = String.raw`[^\s"'&;,\\]+`;

/** Each has the groups `before` and `value`. Repeats that come before a possible mismatch are bounded, to keep the cost linear. */
const LABELLED = [
  String.raw`(?<before>authorization(?:${QUOTE})?\s{0,4}[:=]\s{0,4}(?:${QUOTE})?(?:bearer|basic|token) +)(?<value>${BARE})`,
  String.raw`(?<before>\bbearer +)(?=[\w.~+/-]{0,64}\d|[\w.~+/-]{20})(?<value>[\w.~+/-]{8,}=*)`,
  String.raw`(?<before>://[^\s/:@]{0,256}:)(?<value>[^\s/]{1,256})(?=@)`,
  String.raw`(?<before>https?://)(?<value>[\w-]{20,256})(?=@)`,
  String.raw`(?<before>(?:${SECRET_NAME}(?:${QUOTE})?\s{0,4}(?::=|=>|[:=])\s{0,4}|--[\w-]{0,20}${SECRET_NAME} )\\?(?<quote>["']))(?<value>(?:(?!\\?\k<quote>).){1,512})`,
  // Without quotes, `token = next` is ordinary code, so only the forms of shells, URLs and config files count.
  String.raw`(?<before>${SECRET_NAME}=(?![=>])|--[\w-]{0,20}${SECRET_NAME} (?!-))(?<value>${BARE})`,
  String.raw`(?<before>(?:${PASSWORD_NAME})(?:\*\*)?(?::(?:\*\*)? {1,8}| {1,8}= {1,8}(?=[^\s.(\[]{0,64}\d)))(?<value>${BARE})`,
  String.raw`(?<before>\bcurl [^\n]{0,200}?(?:-u|--user) (?:${QUOTE})?[^\s:]{1,100}:)(?<value>${BARE})`,
  String.raw`(?<before>\bmysql\w{0,8} [^\n]{0,200}?(?<= )-p(?!\d+\b)(?:${QUOTE})?)(?<value>${BARE})`,
].map((source) => new RegExp(source, 'gi'));

function maskLabelled(...match: unknown[]): string {
  const { before, value } = match.at(-1) as { before: string; value: string };
  return before + (HARMLESS_VALUE.test(value) ? value : MASK);
}

/**
 * Masks keys, tokens, passwords and URL credentials. It goes by their usual shapes, so it cannot find every secret.
 * Text is redacted while it still streams in, so most patterns also match the start of their secret.
 */
export function redact(text: string): string {
  const withoutTokens = TOKENS.reduce(
    (rest, token) => rest.replace(token, MASK),
    text.replace(PRIVATE_KEY, `$1${MASK}`),
  );
  return LABELLED.reduce((rest, pattern) => rest.replace(pattern, maskLabelled), withoutTokens);
}

const SECRET_KEY = new RegExp(`(?:${SECRET_NAME}|authorization)$`, 'i');

/** A copy of any JSON value with every string redacted, and with what is stored under a secret's name masked whole. */
export function redactDeep<Value>(value: Value, redactText = redact): Value {
  if (typeof value === 'string') return redactText(value) as Value;
  if (Array.isArray(value)) return value.map((item: unknown) => redactDeep(item, redactText)) as Value;
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value).map(([key, inner]: [string, unknown]) => [
    key,
    typeof inner === 'string' && SECRET_KEY.test(key) ? MASK : redactDeep(inner, redactText),
  ]);
  return Object.fromEntries(entries) as Value;
}
