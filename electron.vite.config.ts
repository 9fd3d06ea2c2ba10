import { join } from 'node:path';
import tailwindcss from '@tailwindcss/vite';
import react from '@vitejs/plugin-react';
import { defineConfig } from 'electron-vite';
import type { Plugin } from 'vite';
import { ENTRIES } from './main/platform/entries.ts';
import { otherEntries } from './scripts/bundle.ts';

const IN_DAILY_USE = ['index', 'deferred-parts', 'markdown-rendered'];

/**
 * Chromium caches a module's code before any of its functions has run, so each start would compile them anew. This hint,
 * which must be the first line, has all of them compiled into the cache.
 */
const compileEagerly: Plugin = {
  name: 'gimbal:compile-eagerly',
  generateBundle: {
    order: 'post',
    handler(_options, bundle) {
      for (const chunk of Object.values(bundle))
        if (chunk.type === 'chunk' && IN_DAILY_USE.includes(chunk.name))
          chunk.code = `//# allFunctionsCalledOnLoad\n${chunk.code}`;
    },
  },
};

export default defineConfig({
  main: {
    // Everything but the three `dependencies` is bundled: a command that loads a few files starts much sooner than one that loads hundreds.
    build: {
      // The names have no hash, so that an update replaces the entries of the app's compile cache.
      rolldownOptions: {
        checks: { bundlerTimings: false },
        input: { desktop: ENTRIES.desktop },
        output: { chunkFileNames: 'desktop-[name].js' },
      },
    },
    plugins: [otherEntries],
  },
  preload: {
    // A sandboxed preload cannot be an ES module.
    build: { rolldownOptions: { input: 'preload/index.ts', output: { format: 'cjs', entryFileNames: 'index.cjs' } } },
  },
  renderer: {
    root: 'renderer',
    plugins: [react(), tailwindcss(), compileEagerly],
    // As a module, the highlighter's thread loads only the grammars that it needs.
    worker: { format: 'es' },
    build: {
      minify: true,
      assetsInlineLimit: 0,
      // The page comes from the disk, and its large chunks (grammars, diffs, charts) load on demand.
      chunkSizeWarningLimit: 2000,
      rolldownOptions: { input: join(import.meta.dirname, 'renderer', 'index.html') },
    },
  },
});
