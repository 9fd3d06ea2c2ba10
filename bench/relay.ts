// What the guard adds to each tool call: a shell, the relay, the socket and the policy.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { findOnPath } from '../main/agy/locate.ts';
import { Guard } from '../main/guard/guard.ts';
import { openAddedFolder } from '../main/guard/hooks/folder.ts';
import { openDatabase } from '../main/store/database.ts';
import { ProcessLedger } from '../main/store/process-ledger.ts';
import { createSettings } from '../main/store/settings.ts';
import { Values } from '../main/store/values.ts';

const ROUNDS = 100;

const dataDir = mkdtempSync(join(tmpdir(), 'gimbal-bench-'));
const db = openDatabase(dataDir);
const emit = () => {};
const guard = new Guard({
  db,
  dataDir,
  ledger: new ProcessLedger(db),
  settings: createSettings(new Values(db), emit).current,
  emit,
});
const scope = { cwd: process.cwd(), project: process.cwd(), mode: 'bypass', env: process.env } as const;
const input = JSON.stringify({
  toolCall: { name: 'run_command', args: { CommandLine: 'cd shared && npm test | tail -n 20' } },
});

async function relayThrough(name: string, curl: string | undefined) {
  const hooks = await guard.openHooks('acp', process.env, async ({ call }) => {
    const { decision, reason } = await guard.judge(call, scope);
    return { kind: decision, reason };
  });
  const { dir } = await openAddedFolder(join(dataDir, name), { ...hooks, curl }, null);
  const file = JSON.parse(readFileSync(join(dir, '.agents', 'hooks.json'), 'utf8')) as {
    gimbal: { PreToolUse: [{ hooks: [{ command: string }] }] };
  };
  return async () => {
    const { stdout } = await execa('sh', ['-c', file.gimbal.PreToolUse[0].hooks[0].command], { input });
    if (!stdout.includes('auto_approve')) throw new Error(`The relay answered ${stdout}`);
  };
}

const curl = findOnPath('curl', process.env);
const cases = Object.entries({
  'empty Node script': () => execa(process.execPath, ['-e', '']),
  ...(curl && { 'round trip, sh and curl': await relayThrough('curl', curl) }),
  'round trip, without curl': await relayThrough('runtime', undefined),
}).map(([name, run]) => ({ name, run, times: [] as number[] }));

// The cases take turns, so that a busy moment slows them alike.
for (let round = 0; round < ROUNDS; round++) {
  for (const { run, times } of cases) {
    const start = performance.now();
    await run();
    times.push(performance.now() - start);
  }
}

const median = (times: number[] = []) => times.toSorted((a, b) => a - b)[ROUNDS / 2] ?? Number.NaN;
const floor = median(cases[0]?.times);
console.log(`Hook relay, median of ${ROUNDS}. Target: below 1× with curl.`);
console.table(
  cases.map(({ name, times }) => ({
    name,
    ms: median(times).toFixed(1),
    ratio: `${(median(times) / floor).toFixed(2)}×`,
  })),
);
await guard.close();
rmSync(dataDir, { recursive: true });
