import {
  chmodSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { needsGit, needsPosix, ON_WINDOWS } from '../../../../testing/platform.ts';
import { scratchDir } from '../../../../testing/scratch.ts';
import { everythingIn, listed, makeRepository, numbered, readText, writeFiles } from '../../../../testing/workspace.ts';
import { freshChanges } from './changes.ts';
import { compareBlobs } from './file-diff.ts';
import { planMoves, toPlannedFile } from './plan.ts';
import { applyPlan } from './restore.ts';
import { Snapshots } from './snapshots.ts';

function scene({ under = '', mostFiles = 1000, data = 'data' } = {}) {
  needsGit();
  const root = scratchDir();
  const [top, home] = [join(root, 'project'), join(root, 'home')];
  const cwd = join(top, under);
  mkdirSync(cwd, { recursive: true });
  const snapshots = new Snapshots(join(root, data), () => mostFiles);
  const store = snapshots.store(cwd);
  const take = () => snapshots.take({ project: cwd, cwd }, { HOME: home });
  async function turn(work) {
    // Files that were there before must be plainly older than the turn.
    await sleep(30);
    const before = await take();
    work();
    const files = await freshChanges(store, cwd, before, await take());
    const moves = files.map((file) => ({ ...file, from: file.after, to: file.before }));
    const plan = () => planMoves(store, cwd, moves);
    const run = async (planned) => (await applyPlan(store, cwd, planned, before.takenAt)).map(toPlannedFile);
    return { files, plan, run, undo: async () => run(await plan()) };
  }
  const write = (files) => writeFiles(cwd, files);
  return { root, top, home, cwd, store, take, turn, write, at: (path) => join(cwd, path) };
}

describe('private files', () => {
  const modeOf = (path) => statSync(path).mode & 0o777;

  test.each(['', 'sub'])('stay private when they are deleted, renamed or replaced in "%s"', async (under) => {
    needsPosix('file modes');
    const { top, cwd, turn, write, at } = scene({ under });
    makeRepository(top);
    write({ key: 'k', tool: 't', frozen: 'f', moved: 'm', replaced: 'r', 'vault/deep/plain': 'p', constructor: 'c' });
    const modes = { key: 0o600, tool: 0o700, frozen: 0o444, moved: 0o640, replaced: 0o600, vault: 0o700 };
    for (const [path, mode] of Object.entries(modes)) chmodSync(at(path), mode);
    const before = everythingIn(cwd);
    const { undo } = await turn(() => {
      renameSync(at('moved'), at('elsewhere'));
      for (const path of ['key', 'tool', 'frozen', 'replaced', 'vault', 'constructor'])
        rmSync(at(path), { recursive: true });
      write({ replaced: 'public' });
    });
    await undo();
    expect(everythingIn(cwd)).toEqual(before);
    expect(Object.keys(modes).map((path) => modeOf(at(path)))).toEqual(Object.values(modes));
  });

  test('include one that was made private between two turns', async () => {
    needsPosix('file modes');
    const { take, turn, write, at } = scene();
    write({ key: 'k', 'vault/plain': 'p' });
    await take();
    // git compares times in whole seconds.
    await sleep(1100);
    chmodSync(at('key'), 0o600);
    chmodSync(at('vault'), 0o700);
    const { undo } = await turn(() => ['key', 'vault'].forEach((path) => rmSync(at(path), { recursive: true })));
    await undo();
    expect([modeOf(at('key')), modeOf(at('vault'))]).toEqual([0o600, 0o700]);
  });
});

describe('a snapshot and its undo', () => {
  test('never delete the only copy of a file that the turn moved in', async () => {
    const { root, cwd, turn, write, at } = scene();
    write({ '.gitignore': '.env', '.env': 'KEY=1', held: 'held', '../outside': 'thesis' });
    const { undo } = await turn(() => {
      renameSync(at('.env'), at('config.env'));
      renameSync(join(root, 'outside'), at('inside'));
      renameSync(at('held'), at('renamed'));
    });
    expect((await undo()).map(({ action, path }) => `${action} ${path}`)).toEqual([
      'conflict config.env',
      'write held',
      'conflict inside',
      'delete renamed',
    ]);
    expect([readText(cwd, 'config.env'), readText(cwd, 'inside')]).toEqual(['KEY=1', 'thesis']);
  });

  test('leave no empty folder where a renamed one was', async () => {
    const { cwd, turn, write, at } = scene();
    write({ 'old/deep/a': 'a', 'old/b': 'b' });
    mkdirSync(at('empty/inner'), { recursive: true });
    const before = everythingIn(cwd);
    const { undo } = await turn(() => {
      renameSync(at('old'), at('new'));
      write({ 'empty/inner/c': 'c' });
    });
    await undo();
    expect(everythingIn(cwd)).toEqual(before);
  });

  test('remove no folder behind a link that they bring back', async () => {
    needsPosix('links that any user may make');
    const { root, turn, write, at } = scene();
    symlinkSync('../outside', at('link'));
    const { undo } = await turn(() => {
      rmSync(at('link'));
      write({ 'link/empty/file': 'f' });
    });
    mkdirSync(join(root, 'outside/empty'), { recursive: true });
    await undo();
    expect(readdirSync(join(root, 'outside'))).toEqual(['empty']);
  });

  test('bring back odd names, links, the executable bit, bytes and folders', async () => {
    needsPosix('file modes');
    const { cwd, turn, write, at } = scene();
    const names = ['with space.txt', '日本語/файл.txt', 'new\nline', '-dash', ':(glob)*', 'tab\t"quote"\\'];
    makeRepository(cwd, {
      ...Object.fromEntries(names.map((name) => [name, name])),
      'run.sh': 'x',
      file: 'f',
      'dir/a': 'a',
    });
    write({ 'bytes.bin': Buffer.from([0, 255, 13, 10, 128]), private: 'secret', 'git~1': 'short name' });
    chmodSync(at('run.sh'), 0o755);
    chmodSync(at('private'), 0o600);
    symlinkSync('file', at('link'));
    mkdirSync(at('empty'));
    const before = everythingIn(cwd);

    const { files, undo } = await turn(() => {
      for (const path of ['link', 'file', 'dir', 'git~1']) rmSync(at(path), { recursive: true });
      write({ ...Object.fromEntries(names.map((name) => [name, 'changed'])), 'bytes.bin': '\0', private: 'told' });
      write({ 'file/inside': 'now a folder', 'empty/new': 'n', 'made/deep/new': 'd' });
      symlinkSync('nowhere', at('link'));
      symlinkSync('file', at('dir'));
      chmodSync(at('run.sh'), 0o644);
    });
    expect(listed(files)).toEqual(
      expect.arrayContaining([...names, 'run.sh', 'link'].map((name) => `modified ${name}`)),
    );
    await undo();
    expect(everythingIn(cwd)).toEqual(before);
  });

  test('keep line endings as they are, whatever autocrlf and attributes say', async () => {
    const { cwd, turn, write } = scene();
    const git = makeRepository(cwd, { '.gitattributes': '* text=auto eol=lf ident\n' });
    git('config', 'core.autocrlf', 'true');
    write({ 'crlf.txt': 'a\r\nb\r\n', 'mixed.txt': '$Id: 1 $\r\nb\n' });
    const before = everythingIn(cwd);
    const { files, undo } = await turn(() => write({ 'crlf.txt': 'a\nb\n', 'mixed.txt': 'x' }));
    expect(listed(files)).toEqual(['modified crlf.txt', 'modified mixed.txt']);
    await undo();
    expect(everythingIn(cwd)).toEqual(before);
  });

  test('see into nested repositories, committed or not, and leave their .git alone', async () => {
    const { cwd, turn, write, at } = scene();
    makeRepository(cwd, { a: 'a' });
    makeRepository(at('lib'), { 'b.txt': 'b', '.gitignore': '*.log' });
    makeRepository(at('lib/inner'));
    makeRepository(at('hollow'));
    const before = everythingIn(cwd);
    const { files, undo } = await turn(() => write({ 'lib/b.txt': 'B', 'lib/inner/c.txt': 'c', 'lib/x.log': '' }));
    expect(listed(files)).toEqual(['modified lib/b.txt', 'added lib/inner/c.txt']);
    await undo();
    rmSync(at('lib/x.log'));
    expect(everythingIn(cwd)).toEqual(before);
  });

  test.each([
    ['no repository', () => {}],
    ['a repository with no commit', makeRepository],
  ])('work in %s', async (_, prepare) => {
    const { cwd, turn, write } = scene();
    prepare(cwd);
    const before = everythingIn(cwd);
    const { files, undo } = await turn(() => write({ 'src/a.txt': 'a' }));
    expect(listed(files)).toEqual(['added src/a.txt']);
    await undo();
    expect(everythingIn(cwd)).toEqual(before);
  });

  test('restore any tree from any other', async () => {
    const path = fc
      .array(fc.constantFrom('a', 'b', 'c d'), { minLength: 1, maxLength: 3 })
      .map((parts) => parts.join('/'));
    const tree = fc
      .dictionary(path, fc.constantFrom('', 'one\n', 'two\r\n', '\0'), { maxKeys: 6 })
      .map((files) =>
        Object.entries(files).filter(([name]) => !Object.keys(files).some((other) => name.startsWith(`${other}/`))),
      )
      .map(Object.fromEntries);
    const shared = scene();
    const property = fc.asyncProperty(tree, tree, async (first, second) => {
      // Windows gives a new file the creation time of one of that name that was deleted in the last 15 seconds.
      const { cwd, turn, write, at } = ON_WINDOWS ? scene() : shared;
      function become(files) {
        for (const name of readdirSync(cwd)) rmSync(at(name), { recursive: true });
        write(files);
      }
      become(first);
      const before = everythingIn(cwd);
      await (await turn(() => become(second))).undo();
      expect(everythingIn(cwd)).toEqual(before);
    });
    await fc.assert(property, { numRuns: 20 });
  });
});

describe('ignore rules', () => {
  test('come from .gitignore, the repository and the user, and never hide a tracked file', async () => {
    const { cwd, home, turn, write } = scene();
    makeRepository(cwd, { '.gitignore': 'dist/\n', 'dist/tracked.js': 'old' });
    write({ '.git/info/exclude': '*.local\n' });
    writeFiles(home, { '.config/git/ignore': '*.swp\n' });
    const { files } = await turn(() =>
      write({ 'dist/tracked.js': 'new', 'dist/built.js': '', 'a.local': '', 'a.swp': '' }),
    );
    expect(listed(files)).toEqual(['modified dist/tracked.js']);
  });

  test('from above apply in a subfolder, whose paths are its own', async () => {
    const { top, turn, write } = scene({ under: 'apps/my web' });
    makeRepository(top, { '.gitignore': '*.log\n', 'other.txt': 'o' });
    const { files } = await turn(() => {
      write({ 'a.txt': 'a', 'a.log': '' });
      writeFiles(top, { 'other.txt': 'outside' });
    });
    expect(listed(files)).toEqual(['added a.txt']);
  });

  test('do not blind a folder that its parent repository ignores', async () => {
    const { top, turn, write } = scene({ under: 'code' });
    makeRepository(top, { '.gitignore': '*\n' });
    expect(listed((await turn(() => write({ 'a.txt': 'a' }))).files)).toEqual(['added a.txt']);
  });

  test('that a turn removes never lead undo to delete what they hid', async () => {
    const { cwd, turn, write } = scene();
    write({ '.gitignore': '.env*\ncache/\n', '.env': 'KEY=1', '.env.test': 'KEY=2', 'cache/a': 'a' });
    const { files, undo } = await turn(() => write({ '.gitignore': '', '.env.test': 'KEY=3' }));
    expect(files).toMatchObject([{ path: '.env.test', unrestorable: 'was-ignored' }, { path: '.gitignore' }]);
    await undo();
    expect(['.env', '.env.test', 'cache/a'].map((path) => readText(cwd, path))).toEqual(['KEY=1', 'KEY=3', 'a']);
  });

  test('that a turn adds do not make files look deleted, and hold from the next turn', async () => {
    const { cwd, turn, write } = scene();
    const git = makeRepository(cwd, { 'out/a': 'a' });
    const first = await turn(() => {
      write({ '.gitignore': 'out/\n' });
      git('rm', '-r', '--cached', 'out');
    });
    expect(listed(first.files)).toEqual(['added .gitignore']);
    expect((await turn(() => write({ 'out/a': 'changed' }))).files).toEqual([]);
  });

  test("keep Gimbal's own data out", async () => {
    const { turn, write } = scene({ data: 'project/my [data]' });
    expect(listed((await turn(() => write({ a: 'a' }))).files)).toEqual(['added a']);
  });
});

describe('limits', () => {
  test('a file over 10 MB is listed as not restorable, and only when it changes', async () => {
    const { turn, write, at } = scene();
    const grow = (path, bytes = 10 * 2 ** 20 + 1) => truncateSync(at(path), bytes);
    write({ still: '', gone: '', grows: 'small', exact: '' });
    ['still', 'gone'].forEach((path) => grow(path));
    grow('exact', 10 * 2 ** 20);
    const { files, undo } = await turn(() => {
      write({ fresh: '', exact: 'cut' });
      ['fresh', 'grows'].forEach((path) => grow(path));
      rmSync(at('gone'));
    });
    expect(files.map(({ path, change, unrestorable }) => [path, change, unrestorable])).toEqual([
      ['exact', 'modified', undefined],
      ['fresh', 'added', 'too-large'],
      ['gone', 'deleted', 'too-large'],
      ['grows', 'modified', 'too-large'],
    ]);
    expect((await undo()).map(({ action }) => action)).toEqual(['write', 'conflict', 'conflict', 'conflict']);
    expect(statSync(at('exact')).size).toBe(10 * 2 ** 20);
  });

  test('a folder with too many files names the limit, every time', async () => {
    const { take, write } = scene({ mostFiles: 2 });
    write({ a: '', b: '', c: '' });
    await expect(take()).rejects.toThrow(/too large to snapshot.*2 files/);
    await expect(take()).rejects.toThrow(/snapshotFiles/);
  });

  test('a folder of many files is followed exactly, across a collection of garbage too', async () => {
    const { cwd, store, take, turn, write, at } = scene();
    write(Object.fromEntries(Array.from({ length: 600 }, (_, n) => [`many/${n}`, `file ${n}`])));
    await take();
    expect(listed((await turn(() => write({ 'many/1': 'once' }))).files)).toEqual(['modified many/1']);
    expect(listed((await turn(() => write({ 'many/1': 'file 1' }))).files)).toEqual(['modified many/1']);
    await store.collect(new Set(), new Date(Date.now() + 5000));
    await (await turn(() => rmSync(at('many/2')))).undo();
    expect(readText(cwd, 'many/2')).toBe('file 2');
  });

  test('a damaged or locked index is rebuilt', async () => {
    const { store, take, write } = scene();
    write({ a: 'a' });
    const { tree } = await take();
    const [folder] = readdirSync(join(store.dir, 'folders'));
    for (const name of ['index', 'index.lock']) writeFileSync(join(store.dir, 'folders', folder, name), 'junk');
    expect((await take()).tree).toBe(tree);
  });
});

describe('edits made since', () => {
  test('are merged when that is clean, and otherwise left alone', async () => {
    const { cwd, turn, write, at } = scene();
    write({ apart: numbered(20), same: numbered(20), binary: '\0a', removed: 'r', back: 'gone' });
    const { undo } = await turn(() => {
      write({
        apart: numbered(20, { 2: 'agent' }),
        same: numbered(20, { 2: 'agent' }),
        binary: '\0b',
        removed: 'R',
        made: 'm',
      });
      rmSync(at('back'));
    });
    write({
      apart: numbered(20, { 2: 'agent', 18: 'user' }),
      same: numbered(20, { 2: 'user' }),
      binary: '\0c',
      made: 'mine',
      back: 'mine too',
    });
    rmSync(at('removed'));
    const { apart: _, ...others } = everythingIn(cwd);

    const conflicts = (await undo()).filter(({ action }) => action === 'conflict').map(({ path }) => path);
    expect(conflicts).toEqual(['back', 'binary', 'made', 'removed', 'same']);
    expect(readText(cwd, 'apart')).toBe(numbered(20, { 18: 'user' }));
    expect(everythingIn(cwd)).toEqual({ ...others, apart: expect.any(String) });
  });

  test('may be a change of line endings', async () => {
    const { cwd, turn, write } = scene();
    write({ a: numbered(5) });
    const { undo } = await turn(() => write({ a: numbered(5, { 2: 'agent' }) }));
    write({ a: numbered(5, { 2: 'agent' }).replaceAll('\n', '\r\n') });
    await undo();
    expect(readText(cwd, 'a')).toBe(numbered(5).replaceAll('\n', '\r\n'));
  });

  test('are kept even if they come between the plan and its execution', async () => {
    const { cwd, turn, write } = scene();
    const { plan, run } = await turn(() => write({ a: 'agent' }));
    const planned = await plan();
    write({ a: 'user' });
    expect(await run(planned)).toMatchObject([{ path: 'a', action: 'conflict' }]);
    expect(readText(cwd, 'a')).toBe('user');
  });

  test('never lead a write through a link to another folder', async () => {
    needsPosix('links that any user may make');
    const { root, turn, write, at } = scene();
    write({ 'src/a': 'old' });
    const { undo } = await turn(() => write({ 'src/a': 'new' }));
    renameSync(at('src'), join(root, 'moved'));
    symlinkSync(join(root, 'moved'), at('src'));
    expect(await undo()).toMatchObject([{ path: 'src/a', action: 'conflict' }]);
    expect(readText(root, 'moved/a')).toBe('new');
  });
});

test('a rename, a binary and a very long diff are each told for what they are', async () => {
  const { store, turn, write, at } = scene();
  write({ 'old name': numbered(20), 'logo.png': '\0a' });
  const { files } = await turn(() => {
    rmSync(at('old name'));
    write({ 'new name': numbered(20, { 3: 'three' }), 'logo.png': '\0bc', long: numbered(20_001) });
  });
  const [logo, long, added, deleted] = files;
  expect(added).toMatchObject({ change: 'added', renamedFrom: 'old name', additions: 1, deletions: 1 });
  expect(deleted).toMatchObject({ change: 'deleted', renamedTo: 'new name' });
  expect(logo).toMatchObject({ additions: null, deletions: null });
  expect(await compareBlobs(store, logo.before, logo.after)).toMatchObject({
    after: { bytes: 3 },
    content: { kind: 'binary' },
  });
  expect((await compareBlobs(store, null, long.after)).content).toEqual({ kind: 'too-long' });
  expect((await compareBlobs(store, deleted.before, added.after)).content.hunks).toMatch(
    /^@@ -1,6 \+1,6 @@\n[^]*-line 3\n\+three\n/,
  );
});
