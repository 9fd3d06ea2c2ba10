// The app's entry. Compiling the code of the main process and its threads takes a tenth of a second, so the result is kept for the next start.
import { enableCompileCache } from 'node:module';
import { join } from 'node:path';
import { setEnvironmentData } from 'node:worker_threads';
import { dataDirOf, makePrivateDir } from '../../platform/paths.ts';

try {
  // The cache goes by the path of a file, and an AppImage is mounted at a new one each time.
  if (!process.env.APPIMAGE) {
    const dir = join(makePrivateDir(dataDirOf(process.env)), 'electron', 'compile-cache');
    enableCompileCache(dir);
    // Each thread's loader, from scripts/bundle.ts, reads this.
    setEnvironmentData('compileCacheDir', dir);
  }
} catch {
  // The app meets the same error, and can show it.
}
await import('./main.ts');
