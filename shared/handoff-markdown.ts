const longestRun = (text: string) => text.matchAll(/`+/g).reduce((most, [run]) => Math.max(most, run.length), 0);

/** A code block that nothing in `text` can close. */
export function fenced(text: string, language = 'text'): string {
  const fence = '`'.repeat(Math.max(3, longestRun(text) + 1));
  return `${fence}${language}\n${text}\n${fence}`;
}

export const onOneLine = (text: string): string => text.replaceAll(/\s+/g, ' ').trim();

/** A code span that nothing in `text` can close. */
export function code(text: string): string {
  const ticks = '`'.repeat(longestRun(text) + 1);
  const space = ticks.length > 1 ? ' ' : '';
  return ticks + space + onOneLine(text) + space + ticks;
}
