// Builds each entry as a bundle of its own. Node spends about a millisecond on every file that it loads, so entries that
// shared their chunks took longer to load than to start.
import { globSync, writeFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build, type Plugin } from 'vite';
import manifest from '../package.json' with { type: 'json' };
import { ENTRIES } from '../main/platform/entries.ts';

const BUILTIN = '\0builtin:';

/** An `import` of one of Node's modules evaluates all its lazy exports, which for `fs`, `util` and `crypto` takes 10 ms. */
const builtinsWithoutImport: Plugin = {
  name: 'gimbal:builtins-without-import',
  enforce: 'pre',
  resolveId: (id) => (isBuiltin(id) ? { id: BUILTIN + id.replace(/^node:/, ''), moduleSideEffects: false } : null),
  load: (id) =>
    id.startsWith(BUILTIN) ? `module.exports = process.getBuiltinModule('node:${id.slice(BUILTIN.length)}');` : null,
};

/** The entries that somebody waits for. Each has a loader, because Node's compile cache serves only what is loaded after it. */
const CACHED = new Set(['cli', 'host', 'app-worker', 'index-worker', 'policy-worker']);

const isThread = (name: string) => name.endsWith('-worker');

function bundle(name: string, input: string, outDir: string): Promise<unknown> {
  // The entry itself stays out of the group: while it awaits an `import()`, no chunk can import from it.
  const initial = { name: 'initial', tags: ['$initial' as const], test: (id: string) => !id.endsWith(input) };
  // Search is the command that must be quickest, and this spares it the small chunks that it shares with others.
  const search = { name: 'search', test: /cli[\\/]history-commands\.ts$/ };
  return build({
    configFile: false,
    logLevel: 'warn',
    publicDir: false,
    plugins: [builtinsWithoutImport],
    ssr: { noExternal: true, external: Object.keys(manifest.dependencies) },
    build: {
      ssr: true,
      outDir,
      emptyOutDir: false,
      target: 'node24',
      rolldownOptions: {
        // A module that one entry loads on demand can be part of another from the start.
        checks: { ineffectiveDynamicImport: false },
        input: { [CACHED.has(name) ? `${name}-main` : name]: input },
        output: {
          // As for the desktop's own files, an update then replaces their entries in the app's compile cache.
          chunkFileNames: isThread(name) ? `${name}-[name].js` : `${name}-[name]-[hash].js`,
          codeSplitting: { groups: CACHED.has(name) ? [initial, search] : [] },
        },
      },
    },
  });
}

const APP_CACHE = `process.getBuiltinModule('node:worker_threads').getEnvironmentData('compileCacheDir') ?? `;

/**
 * The app's threads use the app's cache. Any other is beside the code, where only those who can change the code can write,
 * and so a package's archive has none.
 */
const loaderOf = (name: string) => `
process.getBuiltinModule('node:module').enableCompileCache(${isThread(name) ? APP_CACHE : ''}import.meta.dirname + '/compile-cache');
await import('./${name}-main.js');
`;

/** The widths of terminal for which the help is laid out in advance, widest first. */
const HELP_WIDTHS = [160, 140, 120, 100, 80];

/** Answers `--version` and `--help` with what the command line gave at build time. */
async function commandLoader(): Promise<string> {
  // By its address, so that it is not bundled into Vite's configuration.
  const source = (name: string) => pathToFileURL(resolve(ENTRIES.cli, '..', name)).href;
  const { Cli } = (await import(source('cli.ts'))) as typeof import('../main/clients/cli/cli.ts');
  const { createProgram } = (await import(source('program.ts'))) as typeof import('../main/clients/cli/program.ts');
  const program = await createProgram(new Cli());
  const helps = HELP_WIDTHS.map((width) => ({
    width,
    text: program
      .configureOutput({ getOutHelpWidth: () => width })
      .helpInformation()
      .trimEnd(),
  }));
  return `
const helps = ${JSON.stringify(helps)};
const flag = process.argv.length === 3 && process.argv[2];
if (flag === '--version' || flag === '-V') console.log(${JSON.stringify(program.version())});
else if (flag === '--help' || flag === '-h') console.log((helps.find(({ width }) => width <= process.stdout.columns) ?? helps.at(-1)).text);
else {${loaderOf('cli')}}
`;
}

/** Adds the other entries to the build of the desktop's. */
export const otherEntries: Plugin = {
  name: 'gimbal:other-entries',
  buildStart() {
    // So that `npm run dev` builds again for a change that only another entry uses.
    if (this.meta.watchMode)
      for (const file of globSync('{main,shared,simulator}/**/*.ts')) this.addWatchFile(resolve(file));
  },
  async writeBundle({ dir = '' }) {
    const others = Object.entries(ENTRIES).filter(([name]) => name !== 'desktop');
    await Promise.all(others.map(([name, input]) => bundle(name, input, dir)));
    for (const name of CACHED)
      writeFileSync(join(dir, `${name}.js`), name === 'cli' ? await commandLoader() : loaderOf(name));
  },
};
