// The sample repository: a bill splitter that loses a cent. The demo's script edits these very lines.

export const ROUNDED_SHARES = `  const share = Math.round(totalCents / people);
  return Array.from({ length: people }, () => share);`;

export const SPLIT_SIGNATURE = 'export function splitEvenly(totalCents, people) {\n';

export const TIP_TEST_OPENING = "test('adds a tip";

const SPLIT = `/** Splits a bill into one share for each person. Amounts are whole cents. */
${SPLIT_SIGNATURE}${ROUNDED_SHARES}
}

/** The bill with a tip on top, to the nearest cent. */
export function addTip(totalCents, percent) {
  return totalCents + Math.round((totalCents * percent) / 100);
}
`;

const SPLIT_TEST = `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { addTip, splitEvenly } from '../src/split.js';

test('splits a bill that divides evenly', () => {
  assert.deepEqual(splitEvenly(9000, 3), [3000, 3000, 3000]);
});

test('shares always add up to the bill', () => {
  const paid = splitEvenly(10000, 3).reduce((sum, share) => sum + share);
  assert.equal(paid, 10000);
});

${TIP_TEST_OPENING} to the nearest cent', () => {
  assert.equal(addTip(4250, 15), 4888);
});
`;

const FORMAT = `/** Cents as people read them, such as $12.50. */
export function formatCents(cents, currency = 'USD') {
  return new Intl.NumberFormat('en-US', { style: 'currency', currency }).format(cents / 100);
}
`;

const FORMAT_TEST = `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { formatCents } from '../src/format.js';

test('formats cents as money', () => {
  assert.equal(formatCents(1250), '$12.50');
});
`;

const README = `# tabsplit

Splits a restaurant bill between friends. Run the tests with \`node --test\`.

This is Gimbal's sample project: change it as you like.
`;

const PACKAGE = { name: 'tabsplit', version: '0.3.0', private: true, type: 'module', scripts: { test: 'node --test' } };

/** Oldest first. */
export const DEMO_COMMITS: { message: string; files: Record<string, string> }[] = [
  {
    message: 'Start tabsplit',
    files: { 'README.md': README, 'package.json': `${JSON.stringify(PACKAGE, null, 2)}\n`, '.gitignore': '.env\n' },
  },
  { message: 'Format cents as money', files: { 'src/format.js': FORMAT, 'test/format.test.js': FORMAT_TEST } },
  { message: 'Split a bill and add a tip', files: { 'src/split.js': SPLIT, 'test/split.test.js': SPLIT_TEST } },
];
