import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { usageCsv } from './usage.ts';

const row = (project, usd = 0.5) => ({
  day: '2026-12-01',
  project,
  model: null,
  calls: 2,
  tokens: { input: 10, cacheRead: 30, output: 5 },
  cost: { usd, unpricedTokens: usd === null ? 45 : 0, atLeast: false },
});

test('the CSV has a line for each row, and no number for what has no price', () => {
  expect(usageCsv([row('shop'), row('a, "b"', null)]).split('\r\n')).toEqual([
    'day,project,model,calls,input_tokens,cache_read_tokens,output_tokens,cache_hit_rate,api_price_equivalent_usd,unpriced_tokens',
    '2026-12-01,shop,,2,10,30,5,0.7500,0.500000,0',
    '2026-12-01,"a, ""b""",,2,10,30,5,0.7500,unpriced,45',
    '',
  ]);
});

test('no name becomes a formula or another column, whichever separator a spreadsheet splits on', async () => {
  const name = fc.string({ unit: fc.constantFrom(...'=+-@＝;,"\t\r\n a1'.split('')), maxLength: 8 });
  await fc.assert(
    fc.property(name, (project) => {
      const line = usageCsv([row(project)]).replace(/^.*\r\n/, '');
      const [, cell] = /^2026-12-01,("(?:[^"]|"")*"|[^",\r\n]*),,2,10,30,5,0.7500,0.500000,0\r\n$/.exec(line);
      const text = cell.replace(/^"(.*)"$/s, '$1').replaceAll('""', '"');
      expect(text.replaceAll("'", '')).toBe(project);
      for (const part of text.split(/[;\t\r\n]/)) expect(part).not.toMatch(/^[\s"]*[=+\-@＝]/);
    }),
    { seed: 6, numRuns: 1000 },
  );
});
