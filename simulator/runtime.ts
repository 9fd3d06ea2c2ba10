import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { type JsonObject, parseObject } from '#shared/json.ts';
import { DIR_VARIABLE, geminiDirOf, scenarioFile } from './layout.ts';
import { type Log, startLog } from './log.ts';
import { Output } from './output.ts';
import type { Scenario } from './scenario.ts';

/** A hang has an end, so that a failed test leaves no process behind for good. */
export const HANG_MS = 10 * 60_000;

/** What every part of one simulator process shares. */
export interface Runtime {
  /** The scenario when the process started. */
  scenario: Scenario;
  latestScenario(): Scenario;
  version: string;
  /** Whether the simulated agy is this version or later. */
  since(version: string): boolean;
  geminiDir: string;
  out: Output;
  log: Log;
}

export function startRuntime(): Runtime {
  const dir = process.env[DIR_VARIABLE];
  if (!dir) {
    console.error('simulator: start it through the launcher that installSimulator() writes.');
    process.exit(2);
  }
  // Real agy would not pass these on, so a hook must not come to rely on them.
  delete process.env[DIR_VARIABLE];
  delete process.env.ELECTRON_RUN_AS_NODE;
  delete process.env.NODE_COMPILE_CACHE;

  const latestScenario = () => JSON.parse(readFileSync(scenarioFile(dir), 'utf8')) as Scenario;
  const scenario = latestScenario();
  const version = scenario.version ?? '1.5.14';
  const env = Object.fromEntries((scenario.logEnv ?? []).map((name) => [name, process.env[name]]));
  const start = { pid: process.pid, argv: process.argv.slice(2), cwd: process.cwd(), env };
  if (scenario.ignoreCancel) process.on('SIGINT', () => {}).on('SIGTERM', () => {});
  return {
    scenario,
    latestScenario,
    version,
    since: (other) => rank(version) >= rank(other),
    geminiDir: geminiDirOf(dir, scenario),
    out: new Output(scenario),
    log: scenario.log === false ? () => {} : startLog(dir, start),
  };
}

const rank = (version: string) => version.split('.').reduce((sum, part) => sum * 1000 + parseInt(part), 0);

/** Lines of stdin, logged as they arrive rather than when they are taken. Null is one that is not a JSON object. */
export async function* stdinMessages(sim: Runtime): AsyncGenerator<JsonObject | null> {
  const lines = createInterface({ input: process.stdin, crlfDelay: Infinity });
  lines.on('line', (line) => sim.log('stdin', parseObject(line) ?? line));
  for await (const line of lines) if (line.trim()) yield parseObject(line);
}

export async function lingerIfAsked(sim: Runtime): Promise<void> {
  if (sim.scenario.neverExit) await sleep(HANG_MS);
}
