import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1] ?? NaN;
}

export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export function runNode(args: string[], env: NodeJS.ProcessEnv = {}): string {
  const run = spawnSync(process.execPath, args, {
    env: { ...process.env, ...env },
    encoding: 'utf8',
    maxBuffer: 2 ** 30,
  });
  if (run.status !== 0) throw new Error(`${args.join(' ')} failed: ${run.stderr}`, { cause: run.error });
  return run.stdout;
}

// Loaded into every Node process of a command. An empty file is a process that is still running.
// On Linux a process's maxRSS starts at the size of its parent, which here is the benchmark.
const PROBE = `
  if (require('node:worker_threads').isMainThread) {
    const { readFileSync, writeFileSync } = require('node:fs');
    const write = (text) => writeFileSync(require('node:path').join(__dirname, process.pid + '.rss'), text);
    const peakKb = () => process.platform === 'linux'
      ? /VmHWM:\\s*(\\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))[1]
      : process.resourceUsage().maxRSS;
    write('');
    process.on('exit', () => write(String(peakKb() * 1024)));
  }`;

/** Runs a command and waits for the host that it started to exit. `peaks` has each process's peak resident bytes. */
export async function runWithHost(
  scratch: string,
  args: string[],
  env: NodeJS.ProcessEnv,
): Promise<{ ms: number; stdout: string; peaks: number[] }> {
  const dir = mkdtempSync(join(scratch, 'probe-'));
  writeFileSync(join(dir, 'probe.cjs'), PROBE);
  let stdout = '';
  const ms = await timed(
    () => (stdout = runNode(args, { ...env, NODE_OPTIONS: `--require ${JSON.stringify(join(dir, 'probe.cjs'))}` })),
  );
  for (const deadline = Date.now() + 30_000; Date.now() < deadline; await sleep(100)) {
    const peaks = readdirSync(dir).flatMap((name) =>
      name.endsWith('.rss') ? Number(readFileSync(join(dir, name), 'utf8')) : [],
    );
    if (peaks.every((peak) => peak > 0)) return { ms, stdout, peaks };
  }
  throw new Error('The host did not exit within 30 seconds of its command.');
}
