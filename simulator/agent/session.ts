import { resolve } from 'node:path';
import { defaultVariant, type Variant } from '../models.ts';
import type { Runtime } from '../runtime.ts';
import type { Conversation } from './conversation.ts';
import { configFolders, findMcpServers, findSkills, type Skill } from './customizations.ts';
import { type Hook, loadHooks } from './hook-process.ts';

/** A conversation as one process has it open. Model and mode live only here, so a resume forgets them. */
export interface Session {
  sim: Runtime;
  conversation: Conversation;
  cwd: string;
  addDirs: string[];
  hooks: Hook[];
  skills: Skill[];
  skipPermissions: boolean;
  model: Variant;
  mode: string;
  lastPrompt: string;
  /** The model that the transcript last named; null until this process takes a prompt. */
  announcedModel: string | null;
}

export function openSession(
  sim: Runtime,
  conversation: Conversation,
  options: Pick<Session, 'cwd' | 'addDirs' | 'skipPermissions'>,
): Session {
  const { cwd } = options;
  // A conversation keeps every folder that was ever added to it.
  const addDirs = [...new Set([...options.addDirs.map((dir) => resolve(cwd, dir)), ...conversation.notes.addDirs])];
  Object.assign(conversation.notes, { cwd, addDirs });
  conversation.save();

  const folders = configFolders(sim.geminiDir, cwd, addDirs);
  const skills = findSkills(folders);
  const offered = { skills: skills.map(({ name }) => name), mcpServers: findMcpServers(folders) };
  sim.log('sessions', { conversationId: conversation.id, addDirs, ...offered });
  return {
    ...options,
    sim,
    conversation,
    addDirs,
    skills,
    hooks: sim.scenario.hooks === 'ignore' ? [] : folders.flatMap(loadHooks),
    model: defaultVariant(sim.scenario),
    mode: 'default',
    lastPrompt: '',
    announcedModel: null,
  };
}
