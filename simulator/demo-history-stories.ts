// The demo's invented past. Ages are in hours.
import type { Product } from '#shared/history.ts';

export type ProjectName = 'tabsplit' | 'trailhead' | 'ledger-api';

interface Repository {
  files: string[];
  testCommand: string;
  /** Oldest first. Each changes one file. */
  commits: [age: number, message: string, file: string][];
}

export const REPOSITORIES: Record<ProjectName, Repository> = {
  tabsplit: {
    files: ['src/split.js', 'src/format.js', 'test/split.test.js', 'README.md'],
    testCommand: 'node --test',
    commits: [],
  },
  trailhead: {
    files: ['src/map/tiles.ts', 'src/map/cache.ts', 'src/routes/planner.ts', 'src/sync/queue.ts', 'src/ui/theme.ts'],
    testCommand: 'npm test',
    commits: [
      [60, 'Evict the oldest tiles first', 'src/map/cache.ts'],
      [20, 'Raise the contrast of trail markers', 'src/ui/theme.ts'],
      [4, 'Retry uploads with backoff', 'src/sync/queue.ts'],
      [2, 'Cap the zoom level at 17', 'src/map/tiles.ts'],
    ],
  },
  'ledger-api': {
    files: ['ledger/invoices.py', 'ledger/webhooks.py', 'ledger/db.py', 'tests/test_invoices.py'],
    testCommand: 'pytest -q',
    commits: [
      [90, 'Index invoices by customer', 'ledger/db.py'],
      [40, 'Reject webhooks older than five minutes', 'ledger/webhooks.py'],
      [8, 'Round tax per line', 'ledger/invoices.py'],
    ],
  },
};

export interface Story {
  title: string;
  product: Product;
  project: ProjectName | null;
  model: string;
  age: number;
  /** The first turn and the last. Routine turns between them bring the compactions about. */
  turns: [prompt: string, reply: string][];
  compactions?: number;
  /** How full its context ends up, in tokens. */
  fillTo?: number;
  subagents?: [role: string, task: string, report: string][];
  /** It ends on this question instead of the last reply. */
  question?: string;
  annotation?: string;
}

const [FLASH, PRO] = ['Gemini 3.8 Flash (High)', 'Gemini 3.1 Pro (High)'];

export const STORIES: Story[] = [
  {
    title: 'Make webhook delivery idempotent',
    product: 'desktop',
    project: 'ledger-api',
    model: PRO,
    age: 0.1,
    fillTo: 90_000,
    turns: [
      [
        'A customer was charged twice when the provider resent a webhook. Find out why.',
        'The handler creates the payment before it records the event id, so a retry that arrives in between passes the check.',
      ],
      ['Fix it so that a resent event can never be applied twice.', ''],
    ],
    question: 'How long should processed event ids be kept: 30 days, or for good?',
  },
  {
    title: 'Offline maps for long hikes',
    product: 'ide',
    project: 'trailhead',
    model: FLASH,
    age: 5,
    compactions: 7,
    fillTo: 205_000,
    annotation: 'pinned:true',
    turns: [
      [
        'Let people download the map around a route before they lose signal.',
        'Tiles within 2 km of the route are now queued for download, nearest first, with a size estimate up front.',
      ],
      [
        'Downloads stall when the phone locks. Can they resume?',
        'They resume from the last finished tile. A 400 MB region survived three interruptions in the test.',
      ],
    ],
    subagents: [
      [
        'Storage researcher',
        'Compare ways to store map tiles on the device.',
        'One SQLite file for each region is the quickest to delete and the smallest on disk.',
      ],
      [
        'Test writer',
        'Write tests for the tile cache.',
        'Added 14 tests. One found that eviction ignored pinned regions.',
      ],
      [
        'Reviewer',
        'Review the download queue for races.',
        'Cancelling during a retry can leave a half-written tile. Write to a temporary name first.',
      ],
    ],
  },
  {
    title: 'Review how amounts are rounded',
    product: 'cli',
    project: 'tabsplit',
    model: FLASH,
    age: 1.5,
    annotation: 'marked_as_unread:true',
    turns: [
      [
        'Check every place where we round money. Report only.',
        '`addTip` is sound. `splitEvenly` rounds each share by itself, so $100 between three people comes to $99.99.',
      ],
    ],
    subagents: [
      [
        'Edge-case hunter',
        'Look for bills that split badly.',
        'Any total that the group size does not divide loses or gains a cent.',
      ],
    ],
  },
  {
    title: 'Move invoices to the new tax engine',
    product: 'desktop',
    project: 'ledger-api',
    model: PRO,
    age: 50,
    compactions: 11,
    fillTo: 150_000,
    turns: [
      [
        'Move invoice totals to the new tax engine without changing any issued invoice.',
        'Issued invoices now keep a frozen copy of their tax lines, and only drafts go through the new engine.',
      ],
      [
        'I told you earlier that credit notes must keep the original rate.',
        'That instruction is no longer in my context. Credit notes now take the rate from the invoice that they refund.',
      ],
    ],
  },
  {
    title: 'Elevation profile in the route planner',
    product: 'cli',
    project: 'trailhead',
    model: FLASH,
    age: 26,
    compactions: 3,
    fillTo: 120_000,
    turns: [
      [
        'Show an elevation profile under the planned route.',
        'The profile is drawn from samples 50 m apart and follows the marker as you drag it.',
      ],
      [
        'Total ascent looks too high on flat trails.',
        'GPS noise was counted as climbing. Changes under 3 m are now ignored.',
      ],
    ],
  },
  {
    title: 'Format euros and yen',
    product: 'ide',
    project: 'tabsplit',
    model: FLASH,
    age: 30,
    fillTo: 45_000,
    turns: [
      [
        'What would it take to show amounts in euros and yen?',
        '`formatCents` already takes a currency. Yen has no minor unit, so dividing by 100 is wrong for it.',
      ],
      ['Leave yen for later, but note it down.', 'Noted. Euros work as they are.'],
    ],
  },
  {
    title: 'Тёмная тема для карты',
    product: 'desktop',
    project: 'trailhead',
    model: PRO,
    age: 1,
    turns: [
      [
        'Сделай тёмную тему для карты, чтобы не слепила ночью.',
        'Готово: тема включается после заката, а тропы остаются контрастными.',
      ],
    ],
  },
  {
    title: 'Rebase or merge for a shared branch',
    product: 'cli',
    project: null,
    model: FLASH,
    age: 75,
    turns: [
      [
        'Two of us share a feature branch. Should we rebase or merge main into it?',
        'Merge while it is shared, since a rebase rewrites commits that the other person has. Tidy it once, just before review.',
      ],
    ],
  },
  {
    title: 'Try a GraphQL gateway',
    product: 'desktop',
    project: 'ledger-api',
    model: PRO,
    age: 200,
    annotation: 'archived:true',
    turns: [
      [
        'Sketch a GraphQL gateway in front of the invoice endpoints.',
        'It works, but every list needs a batching layer, and there is only one client. I would stay with REST.',
      ],
    ],
  },
];

/** `{file}` stands for a file of the project. */
export const ROUTINE_TURNS: [prompt: string, reply: string][] = [
  [
    'Add tests for the failure paths in {file}.',
    'Added cases for a timeout, an empty response and a partial write. All pass.',
  ],
  [
    '{file} is getting long. Tidy it without changing behaviour.',
    'Split the long function in three and removed a branch that could never run.',
  ],
  [
    'What happens in {file} when the input is empty?',
    'It failed on the first element. It now returns early, and a test covers that.',
  ],
  ['Make the error messages in {file} say what to do next.', 'Each of them now names the cause and the way out.'],
  ['Is anything in {file} slow on large inputs?', 'One lookup inside a loop was quadratic. It uses a map now.'],
  [
    'Run everything again and fix what broke.',
    'One test relied on the old order of results. I fixed it, and the suite passes.',
  ],
  [
    'Log enough in {file} to debug this in production.',
    'It logs the request id and the outcome, and nothing personal.',
  ],
];
