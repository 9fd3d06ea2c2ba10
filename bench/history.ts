// Usage: npm run bench -- history [CONVERSATIONS...]
import { appendFileSync, existsSync, mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { typedCalls } from '#shared/contract/index.ts';
import { asNumber, parseObject } from '#shared/json.ts';
import { tryToHost } from '../main/serve/host.ts';
import { percentile, runNode, runWithHost, timed } from './support/measure.ts';

const ROUNDS = 3;
const project = resolve(import.meta.dirname, '..');
const tools = join(process.env.GIMBAL_TEST_MATERIAL ?? join(project, '..', 'shared'), 'tools');
const TYPED = [
  'needle4217x',
  'connection',
  'npm run build',
  'src/extension.ts',
  'соединение',
  'vscode.window.show',
  'git commit -m',
  'the error',
];

type Figures = Record<string, string>;

const ms = (value: number) => `${value.toFixed(0)} ms`;
const mb = (bytes: number) => `${(bytes / 1e6).toFixed(0)} MB`;

/** Whole commands from an empty data folder, taking turns with the floor so that all meet the same load. */
async function coldRuns(
  home: string,
  steps: number | null,
): Promise<{ figures: Figures; indexMs: number; dataDir: string }> {
  const dataDir = join(home, 'data');
  const cold = (...args: string[]) => {
    rmSync(dataDir, { recursive: true, force: true });
    const env = { GIMBAL_DATA_DIR: dataDir, GIMBAL_GEMINI_DIR: join(home, '.gemini') };
    return runWithHost(home, [join(project, 'bin', 'gimbal.js'), ...args, '--json'], env);
  };
  const rounds = [];
  while (rounds.length < ROUNDS) {
    const floor = await timed(() => runNode([join(tools, 'parse-floor'), home]));
    const [list, index] = [await cold('history', 'list'), await cold('index')];
    if (parseObject(index.stdout)?.steps !== steps) throw new Error(`Expected ${steps} steps, and got ${index.stdout}`);
    rounds.push({ floor, list, index });
  }
  const [floor = NaN, listMs = NaN, indexMs = NaN] = [
    rounds.map((round) => round.floor),
    rounds.map((round) => round.list.ms),
    rounds.map((round) => round.index.ms),
  ].map((times) => percentile(times, 0.5));
  const peaks = rounds.map((round) => round.index.peaks);
  const figures = {
    'Floor: read and parse': ms(floor),
    'Cold history list': `${ms(listMs)}, ${(listMs / floor).toFixed(1)}x`,
    'Cold index': `${ms(indexMs)}, ${(indexMs / floor).toFixed(1)}x`,
    'Peak memory of index: host': mb(Math.max(...peaks.flat())),
    'Peak memory of index: with the command': mb(
      Math.max(...peaks.map((each) => each.reduce((sum, peak) => sum + peak))),
    ),
  };
  return { figures, indexMs, dataDir };
}

/** As a window meets it: through the contract, with changes in batches. */
async function inRunningHost(home: string, dataDir: string): Promise<Figures> {
  const host = await tryToHost({ dataDir, env: { ...process.env, GIMBAL_GEMINI_DIR: join(home, '.gemini') } });
  if (!host) throw new Error(`Another host holds ${dataDir}.`);
  try {
    const connection = host.core.connect({ door: 'window', env: {} });
    const call = typedCalls(connection);
    await call('history.index', {});
    const snapshot = await timed(() => call('history.cockpit', {}));
    const { cards } = await call('history.cockpit', {});
    const longest = cards.reduce((a, b) => ((b.toolCalls ?? 0) > (a.toolCalls ?? 0) ? b : a)).id;
    const tail = await timed(() => call('history.steps', { id: longest, tail: true }));

    const searches = [];
    for (const text of TYPED) {
      for (let length = 1; length <= text.length; length++)
        searches.push(await timed(() => call('history.search', { query: text.slice(0, length) })));
    }

    await call('history.select', { id: longest });
    await sleep(2500);
    const appends = [];
    for (let round = 0; round < 20; round++) {
      const id = round % 2 === 0 ? longest : (cards[round]?.id ?? longest);
      const line = {
        step_index: 20_000 + round,
        source: 'MODEL',
        type: 'PLANNER_RESPONSE',
        status: 'DONE',
        created_at: new Date().toISOString(),
        content: `reply ${round}`,
      };
      const { promise, resolve: shown } = Promise.withResolvers<void>();
      const stop = connection.subscribe(
        (batch) => JSON.stringify(batch).includes(`"lastReply":"${line.content}"`) && shown(),
      );
      appendFileSync(
        join(home, '.gemini/antigravity-cli/brain', id, '.system_generated/logs/transcript.jsonl'),
        `${JSON.stringify(line)}\n`,
      );
      appends.push(await timed(() => promise));
      stop();
      await sleep(200);
    }
    return {
      [`Search, 95th percentile of ${searches.length} keystrokes`]: ms(percentile(searches, 0.95)),
      'Line appended to card updated, 95th percentile of 20': ms(percentile(appends, 0.95)),
      'All cards to a window': ms(snapshot),
      'Last page of 15,000 steps, first time': ms(tail),
    };
  } finally {
    await host.close();
  }
}

async function main(sizes: number[]): Promise<void> {
  const columns: Record<string, Figures> = {};
  let firstIndexMs;
  for (const size of sizes) {
    const home = mkdtempSync(join(tmpdir(), 'gimbal-bench-'));
    try {
      const made = parseObject(runNode([join(tools, 'make-history'), home, String(size)]));
      const { figures, indexMs, dataDir } = await coldRuns(home, asNumber(made?.steps));
      firstIndexMs ??= indexMs;
      const growth = { [`Cold index against ${sizes[0]}`]: `${(indexMs / firstIndexMs).toFixed(1)}x` };
      for (const [row, figure] of Object.entries({ ...figures, ...growth, ...(await inRunningHost(home, dataDir)) })) {
        (columns[row] ??= {})[`${size} conversations`] = figure;
      }
    } finally {
      rmSync(home, { recursive: true, force: true });
    }
  }
  console.log(
    `History: medians of ${ROUNDS} runs, ${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.version}`,
  );
  console.table(columns);
}

if (existsSync(join(tools, 'make-history')))
  await main(process.argv.length > 2 ? process.argv.slice(2).map(Number) : [500, 5000]);
else console.log(`Skipping the history benchmark: ${tools} has no make-history.`);
