import { join } from 'node:path';
import type { Environment } from '#shared/contract/call.ts';
import type { AppInfo } from '#shared/contract/desktop.ts';
import { dataDirOf } from '../core/paths.ts';

export const DEMO_FLAG = '--demo';

export interface Launch {
  dataDir: string;
  demo: AppInfo['demo'];
  /** The environment before the demo changed it. */
  givenEnv: Environment;
}

/** Decides where the data lives. For the demo it also points this process at the simulator. */
export async function prepareLaunch(): Promise<Launch> {
  const givenEnv = { ...process.env };
  if (!process.argv.includes(DEMO_FLAG)) return { dataDir: dataDirOf(givenEnv), demo: null, givenEnv };

  const [{ prepareDemo }, { DEMO_PROMPTS }] = await Promise.all([
    import('../../simulator/demo.ts'),
    import('../../simulator/demo-prompts.ts'),
  ]);
  const { env, workspace } = await prepareDemo(join(dataDirOf(givenEnv), 'demo'));
  Object.assign(process.env, env);
  return { dataDir: dataDirOf(process.env), demo: { workspace, prompts: DEMO_PROMPTS }, givenEnv };
}
