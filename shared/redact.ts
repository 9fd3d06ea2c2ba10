const MASK = '[redacted]';

const SECRET_NAME = 'password|passwd|passphrase|secret|api[_-]?key|access[_-]?key|private[_-]?key|token';

/** Values that only point at a secret, or are a type in source code. */
const HARMLESS_VALUE =
  /^(?:[$<{%[]|(?:string|number|boolean|str|null|none|undefined|true|false|await|new)\b|(?:process\.env|os\.environ)|[\w.]+\()/i;

const maskUnlessHarmless = (whole: string, before: string, value: string) =>
  HARMLESS_VALUE.test(value) ? whole : before + MASK;

// Text is redacted while it still streams in, so each pattern also matches the start of its secret. Repeats that come
// before a possible mismatch are bounded, which keeps the cost linear.
const RULES: ((text: string) => string)[] = [
  (text) =>
    text.replace(
      /-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----[\s\S]*?(?:-----END [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----|$)/g,
      '[redacted private key]',
    ),
  (text) =>
    text.replace(/\b(?:AIza[\w-]{4,}|ya29\.[\w.-]{4,}|GOCSPX-[\w-]{4,}|1\/\/0[\w-]{12,}|AQ\.[\w-]{20,})/g, MASK),
  (text) => text.replace(/\b(?:gh[pousr]_\w{20,}|github_pat_\w{20,}|sk-[\w-]{24,}|xox[abprs]-[\w-]{10,})/g, MASK),
  (text) => text.replace(/\b(?:A[KS]IA[A-Z0-9]{16}\b|npm_[A-Za-z0-9]{30,})/g, MASK),
  (text) =>
    text.replace(
      /\b(authorization\\?["']?\s{0,4}[:=]\s{0,4}\\?["']?(?:bearer|basic|token) +)([^\s"'\\]+)/gi,
      maskUnlessHarmless,
    ),
  (text) => text.replace(/\b(bearer +)(?=[\w.~+/-]{0,64}\d|[\w.~+/-]{20})[\w.~+/-]{8,}=*/gi, `$1${MASK}`),
  (text) => text.replace(/(:\/\/[^\s/:@]{0,256}:)([^\s/]{1,256})(?=@)/g, maskUnlessHarmless),
  (text) =>
    text.replace(
      new RegExp(
        `((?:${SECRET_NAME})(?:_key)?\\\\?["']?\\s{0,4}(?::=|=>|[:=])\\s{0,4}\\\\?(["']))((?:(?!\\\\?\\2).){1,512})`,
        'gi',
      ),
      (whole, before: string, _quote, value: string) => maskUnlessHarmless(whole, before, value),
    ),
  // Without quotes, `token = next` is ordinary code, so only the forms of shells, URLs and config files count.
  (text) =>
    text.replace(
      new RegExp(
        `((?:${SECRET_NAME})(?:_key)?=(?![=>])|--password +|(?:password|passwd|secret|api[_-]?key)(?:: +| += +(?=[^\\s.(\\[]{0,64}\\d)))([^\\s"'&;,\\\\]+)`,
        'gi',
      ),
      maskUnlessHarmless,
    ),
];

/** Masks keys, tokens, passwords and URL credentials. It goes by their usual shapes, so it cannot find every secret. */
export const redact = (text: string): string => RULES.reduce((result, rule) => rule(result), text);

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
