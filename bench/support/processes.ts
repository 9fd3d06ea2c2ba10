// What a program's processes use, from Linux's /proc.
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';

const TICK_MS = 10;

/** The fields that follow the name, which can hold spaces. */
const statOf = (pid: number) => readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1)?.split(' ') ?? [];

/** A process and those descendants that run its executable: all of Chromium's, its zygotes too, but not agy. */
function familyOf(root: number): number[] {
  const executable = readlinkSync(`/proc/${root}/exe`);
  const alike = readdirSync('/proc')
    .map(Number)
    .flatMap((pid) => {
      try {
        return readlinkSync(`/proc/${pid}/exe`) === executable ? { pid, parent: Number(statOf(pid)[1]) } : [];
      } catch {
        // It is no process, has just ended, or is another user's.
        return [];
      }
    });
  const below = (pid: number): number[] => [
    pid,
    ...alike.flatMap((each) => (each.parent === pid ? below(each.pid) : [])),
  ];
  return below(root);
}

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

/** Proportional set size, in which a shared page counts once. */
export function memoryMb(root: number): number {
  const kilobytes = (pid: number) =>
    Number(/^Pss:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))?.[1]);
  return (sum(familyOf(root).map(kilobytes)) * 1024) / 1e6;
}

/** With that of finished children, such as git. */
export const cpuMs = (root: number): number =>
  sum(familyOf(root).flatMap((pid) => statOf(pid).slice(11, 15).map(Number))) * TICK_MS;
