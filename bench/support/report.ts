import { readFileSync } from 'node:fs';

export const ms = (value: number): string => `${value.toFixed(0)} ms`;

export const mb = (value: number): string => `${value.toFixed(0)} MB`;

export const times = (ratio: number): string => `${ratio.toFixed(2)}×`;

/** The ticks that the machine wanted, and those of them that its hypervisor gave to others. Only Linux tells. */
function ticks(): { wanted: number; stolen: number } {
  const line = process.platform === 'linux' ? readFileSync('/proc/stat', 'utf8').split('\n', 1).join('') : '';
  const [user = 0, nice = 0, system = 0, , , , , stolen = 0] = line.split(/ +/).slice(1).map(Number);
  return { wanted: user + nice + system + stolen, stolen };
}

const atStart = ticks();
process.on('exit', () => {
  const { wanted, stolen } = ticks();
  const percent = (100 * (stolen - atStart.stolen)) / (wanted - atStart.wanted);
  if (percent >= 1) note('CPU time lost to other virtual machines during this run', `${percent.toFixed(0)}%`);
});

/** Prints a figure that has no target. */
export function note(what: string, figure: string): void {
  console.log(`${' '.repeat(6)} ${what}: ${figure}`);
}

/** Prints a figure beside its target. A miss does not fail the run: it depends on the machine as well. */
export function report(what: string, figure: string, target: string, isMet: boolean): void {
  console.log(`${isMet ? 'met   ' : 'MISSED'} ${what}: ${figure} (target: ${target})`);
}
