import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, rmdirSync } from 'node:fs';
import type { Environment } from '#shared/contract/call.ts';
import type { Session } from '#shared/sessions.ts';
import type { Settings } from '#shared/settings.ts';
import type { Launch } from '../agy/driver.ts';
import { chooseDriver } from '../agy/probe.ts';
import type { Agy } from '../agy/service.ts';
import type { Guard } from '../guard/guard.ts';
import { existingFolder } from '../platform/folders.ts';
import { hookDirOf, makePrivateDir, scratchDirOf } from '../platform/paths.ts';
import type { SharedSkills } from '../supervision/hooks/folder.ts';
import {
  optionsKey,
  startAgyProcess,
  type AgyProcess,
  type ProcessDependencies,
  type ProcessOptions,
} from './agy-process.ts';
import type { Images } from './images.ts';
import type { SessionRecords } from './records.ts';
import type { TurnObserver } from './turn-observer.ts';

/** From the last typing. The `idleMinutes` setting can shorten it. */
const KEPT_MINUTES = 5;

/** A task that has no session yet, as `sessions.start` would be given it. */
interface NewTask {
  cwd: string | null;
  conversationId?: string;
  model?: string;
  addDirs?: string[];
}

interface Dependencies extends ProcessDependencies {
  agy: Agy;
  guard: Guard;
  images: Images;
  observers: TurnObserver[];
  records: SessionRecords;
  sharedSkills: (env: Environment) => Promise<SharedSkills | null>;
  settings: () => Settings;
  log: (error: unknown) => void;
}

interface Prepared {
  options: ProcessOptions;
  key: string;
  /** Null if it could not start. The turn then meets the same failure, and reports it. */
  process: Promise<AgyProcess | null>;
  /** For a new task, until a session has taken the id that the process was started under. */
  task: string | null;
}

type Target = Pick<Session, 'id' | 'cwd' | 'project' | 'conversationId' | 'driver' | 'guarded' | 'model' | 'addDirs'>;

const keyOfTask = ({ cwd, conversationId }: NewTask) => JSON.stringify([cwd, conversationId]);

/** `Agy.install` gives another object once the program's file has changed, even if its version has not. */
const fits = ({ options: { sessionId, launch }, key }: Prepared, wanted: ProcessOptions) =>
  sessionId === wanted.sessionId &&
  launch.install === wanted.launch.install &&
  launch.conversationId === wanted.launch.conversationId &&
  key === optionsKey(wanted);

/**
 * An agy that is started and initialized while a person types, so that their prompt need not wait for it. It opens no
 * conversation until a turn takes it. A person types in one place at a time, so there is at most one.
 */
export class PreparedProcess {
  readonly #deps: Dependencies;
  #prepared: Prepared | null = null;
  /** Goes up with each request and each prompt, either of which outdates a request that is still under way. */
  #generation = 0;
  /** By session id, since a session's next process gets the same folder. */
  readonly #endings = new Map<string, Promise<void>>();
  #timer: NodeJS.Timeout | undefined;
  #isClosed = false;

  constructor(deps: Dependencies) {
    this.#deps = deps;
  }

  prepareSession(name: string, env: Environment): Promise<void> {
    const session = this.#deps.records.get(name);
    existingFolder(session.cwd);
    return this.#prepare(session, env, null);
  }

  prepareTask(task: NewTask, env: Environment): Promise<void> {
    const { dataDir, settings } = this.#deps;
    const key = keyOfTask(task);
    const id = this.#prepared?.task === key ? this.#prepared.options.sessionId : randomUUID();
    const cwd = task.cwd === null ? scratchDirOf(dataDir, id) : existingFolder(task.cwd);
    const addDirs = [...new Set(task.addDirs?.map((dir) => existingFolder(dir)))].filter((dir) => dir !== cwd);
    const { conversationId = null, model = null } = task;
    const { driver } = settings();
    return this.#prepare({ id, cwd, project: cwd, conversationId, driver, guarded: true, model, addDirs }, env, key);
  }

  /** The id that the task's session must have to get the process. It is given out once. */
  claimSessionId(task: NewTask): string | undefined {
    const prepared = this.#prepared;
    this.#generation++;
    if (prepared?.task !== keyOfTask(task)) return undefined;
    prepared.task = null;
    return prepared.options.sessionId;
  }

  /** The process, if it was started with just these options and is still sound. Any other of this session is ended. */
  async take(options: ProcessOptions): Promise<AgyProcess | null> {
    const prepared = this.#prepared;
    if (!prepared || !fits(prepared, options)) {
      await this.discard(options.sessionId);
      return null;
    }
    this.#release();
    const process = await prepared.process;
    if (await process?.isSound()) return process;
    await this.#end(prepared);
    return null;
  }

  /** Ends the process of that session, or by default any. */
  async discard(sessionId = this.#prepared?.options.sessionId): Promise<void> {
    const prepared = this.#prepared;
    if (prepared && prepared.options.sessionId === sessionId) {
      this.#release();
      void this.#end(prepared);
    }
    await this.#endings.get(sessionId ?? '');
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.discard();
    await Promise.all(this.#endings.values());
  }

  async #prepare(target: Target, env: Environment, task: string | null): Promise<void> {
    const { records, settings } = this.#deps;
    if (this.#isAtWork(target.id)) return;
    const generation = ++this.#generation;
    const keptMs = Math.min(KEPT_MINUTES, settings().idleMinutes) * 60_000;
    const options = keptMs > 0 ? await this.#optionsFor(target, env, task !== null) : null;
    if (generation !== this.#generation || this.#isClosed || this.#isAtWork(target.id)) return;
    if (task === null && !records.store.hasSession(target.id)) return;
    if (!options || !this.#prepared || !fits(this.#prepared, options)) void this.discard();
    if (!options) return;
    this.#prepared ??= { options, key: optionsKey(options), process: this.#start(options), task };
    for (const observer of this.#deps.observers) observer.whileTyping?.(target, env);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => void this.discard(), keptMs).unref();
    await this.#prepared.process;
  }

  #isAtWork(sessionId: string): boolean {
    const { records } = this.#deps;
    return records.hasProcess(sessionId) || records.openTurns(sessionId).some(({ held }) => !held);
  }

  /** Null where nothing may start ahead: print mode opens a conversation at once, and a folder's own programs need trust. */
  async #optionsFor(target: Target, env: Environment, isNew: boolean): Promise<ProcessOptions | null> {
    const { agy, guard, images, settings } = this.#deps;
    const { id: sessionId, cwd, conversationId, guarded, addDirs: added = [] } = target;
    const install = await agy.install(env);
    const kind = chooseDriver(install, target.driver, settings().automation);
    const model = isNew && target.model !== null ? await agy.resolveModel(install, env, target.model) : target.model;
    if (kind !== 'acp') return null;
    const sharedSkills = await this.#deps.sharedSkills(env);
    const folders = [target, ...added.map((folder) => ({ cwd: folder, project: folder }))];
    if (folders.some((folder) => guard.untrusted(folder))) return null;
    const addDirs = [...images.sharedDirs(sessionId), ...added];
    const launch: Launch = { install, cwd, env, model, conversationId, addDirs, guarded, mcpServers: [] };
    return { sessionId, kind, launch, sharedSkills };
  }

  async #start(options: ProcessOptions): Promise<AgyProcess | null> {
    const { sessionId, launch } = options;
    await this.#endings.get(sessionId);
    try {
      if (launch.cwd === scratchDirOf(this.#deps.dataDir, sessionId)) makePrivateDir(launch.cwd);
      return await startAgyProcess(options, { text: '', images: [] }, this.#deps);
    } catch (error) {
      this.#deps.log(error);
      return null;
    }
  }

  #release(): void {
    clearTimeout(this.#timer);
    this.#prepared = null;
  }

  /** Never rejects. */
  #end({ options: { sessionId }, process }: Prepared): Promise<void> {
    const { dataDir, records, log } = this.#deps;
    const ending = process
      .then(async (started) => {
        await started?.end('kill');
        if (records.store.hasSession(sessionId)) return;
        for (const dir of [hookDirOf(dataDir, sessionId), scratchDirOf(dataDir, sessionId)])
          if (existsSync(dir) && readdirSync(dir).length === 0) rmdirSync(dir);
      })
      .catch(log)
      .finally(() => this.#endings.get(sessionId) === ending && this.#endings.delete(sessionId));
    this.#endings.set(sessionId, ending);
    return ending;
  }
}
