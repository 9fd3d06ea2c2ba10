import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, run, test } from './app.ts';
import { watchSystem } from './desktop.ts';

const PLAN = `# Cache the prices

Prices are fetched on every page view.

1. Keep them in memory for one hour.
2. Clear the cache on deploy.

| Risk | Answer |
| --- | --- |
| Stale prices | A short lifetime |
`;

const writePlan = (Content) => ({
  tool: 'write_file',
  args: {
    Path: '{{artifacts}}/implementation_plan.md',
    Content,
    Overwrite: true,
    ArtifactMetadata: { RequestFeedback: true, Summary: 'Keep prices in memory.', UserFacing: true },
  },
});

const write = (Path, Content) => ({ tool: 'write_file', args: { Path, Content } });

const keysOf =
  ({ keyboard }) =>
  async (...keys) => {
    for (const key of keys) await keyboard.press(key);
  };

test('a plan is commented on, revised, approved and reviewed, by keyboard alone', async ({ gimbal }) => {
  const page = await gimbal.open({
    turns: [
      { when: 'Revise the plan', actions: [writePlan(PLAN.replace('one hour', 'five minutes')), { say: 'Revised.' }] },
      { when: 'I approve', actions: [write('cache.js', 'export const minutes = 5;\n'), { say: 'Built.' }] },
      { actions: [{ tool: 'list_dir', args: { DirectoryPath: '.' } }, writePlan(PLAN), { say: 'Have a look.' }] },
    ],
  });
  const press = keysOf(page);
  const plan = page.getByRole('region', { name: 'Plan', exact: true });
  async function openFromInbox(state) {
    await expect(gimbal.status).not.toHaveText(/Running|Queued/);
    await press('ControlOrMeta+i');
    await expect(page.getByRole('region', { name: new RegExp(`^${state}:`) })).toBeFocused();
    await press('Enter');
  }

  const { sessionId } = await gimbal.start('Cache the prices', { mode: 'plan' });
  const project = await gimbal.call('guard.project', { folder: gimbal.workspace });
  await expect(gimbal.timeline.getByRole('region', { name: /^Plan/ })).toContainText('Keep prices in memory.');
  await expect(gimbal.status).toHaveText('Needs you');
  await gimbal.inspect('timeline');
  await openFromInbox('Blocked');
  await expect(plan.getByRole('heading', { name: 'Cache the prices' })).toBeVisible();
  await press('j', 'j', 'j', ...Array(6).fill('ArrowRight'), 'Shift+ArrowRight', 'c');
  await expect(page.getByLabel('Comment on “one hour”')).toBeFocused();
  await page.keyboard.type('Five minutes is enough.');
  await press('Enter', 'j', 'c');
  await expect(page.getByLabel('Comment on “Clear the cache on deploy.”')).toBeFocused();
  await page.keyboard.type('Say how.');
  await gimbal.inspect('comments');

  await page.reload();
  await expect(page.getByLabel('Comment on “one hour”')).toHaveValue('Five minutes is enough.');
  await expect(plan).toBeFocused();
  await press('r');
  const comments = await page.getByRole('form', { name: 'Revise' }).getByRole('blockquote').textContent();
  expect(comments).toMatch(/> one hour\n\nFive minutes is enough\.\n\n> Clear the cache on deploy\.\n\nSay how\.$/);
  await press('Enter');
  await expect(gimbal.timeline).toContainText('Revised.');

  await openFromInbox('Blocked');
  await expect(plan).toContainText('five minutes');
  await expect(page.getByRole('list', { name: 'Comments' })).toBeHidden();
  await press('a');
  const goAhead = await page.getByRole('form', { name: 'Approve and build' }).getByRole('blockquote').textContent();
  await gimbal.resize(420, 760);
  await gimbal.inspect('approve-narrow');
  await gimbal.resize(1280, 800);
  await press('Enter');
  await expect(gimbal.timeline).toContainText('Built.');
  const { steps } = await gimbal.call('sessions.trace', { sessionId });
  expect(steps.filter(({ role }) => role === 'user').map(({ text }) => text)).toEqual([
    'Cache the prices',
    comments,
    goAhead,
  ]);
  expect(readFileSync(join(gimbal.workspace, 'cache.js'), 'utf8')).toContain('minutes = 5');
  expect(await gimbal.call('guard.project', { folder: gimbal.workspace })).toEqual(project);

  await openFromInbox('Ready to review');
  await expect(page).toHaveURL(/#\/review/);
  await expect(page.getByText('minutes').first()).toBeVisible();
});

test('an Inbox with one item of each kind is cleared, by keyboard alone', async ({ gimbal }) => {
  const page = await gimbal.open({
    turns: [
      { when: 'Round', actions: [write('round.js', 'one\ntwo\n'), { say: 'Fixed; all tests pass.' }] },
      { when: 'Translate', ifFile: { path: 'de.txt', contains: 'Hallo' }, actions: [{ say: 'Translated.' }] },
      { when: 'Translate', actions: [write('de.txt', 'Hallo\n'), { quota: '2h5m0s' }] },
      { when: 'Compare', actions: [{ hang: true }] },
      { when: 'Deploy', actions: [run('touch deployed'), { say: 'Deployed.' }] },
      { actions: [{ say: 'Noted.' }] },
    ],
  });
  const system = await watchSystem(gimbal);
  const press = keysOf(page);
  const start = (prompt, more = {}) =>
    gimbal.call('sessions.start', { prompt, cwd: gimbal.workspace, mode: 'accept_edits', ...more });
  const ended = ({ sessionId }) => gimbal.call('sessions.wait', { sessionId });
  await ended(await start('Round the prices', { check: 'node --version' }));
  await ended(await start('Translate the shop'));
  const { sessionId } = await start('Compare libraries');
  await gimbal.call('sessions.send', { sessionId, prompt: 'Leave out the paid ones' });
  await gimbal.call('sessions.cancel', { sessionId });
  await start('Deploy it', { mode: 'agent' });

  await expect(page.getByRole('navigation').getByRole('link', { name: 'Inbox' })).toContainText('4');
  await expect.poll(system.tooltip).toBe('Gimbal: 4 in the Inbox, 1 running');
  await press('ControlOrMeta+i');
  const items = page.locator('[data-inbox-row], [data-request]');
  await expect(items).toHaveText([
    /^Ready to review.*Fixed; all tests pass.*\+2.*Check passed/,
    /^Failed.*quota/,
    /^Held.*Leave out the paid ones/,
    /^Blocked.*touch deployed/,
  ]);
  await gimbal.inspect('inbox');
  await gimbal.resize(420, 900);
  await gimbal.inspect('inbox-narrow');

  for (const [key, next] of [
    ['e', 'Failed'],
    ['r', 'Held'],
    ['s', 'Blocked'],
  ]) {
    await press(key);
    await expect(items.filter({ hasText: new RegExp(`^${next}`) })).toBeFocused();
  }
  await press('a');

  // The three turns that this set going come back as results.
  await expect(items).toHaveText(Array(3).fill(/^Ready to review.*(Translated|Noted|Deployed)/));
  await press('j', 'k', 'k');
  for (const left of [2, 1, 0]) {
    await press('e');
    await expect(items).toHaveCount(left);
  }
  await expect(page.getByText('Nothing is waiting for you')).toBeVisible();
  await expect.poll(system.tooltip).toBe('Gimbal');
});

test('replies that follow each other quickly in the open conversation are all marked read', async ({ gimbal }) => {
  await gimbal.open({ turns: [{ actions: [{ say: 'Answered: {{prompt}}' }] }] });
  // A busy window draws several changes in one go, and so never sees the conversation as read between two replies.
  await gimbal.app.evaluate(({ BrowserWindow }) => {
    const [{ webContents }] = BrowserWindow.getAllWindows();
    const send = webContents.send.bind(webContents);
    webContents.send = (channel, event) =>
      send(channel, channel === 'gimbal:event' ? event.replaceAll('"unread":false', '"unread":true') : event);
  });
  const { sessionId } = await gimbal.start('one');
  for (const prompt of ['two', 'three']) {
    await gimbal.call('sessions.wait', { sessionId });
    await gimbal.send(prompt);
    await expect(gimbal.timeline).toContainText(`Answered: ${prompt}`);
  }
  await gimbal.call('sessions.wait', { sessionId });
  await expect.poll(() => gimbal.call('sessions.list', {})).toMatchObject([{ unread: false }]);
});
