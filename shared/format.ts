export const DAY_MS = 86_400_000;

let countFormat: Intl.NumberFormat | undefined;

/** A thread's first formatter takes 15 ms to make, and most counts need none. */
export function formatCount(count: number): string {
  if (Number.isInteger(count) && count < 1000 && count > -1000) return String(count);
  return (countFormat ??= new Intl.NumberFormat('en')).format(count);
}

export const plural = (count: number, one: string, many = `${one}s`): string =>
  `${formatCount(count)} ${count === 1 ? one : many}`;

export const baseName = (path: string): string => path.split(/[\\/]/).findLast(Boolean) ?? path;

/** "a, b, c and 4 more". */
export function someOf(names: string[], most = 3): string {
  const shown = names.slice(0, most).join(', ');
  return names.length > most ? `${shown} and ${names.length - most} more` : shown;
}

/** One line of at most `length` characters. */
export function oneLine(text: string, length = 100): string {
  const flat = text
    .trimStart()
    .slice(0, length * 4)
    .replaceAll(/\s+/g, ' ')
    .trimEnd();
  return flat.length <= length ? flat : `${flat.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

/** The two largest units of a span, as in `4d 10h` and `9m 05s`. */
export function formatSpan(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const [minutes, hours, days] = [60, 3600, 86_400].map((unit) => Math.floor(seconds / unit));
  const two = (count = 0) => String(count % 60).padStart(2, '0');
  if (days) return `${days}d ${(hours ?? 0) % 24}h`;
  if (hours) return `${hours}h ${two(minutes)}m`;
  return minutes ? `${minutes}m ${two(seconds)}s` : `${seconds}s`;
}

export function formatDuration(ms: number): string {
  // Transcripts time steps in whole seconds, so a difference of 0 is anything under one.
  if (ms < 0.5) return '<1s';
  if (ms < 999.5) return `${Math.round(ms)}ms`;
  if (ms < 9950) return `${(ms / 1000).toFixed(1)}s`;
  return formatSpan(Math.round(ms / 1000) * 1000);
}
