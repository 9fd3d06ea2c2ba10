import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { asArray, asObject, asString, type JsonObject } from '#shared/json.ts';
import type { ToolResult } from './view.ts';

const PATH_KEYS = ['Path', 'AbsolutePath', 'TargetFile', 'DirectoryPath', 'SearchPath', 'SearchDirectory'];
const WRITERS = ['write_file', 'write_to_file'];
const EDITORS = ['edit_file', 'replace_file_content', 'multi_replace_file_content'];

export const readsFile = (tool: string): boolean => tool === 'read_file' || tool === 'view_file';

export const changesFile = (tool: string): boolean => [...WRITERS, ...EDITORS, 'delete_file'].includes(tool);

export const searches = (tool: string): boolean =>
  ['list_dir', 'find_by_name', 'grep_search', 'search_web'].includes(tool);

export const pathOf = (args: JsonObject): string | null =>
  PATH_KEYS.map((key) => asString(args[key])).find((path) => path !== null) ?? null;

/** Real models always give absolute paths. Those that a scenario wrote out, `..` and all, are left as they are. */
export function withAbsolutePaths(args: JsonObject, cwd: string): JsonObject {
  const isRelativePath = (key: string, value: string) =>
    (PATH_KEYS.includes(key) || key === 'Cwd') && !/^([/\\~]|[a-z]:)/i.test(value);
  return Object.fromEntries(
    Object.entries(args).map(([key, value]) => [
      key,
      typeof value === 'string' && isRelativePath(key, value) ? resolve(cwd, value) : value,
    ]),
  );
}

/** Null for a tool that is not simulated. The caller has checked that `path` may be touched. */
export function runFileTool(tool: string, path: string, args: JsonObject): ToolResult | null {
  if (readsFile(tool)) return { kind: 'read', content: readFileSync(path, 'utf8') };
  if (tool === 'list_dir') return { kind: 'text', text: readdirSync(path).join('\n') };
  if (!changesFile(tool)) return null;

  const isNew = WRITERS.includes(tool) && !existsSync(path);
  const oldText = isNew ? undefined : readFileSync(path, 'utf8');
  if (tool === 'delete_file') {
    rmSync(path);
    return { kind: 'edit', path, oldText, newText: '' };
  }
  if (!isNew && args.Overwrite === false) throw new Error(`${path} already exists`);
  const newText = WRITERS.includes(tool) ? contentOf(args) : replacementsOf(args).reduce(replace, oldText ?? '');
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, newText);
  return { kind: 'edit', path, oldText, newText };
}

/** The change that a call would have made, going by its arguments alone. */
export function describeChange(tool: string, path: string, args: JsonObject): ToolResult {
  const [first] = EDITORS.includes(tool) ? replacementsOf(args) : [];
  return { kind: 'edit', path, oldText: first?.target, newText: first?.replacement ?? contentOf(args) };
}

interface Replacement {
  target: string;
  replacement: string;
}

const contentOf = (args: JsonObject) => asString(args.Content ?? args.CodeContent) ?? '';

function replacementsOf(args: JsonObject): Replacement[] {
  return asArray(args.ReplacementChunks ?? [args])
    .map(asObject)
    .map((chunk) => ({
      target: asString(chunk.Target ?? chunk.TargetContent) ?? '',
      replacement: asString(chunk.Replacement ?? chunk.ReplacementContent) ?? '',
    }));
}

function replace(text: string, { target, replacement }: Replacement): string {
  if (!target || !text.includes(target)) throw new Error('target content not found in the file');
  return text.replace(target, () => replacement);
}
