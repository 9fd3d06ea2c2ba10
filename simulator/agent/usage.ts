import type { Usage } from '../scenario.ts';

export const NO_USAGE: Usage = { input: 0, cacheRead: 0, output: 0, thinking: 0 };

export const addUsage = (a: Usage, b: Usage): Usage => ({
  input: a.input + b.input,
  cacheRead: a.cacheRead + b.cacheRead,
  output: a.output + b.output,
  thinking: a.thinking + b.thinking,
});

export const tokensIn = (text: string): number => Math.ceil(text.length / 4);

/** A first call pays for the unseen system prompt; later ones find the context in the cache. */
export function estimateUsage(contextTokens: number, reply: string, thinking: string): Usage {
  return {
    input: contextTokens ? 900 : 12_000,
    cacheRead: contextTokens,
    output: 10 + tokensIn(reply) + tokensIn(thinking),
    thinking: tokensIn(thinking),
  };
}
