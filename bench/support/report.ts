export const ms = (value: number): string => `${value.toFixed(0)} ms`;

export const mb = (value: number): string => `${value.toFixed(0)} MB`;

export const times = (ratio: number): string => `${ratio.toFixed(2)}×`;

/** Prints a figure that has no target. */
export function note(what: string, figure: string): void {
  console.log(`${' '.repeat(6)} ${what}: ${figure}`);
}

/** Prints a figure beside its target. A miss does not fail the run: it depends on the machine as well. */
export function report(what: string, figure: string, target: string, isMet: boolean): void {
  console.log(`${isMet ? 'met   ' : 'MISSED'} ${what}: ${figure} (target: ${target})`);
}
