import { existsSync } from 'node:fs';
import tailwindcss from '@tailwindcss/vite';
import react from '@vitejs/plugin-react';
import { defineConfig } from 'electron-vite';
import { ENTRIES } from './main/entries.ts';

const input = Object.fromEntries(Object.entries(ENTRIES).filter(([, file]) => existsSync(file)));

export default defineConfig({
  main: {
    // Everything but SQLite is bundled: a command that loads a few files starts much sooner than one that loads hundreds.
    build: { rolldownOptions: { input, output: { chunkFileNames: '[name]-[hash].js' } } },
  },
  preload: {
    // A sandboxed preload cannot be an ES module.
    build: { rolldownOptions: { input: 'preload/index.ts', output: { format: 'cjs', entryFileNames: 'index.cjs' } } },
  },
  renderer: {
    root: 'renderer',
    plugins: [react(), tailwindcss()],
    build: { minify: true, assetsInlineLimit: 0, rolldownOptions: { input: 'renderer/index.html' } },
  },
});
