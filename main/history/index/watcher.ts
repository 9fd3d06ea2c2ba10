import { existsSync, watch, type FSWatcher } from 'node:fs';
import { basename, join } from 'node:path';
import { codeOf, messageOf } from '#shared/errors.ts';
import { projectsFolder } from '../formats/side-files.ts';
import { brainFolder, idOfName, logsFolder, rootsOf, type Root } from '../formats/stores.ts';

/** Milliseconds for which changes are gathered. A throttle, as a debounce would starve under steady output. */
const GATHER = 15;
/** A new conversation's folder appears before its transcript, so it is looked at for this long. */
const EXPECT_FOR = 30_000;

const SIDE_FILE = /^(?:history\.jsonl|conversation_summaries\.db(?:-wal)?|agyhub_summaries_proto\.pb|.*\.json)$/;

/** The event for a watched folder's own removal carries its name or its whole path, and not every system sends one. */
const hasGone = (folder: string, name: string) => basename(name) === basename(folder) || !existsSync(folder);

export interface WatchListener {
  conversations(ids: string[]): void;
  sideFiles(): void;
}

/**
 * Watches a bounded set of folders, none of them recursively: the roots' own, and the logs and artifacts of chosen
 * conversations. It takes the system's events as they come. A library that tidies them would look at each of the
 * thousands of entries in `brain`, which the scan does anyway.
 */
export class Watcher {
  /** Set once the system has no watches left. */
  problem: string | null = null;
  readonly #roots: Root[];
  readonly #listener: WatchListener;
  /** By folder. Null where the system refused a watch. */
  readonly #watches = new Map<string, FSWatcher | null>();
  /** What each of the roots' folders holds. */
  readonly #fixed = new Map<string, 'conversation-folders' | 'conversation-files' | 'side-files'>();
  readonly #expected = new Map<string, number>();
  readonly #changed = new Set<string>();
  #sideChanged = false;
  #timer: NodeJS.Timeout | undefined;

  constructor(geminiDir: string, listener: WatchListener) {
    this.#roots = rootsOf(geminiDir);
    this.#listener = listener;
    this.#fixed.set(projectsFolder(geminiDir), 'side-files');
    for (const { dir } of this.#roots) {
      this.#fixed.set(dir, 'side-files').set(join(dir, 'cache'), 'side-files');
      this.#fixed.set(join(dir, 'brain'), 'conversation-folders');
      for (const name of ['conversations', 'annotations']) this.#fixed.set(join(dir, name), 'conversation-files');
    }
  }

  /** `owner` is the conversation whose folder it is, if it is one's. */
  #watch(folder: string, owner: string | null): FSWatcher | null {
    try {
      return watch(folder, (event, name) => {
        // A folder that takes this one's place will need a watch of its own.
        if (event === 'rename' && hasGone(folder, name ?? '')) this.#unwatch(folder);
        this.#notice(folder, owner, name ?? '', event === 'rename');
      }).on('error', () => this.#unwatch(folder));
    } catch (error) {
      // Any other error is about one folder, which the scan reports if it matters.
      if (codeOf(error) !== 'ENOSPC' && codeOf(error) !== 'EMFILE') return null;
      const advice = process.platform === 'linux' ? 'Raise fs.inotify.max_user_watches' : 'Close some programs';
      this.problem ??= `Antigravity's files cannot be watched (${messageOf(error)}), so a new conversation can take 30 seconds to show. ${advice}, then restart Gimbal.`;
      return null;
    }
  }

  #unwatch(folder: string): void {
    this.#watches.get(folder)?.close();
    this.#watches.delete(folder);
  }

  #notice(folder: string, owner: string | null, name: string, hasComeOrGone: boolean): void {
    // Reading a database touches this file of it.
    if (name.endsWith('-shm')) return;
    const holds = this.#fixed.get(folder);
    // Windows also reports a folder that has only been read.
    const isNamed = holds === 'conversation-files' || (holds === 'conversation-folders' && hasComeOrGone);
    const id = isNamed ? idOfName(name) : owner;
    if (isNamed && id && hasComeOrGone) this.#expected.set(id, Date.now() + EXPECT_FOR);
    if (id) this.#changed.add(id);
    else if (holds === 'side-files' && SIDE_FILE.test(name)) this.#sideChanged = true;
    else return;
    this.#timer ??= setTimeout(() => this.#flush(), GATHER);
  }

  #flush(): void {
    const [ids, sideChanged] = [[...this.#changed], this.#sideChanged];
    this.#timer = undefined;
    this.#sideChanged = false;
    this.#changed.clear();
    if (ids.length > 0) this.#listener.conversations(ids);
    if (sideChanged) this.#listener.sideFiles();
  }

  /** Moves the watches to these conversations. Says whether a folder of many conversations has appeared. */
  follow(ids: string[]): boolean {
    const wanted = new Map<string, string | null>([...this.#fixed.keys()].map((folder) => [folder, null]));
    for (const id of ids) {
      for (const root of this.#roots.filter((each) => existsSync(brainFolder(each, id)))) {
        const own = brainFolder(root, id);
        for (const folder of [own, join(own, 'artifacts'), logsFolder(root, id)]) wanted.set(folder, id);
      }
    }
    const present = new Map([...wanted].filter(([folder]) => existsSync(folder)));
    const added = [...present].filter(([folder]) => !this.#watches.has(folder));
    for (const folder of this.#watches.keys()) if (!present.has(folder)) this.#unwatch(folder);
    for (const [folder, id] of added) this.#watches.set(folder, this.#watch(folder, id));
    for (const [id, until] of this.#expected) {
      if (until < Date.now()) this.#expected.delete(id);
      else this.#changed.add(id);
    }
    // Without watches, these are looked at in every round.
    if (this.problem) for (const id of ids) this.#changed.add(id);
    this.#flush();
    // What was written before a watch started raises no event. The next round looks again.
    for (const [, id] of added) if (id) this.#changed.add(id);
    return added.some(([, id]) => id === null);
  }

  close(): void {
    clearTimeout(this.#timer);
    for (const folder of this.#watches.keys()) this.#unwatch(folder);
  }
}
