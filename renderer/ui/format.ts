const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

/** Making a formatter costs far more than using it, so each is made once, when it is first needed. */
function dateFormat(options: Intl.DateTimeFormatOptions): (time: number) => string {
  let formatter: Intl.DateTimeFormat | undefined;
  return (time) => (formatter ??= new Intl.DateTimeFormat(undefined, options)).format(time);
}

const formatMonth = dateFormat({ month: 'short', year: 'numeric' });

export const formatTime = dateFormat({ dateStyle: 'medium', timeStyle: 'short' });

export function formatAge(time: number, now: number): string {
  const age = now - time;
  if (age < MINUTE) return 'now';
  if (age < HOUR) return `${Math.floor(age / MINUTE)}m`;
  if (age < DAY) return `${Math.floor(age / HOUR)}h`;
  if (age < 30 * DAY) return `${Math.floor(age / DAY)}d`;
  return formatMonth(time);
}

const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });

export const formatCompact = (count: number): string => compact.format(count).replace('K', 'k');

/** `path` without `folder`, or as it is when it lies elsewhere. */
export function relativeTo(folder: string | null, path: string): string {
  if (!folder || !path.startsWith(folder)) return path;
  const rest = path.slice(folder.length);
  return /^[\\/]./.test(rest) ? rest.slice(1) : path;
}

export function withTilde(home: string, path: string): string {
  return relativeTo(home, path) === path ? path : `~${path.slice(home.length)}`;
}

/** Spells out the characters that could make a command read differently from how it runs. */
export const revealHidden = (text: string): string =>
  text.replaceAll(
    /(?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu,
    (character) => `‹U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}›`,
  );

/** What a program printed, without the escapes that colour a terminal or move its cursor. */
export const plainOutput = (text: string): string =>
  // oxlint-disable-next-line no-control-regex -- escapes are made of control characters
  text.replaceAll(/\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)/g, '').trimEnd();
