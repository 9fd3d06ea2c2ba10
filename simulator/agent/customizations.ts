import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { asObject, type JsonObject } from '#shared/json.ts';
import { readObject } from '../files.ts';
import { scratchRoot } from './scratch.ts';

export interface Skill {
  name: string;
  description: string;
  path: string;
}

/** Where hooks, skills and MCP servers come from. A real project's own hooks are not for a simulator to launch. */
export function configFolders(geminiDir: string, cwd: string, addDirs: string[]): string[] {
  const workspaces = scratchRoot(cwd) ? [cwd, ...addDirs] : addDirs;
  return [...workspaces.map((dir) => join(dir, '.agents')), join(geminiDir, 'config')];
}

export function findSkills(folders: string[]): Skill[] {
  return folders
    .map((folder) => join(folder, 'skills'))
    .filter((dir) => existsSync(dir))
    .flatMap((dir) => readdirSync(dir).map((name) => ({ name, path: join(dir, name, 'SKILL.md') })))
    .filter(({ path }) => existsSync(path))
    .map(({ name, path }) => {
      const text = readFileSync(path, 'utf8');
      const field = (key: string) => new RegExp(`^${key}: *(.+)$`, 'm').exec(text)?.[1];
      return { name: field('name') ?? name, description: field('description') ?? '', path };
    });
}

export function findMcpServers(folders: string[]): JsonObject {
  return Object.fromEntries(
    folders.flatMap((folder) => Object.entries(asObject(readObject(join(folder, 'mcp_config.json')).mcpServers))),
  );
}
