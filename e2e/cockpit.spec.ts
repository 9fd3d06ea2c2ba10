import { appendFileSync, existsSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, run, test } from './app.ts';

const ID = '11111111-2222-4333-8444-555555555555';
const MARKUP = '<img src=x onerror=alert(1)> **Fix** the cart';

const prompt = (text: string) => ({
  source: 'USER_EXPLICIT',
  type: 'USER_INPUT',
  content: `<USER_REQUEST>\n${text}\n</USER_REQUEST>`,
});
const reply = (content: string) => ({ source: 'MODEL', type: 'PLANNER_RESPONSE', content });

/** Begins a conversation that Gimbal did not start, and returns the function that adds lines to it. */
function recorded(geminiDir: string) {
  const path = join(geminiDir, 'antigravity-cli', 'brain', ID, '.system_generated', 'logs', 'transcript_full.jsonl');
  mkdirSync(dirname(path), { recursive: true });
  let index = 0;
  function append(...lines: object[]) {
    const stamped = lines.map((line) => ({ step_index: index++, status: 'DONE', created_at: new Date(), ...line }));
    appendFileSync(path, stamped.map((line) => `${JSON.stringify(line)}\n`).join(''));
  }
  return append;
}

test('a recorded conversation is followed live, found by search, and its markup stays text', async ({ gimbal }) => {
  const append = recorded(gimbal.agy.geminiDir);
  append(prompt(MARKUP), reply('The <b>zeppelin</b> rounds badly.'));
  for (let turn = 0; turn < 130; turn++) append(prompt(`Go on ${turn}`), reply(`Done ${turn}`));
  const page = await gimbal.open();
  const card = page.getByRole('article', { name: MARKUP });
  await expect(card).toContainText('AI:Done 129');

  append(prompt('Which currency?'), { ...reply(''), tool_calls: [{ name: 'ask_question', args: {} }] });
  await expect(card).toContainText('Needs an answerinferred');
  await expect(page.getByRole('link', { name: 'General' })).toContainText('Needs an answer (inferred)');

  await gimbal.go('Needs you');
  const waiting = page.getByRole('region', { name: 'Waiting in Antigravity' });
  await expect(waiting.getByRole('link', { name: MARKUP })).toContainText('Needs an answerinferred');
  await expect(page.getByText('Nothing is waiting for you')).toBeHidden();
  await gimbal.go('All conversations');
  await expect(card).toBeVisible();
  await page.keyboard.press('j');
  await expect(card.getByRole('link', { name: MARKUP })).toBeFocused();

  await page.keyboard.press('/');
  await page.getByRole('searchbox').pressSequentially('zeppe');
  const hit = page.getByRole('link', { name: 'The <b>zeppelin</b> rounds badly.' });
  await expect(hit.locator('mark')).toContainText('zeppe');
  await expect(page.locator('main img, main b')).toHaveCount(0);
  await gimbal.inspect('search');
  await page.keyboard.press('Enter');
  await expect(gimbal.timeline.locator('[aria-current]')).toContainText('zeppelin');
  await expect(gimbal.timeline.locator('[aria-current]')).toBeInViewport();
  await expect(gimbal.timeline).toBeFocused();

  await gimbal.button('agy needs you').click();
  append({ source: 'MODEL', type: 'GENERIC', content: 'Yen' }, reply('Prices are in yen now.'));
  await expect(gimbal.timeline).toContainText('Prices are in yen now.');
});

test('a CLI conversation continues in Gimbal, and its card says when the check failed', async ({ gimbal }) => {
  const page = await gimbal.open({ turns: [{ actions: [{ say: 'Done.' }] }] });
  const { sessionId } = await gimbal.call('sessions.start', { prompt: 'Begin', cwd: gimbal.workspace });
  const { conversationId } = await gimbal.call('sessions.wait', { sessionId });
  await gimbal.call('sessions.delete', { sessionId });
  await gimbal.call('guard.setProject', { folder: gimbal.workspace, check: 'exit 1' });

  await page.getByRole('article').filter({ hasText: 'CLI' }).getByRole('link', { name: 'Begin' }).click();
  await gimbal.button('Continue in Gimbal').click();
  await gimbal.prompt.fill('Go on');
  await gimbal.prompt.press('Enter');
  await expect(gimbal.status).toHaveText('Failed');
  expect(await gimbal.call('sessions.list', {})).toMatchObject([{ conversationId, cwd: gimbal.workspace }]);
  await gimbal.go('All conversations');
  await expect(page.getByRole('article')).toHaveText([/Check failed.*You:Go on/]);
  await gimbal.inspect('cockpit');
});

test('a session and its conversation are one card, to rename, archive and delete', async ({ gimbal }) => {
  const page = await gimbal.open({ turns: [{ actions: [run('echo hi'), { say: 'All done.' }] }] });
  const { sessionId } = await gimbal.call('sessions.start', { prompt: 'Say hi', cwd: gimbal.workspace, mode: 'agent' });
  const card = page.getByRole('article');
  const choose = async (action: string) => {
    await gimbal.button('Conversation actions').click();
    await page.getByRole('menuitem', { name: action, exact: true }).click();
  };
  await expect(card.filter({ hasText: 'Needs permission' })).not.toContainText('inferred');
  const [request] = await gimbal.call('requests.list', {});
  await gimbal.call('requests.answer', { requestId: request.id, answer: { choice: 'allow' } });
  const { conversationId } = await gimbal.call('sessions.wait', { sessionId });
  await expect(card).toHaveText([/Unread.*All done\..*Fresh/]);

  await choose('Rename…');
  await page.getByRole('textbox', { name: 'Title' }).fill('Greeting');
  await page.keyboard.press('Enter');
  await expect(card).toHaveAccessibleName('Greeting');
  await choose('Archive');
  await expect(page.getByText('No conversations yet')).toBeVisible();
  await gimbal.go('Archived');

  // The system's trash is the user's own, so a scratch folder stands in for it.
  await gimbal.app.evaluate(({ shell }, bin) => {
    const { rename } = process.getBuiltinModule('node:fs/promises');
    shell.trashItem = (path) => rename(path, `${bin}/${crypto.randomUUID()}`);
  }, gimbal.folder('trash'));
  const files = join(gimbal.agy.geminiDir, 'antigravity-cli', 'brain', String(conversationId));
  await choose('Delete…');
  expect(existsSync(files)).toBe(true);
  await gimbal.button('Delete').click();
  await expect(page.getByText('No archived conversations')).toBeVisible();
  expect(existsSync(files)).toBe(false);
  await expect.poll(() => gimbal.call('sessions.list', {})).toEqual([]);
});
