// Loaded into the simulator. Notes in its working folder when it wrote each numbered line of a flood.
const { writeFileSync } = require('node:fs');

/** @type {number[]} */
const times = [];
const write = process.stdout.write.bind(process.stdout);

process.stdout.write = (/** @type {[string]} */ ...args) => {
  const number = /"Line (\d+)\\n"/.exec(args[0])?.[1];
  if (number) times[Number(number)] = Date.now();
  if (args[0].includes('"stopReason"')) writeFileSync('written.json', JSON.stringify(times));
  return write(...args);
};
