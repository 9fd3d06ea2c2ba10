import { join } from 'node:path';

/** Every file that starts as a process or thread of its own, relative to the project. The build reads this list too. */
export const ENTRIES = {
  desktop: 'main/desktop/main.ts',
  cli: 'main/serve/cli/main.ts',
  host: 'main/serve/windowless-host.ts',
  simulator: 'simulator/main.ts',
  'index-worker': 'main/history/worker.ts',
  'policy-worker': 'main/guard/policy/worker.ts',
  'doctor-worker': 'main/doctor/worker.ts',
  'backup-worker': 'main/store/backup-worker.ts',
  'hook-relay': 'main/guard/hooks/relay.ts',
} as const;

/** Tests run the sources, which Node 24 can load as they are; the build puts every entry beside this file. */
export function entryPath(name: keyof typeof ENTRIES): string {
  return import.meta.filename.endsWith('.ts')
    ? join(import.meta.dirname, '..', ENTRIES[name])
    : join(import.meta.dirname, `${name}.js`);
}
