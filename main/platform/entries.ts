import { join } from 'node:path';

/** Every file that starts as a process or thread of its own, relative to the project. The build reads this list too. */
export const ENTRIES = {
  desktop: 'main/clients/desktop/start.ts',
  cli: 'main/clients/cli/main.ts',
  host: 'main/host/windowless-host.ts',
  simulator: 'simulator/main.ts',
  'app-worker': 'main/clients/connection/app-worker.ts',
  'index-worker': 'main/history/worker.ts',
  'policy-worker': 'main/guard/worker.ts',
  'doctor-worker': 'main/features/doctor/worker.ts',
  'backup-worker': 'main/platform/database/backup-worker.ts',
  'image-worker': 'main/sessions/images-worker.ts',
  'path-search-worker': 'main/sessions/path-search-worker.ts',
  'terminal-worker': 'main/features/terminal/worker.ts',
  'hook-relay': 'main/supervision/hooks/relay.ts',
  'plugin-relay': 'main/features/plugin/relay.ts',
} as const;

/**
 * The build puts every entry beside this file. Tests run the sources, which Node 24 can load as they are, except that
 * `npm test` names the build in GIMBAL_BUILD_DIR, because a bundle starts in half the time.
 */
export function entryPath(name: keyof typeof ENTRIES): string {
  const buildDir = import.meta.filename.endsWith('.ts') ? process.env.GIMBAL_BUILD_DIR : import.meta.dirname;
  return buildDir ? join(buildDir, `${name}.js`) : join(import.meta.dirname, '..', '..', ENTRIES[name]);
}

/** A file of the package, such as `resources/…`. This file lies two folders deep, both in the sources and in the build. */
export const packagedFile = (path: string): string => join(import.meta.dirname, '..', '..', path);
