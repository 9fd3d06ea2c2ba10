// Loaded into Electron's main process ahead of the app, to run what a benchmark sends. A debugger would cost time and memory.
const electron = require('electron');
const { runInThisContext } = require('node:vm');

// The app would take the paths here for a folder to open.
process.argv.splice(process.argv.indexOf('-r'), 2);

process.on('message', (/** @type {{ ticket: number, source: string, args: unknown[] }} */ { ticket, source, args }) => {
  // oxlint-disable-next-line typescript/no-unsafe-call, typescript/no-unsafe-return -- the source is that of a function
  Promise.try(() => runInThisContext(`(${source})`)(electron, ...args)).then(
    (/** @type {unknown} */ value) => process.send?.({ ticket, value }),
    (error) => process.send?.({ ticket, error: String(error) }),
  );
});
process.on('disconnect', () => electron.app.quit());
