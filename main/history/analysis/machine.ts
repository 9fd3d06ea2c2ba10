import { isWindowsPath } from '../../projects/identity.ts';
import { isAbsolutePath, normalizePath } from '../formats/paths.ts';
import type { Call } from './conversation.ts';

/** Where a conversation ran, as far as its paths tell. Null means that they do not. */
export interface Machine {
  platform: 'win32' | 'darwin' | 'linux' | null;
  home: string | null;
  /** The folder in `.gemini` that the agent used as its own, such as `C:\Users\ann\.gemini\antigravity`. */
  productDir: string | null;
}

const PRODUCT_DIR = /^(.+?)[\\/]\.gemini[\\/]antigravity(?:-ide|-cli)?(?=[\\/]|$)/;
const HOME = /^(?:[a-z]:\\Users\\(?!Public\b)[^\\]+|\/Users\/(?!Shared\b)[^/]+|\/home\/[^/]+|\/root)(?=[\\/]|$)/i;

export function mostCommon<Value>(values: (Value | null | undefined)[]): Value | null {
  const groups = Map.groupBy(values, (value) => value ?? null);
  groups.delete(null);
  return [...groups].sort((a, b) => b[1].length - a[1].length)[0]?.[0] ?? null;
}

function platformOf(path: string): Machine['platform'] {
  if (isWindowsPath(path)) return 'win32';
  if (/^\/(?:Users|Volumes|private|Applications)\//.test(path)) return 'darwin';
  return /^\/(?:home|root|mnt|media|srv)(?:\/|$)/.test(path) ? 'linux' : null;
}

/** A window asks for each turn that it shows, and the answer takes all of the conversation's calls. */
const known = new WeakMap<Call[], { workspace: string | null; machine: Machine }>();

export function machineOf(calls: Call[], workspace: string | null, id: string): Machine {
  const last = known.get(calls);
  if (last?.workspace === workspace) return last.machine;
  const machine = inferMachine(calls, workspace, id);
  known.set(calls, { workspace, machine });
  return machine;
}

function inferMachine(calls: Call[], workspace: string | null, id: string): Machine {
  const written = [workspace, ...calls.flatMap(({ path, cwd }) => [cwd, path])].filter(
    (path) => typeof path === 'string',
  );
  const normalized = new Map(Array.from(new Set(written), (path) => [path, path && normalizePath(path)]));
  const paths = written.map((path) => normalized.get(path) ?? '').filter(isAbsolutePath);
  // The agent may look into another product's folder, but it keeps its artifacts in its own.
  const own = paths.filter((path) => path.includes(id) || path === workspace);
  const inProduct = (among: string[]) => mostCommon(among.map((path) => PRODUCT_DIR.exec(path)?.[0]));
  const productDir = inProduct(own) ?? inProduct(paths);
  return {
    platform: mostCommon(paths.map(platformOf)),
    home: PRODUCT_DIR.exec(productDir ?? '')?.[1] ?? mostCommon(paths.map((path) => HOME.exec(path)?.[0])),
    productDir,
  };
}
