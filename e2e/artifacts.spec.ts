import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { putArtifact } from '../testing/artifacts.ts';
import { agent, ID, ran, script, user } from '../testing/handoff-steps.ts';
import { put, uuid, writeTranscript } from '../testing/history-files.ts';
import { expect, test } from './app.ts';

const picture = (fill, inside = '') =>
  `<svg xmlns="http://www.w3.org/2000/svg" width="480" height="160"><rect width="480" height="160" fill="${fill}"/>${inside}</svg>`;

const fence = (language, text, ticks = '```') => `${ticks}${language}\n${text}\n${ticks}`;

const PLAN = [
  '# Add tax to the cart',
  'Prices stay in whole cents. Progress is in [the task list](task.md).',
  '> [!IMPORTANT]\n> Rounding changes for **every** saved order.',
  '> [!WARNING] The migration cannot be undone.',
  fence(
    'mermaid',
    'graph TD\n  A["<b>Cart</b><br>items"] --> B{Taxed?}\n  B -->|yes| C[Add&nbsp;tax]\n  B -->|no| D[Total]',
  ),
  '| File | Change |\n|---|---|\n| `cart.js` | Adds tax<br>Rounds half up |',
].join('\n\n');

const TASKS = '# Tasks\n\n- `[x]` Model <!-- id: 0 -->\n- [/] Views\n  - [x] List\n  - [ ] Totals\n- [ ] Export\n';

/** Every way known to make a page fetch or run something. `url` is a server of the test's own. */
const untrusted = (url) =>
  [
    `![Tracker](${url}/a.png) <img src="${url}/b.png" onerror="window.ran=1"> <script>window.ran=1</script>`,
    '[Run](javascript:window.ran=1) ![Drawing](drawing.svg)',
    fence(
      'mermaid',
      `%%{init: {"securityLevel": "loose", "themeCSS": "@import url(${url}/c.css); body { display: none }"}}%%\ngraph LR\n  A["<img src='${url}/d.png' onerror='window.ran=1'>Label"] --> B\n  click B "javascript:window.ran=1"`,
    ),
    fence('mermaid', `graph LR\n  A@{ img: "${url}/e.png" }`),
    fence('mermaid', 'graph LR\n  A --> ('),
  ].join('\n\n');

const isDrawn = (image) => expect.poll(() => image.evaluate((own) => own.naturalWidth)).toBeGreaterThan(0);

test('artifacts are live and render as written, and model text neither runs nor fetches', async ({ gimbal }) => {
  let connections = 0;
  const server = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
  server.on('connection', () => connections++);
  await once(server.unref(), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  const { workspace, agy, root } = gimbal;
  const add = (name, text, metadata?, id = ID) => putArtifact(agy.geminiDir, id, name, text, metadata, 'antigravity');
  const plan = add('implementation_plan.md', PLAN, { summary: 'Tax by country, rounded once for each order.' });
  add('implementation_plan.md.resolved.0', '# A first idea');
  add('task.md', TASKS, { updatedAt: '2026-06-01T00:00:00Z' });
  add('cart_1780471914014.svg', picture('#8fb8de'));
  add('.user_uploaded/media_1780471900000.pdf', '');
  put(join(workspace, 'docs', 'old cart.svg'), picture('#e0b589'));
  const active = `<script>top.ran=1</script><image href="${url}/f.png" width="9" height="9"/>`;
  put(join(workspace, 'drawing.svg'), picture('#9cc5a1', active));
  const reply = [
    `See [the plan](${pathToFileURL(plan).href}) and [the picture](docs/old%20cart.svg#L1).`,
    fence(
      'carousel',
      `![After](C:\\Users\\al\\.gemini\\antigravity\\brain\\${ID}\\cart_1780471914014.svg)\n<!-- slide -->\n![Before](${workspace}/docs/old cart.svg)`,
      '````',
    ),
    `![Private](${put(join(root, 'private.svg'), picture('red'))})`,
  ].join('\n\n');
  const steps = [user('Add tax to the cart'), ran('ls', workspace), agent(reply)];
  const write = (...more) => writeTranscript(agy.geminiDir, ID, script(...steps, ...more), { root: 'antigravity' });
  write();

  const page = await gimbal.open();
  const show = (query) => page.evaluate((hash) => (location.hash = hash), `/conversation?${query}`);
  const image = (name) => page.getByRole('img', { name });
  const panel = page.getByRole('region', { name: 'Artifacts' });
  const reader = page.getByRole('dialog', { name: 'Artifact' });
  await show(`id=${ID}`);
  await page.getByRole('tab', { name: 'Artifacts' }).click();
  await expect(panel).toContainText('Tax by country');
  await expect(panel.locator('.markdown-alert')).toHaveText([/^ImportantRounding/, /^WarningThe migration/]);
  for (const name of ['Diagram', 'After', 'Before']) await isDrawn(image(name));
  await expect(gimbal.timeline).toContainText('Private · The file lies outside');
  await gimbal.inspect('plan');
  await gimbal.button('Earlier versions').click();
  await expect(panel.getByRole('heading')).toHaveText('A first idea');

  await gimbal.button('Tasks 2/5').click();
  await expect(panel.getByRole('status', { name: 'Progress' })).toHaveText('2 of 5 done, 1 in progress');
  await expect(panel.getByRole('listitem').first()).toHaveText('Model');
  await expect(panel.getByRole('img', { name: 'In progress' })).toBeVisible();
  await gimbal.inspect('tasks');
  add('task.md', TASKS.replace('[ ] Totals', '[x] Totals'));
  await expect(panel.getByRole('status', { name: 'Progress' })).toHaveText('3 of 5 done, 1 in progress');
  await gimbal.button('Files 2').click();
  await isDrawn(panel.locator('img'));
  await gimbal.inspect('gallery');

  await gimbal.app.evaluate(({ shell }) => void (shell.showItemInFolder = (path) => (globalThis.shown = path)));
  await gimbal.button('the picture').click({ button: 'right' });
  await page.getByRole('menuitem', { name: /^Reveal/ }).click();
  await expect.poll(() => gimbal.app.evaluate(() => globalThis.shown)).toBe(join(workspace, 'docs', 'old cart.svg'));
  await gimbal.button('the plan').click();
  await isDrawn(reader.getByRole('img', { name: 'Diagram' }));
  await gimbal.inspect('reader');
  await reader.getByRole('button', { name: 'the task list' }).click();
  await expect(reader).toContainText('3 of 5 done');
  await page.keyboard.press('Escape');
  expect(gimbal.errors).toEqual([]);

  write(user('More'), agent(untrusted(url)));
  await expect(gimbal.timeline.getByText('This diagram could not be drawn')).toHaveCount(2);
  await isDrawn(image('Diagram: %%'));
  await image('Drawing').scrollIntoViewIfNeeded();
  await isDrawn(image('Drawing'));
  await gimbal.timeline.getByText('Run', { exact: true }).click();
  await expect(gimbal.timeline).toContainText('<script>window.ran=1</script>');
  await gimbal.inspect('untrusted');
  const forged = `gimbal-image://local/?id=${ID}&link=${encodeURIComponent(join(root, 'private.svg'))}`;
  const load = (src) => Object.assign(new Image(), { src }).decode();
  await expect(page.evaluate(load, forged)).rejects.toThrow('cannot be decoded');
  expect([connections, await page.evaluate(() => window.ran)]).toEqual([0, undefined]);
  // The page's policy stopped the diagram's own image, and the desktop refused the forged address.
  expect(gimbal.errors.splice(0).filter((error) => !/e\.png.*Content Security Policy|403/s.test(error))).toEqual([]);

  put(join(agy.geminiDir, 'antigravity', 'conversations', `${uuid(2)}.pb`), 'encrypted');
  add('walkthrough.md', `# What changed\n\n${'The cart adds tax.\n\n'.repeat(80)}A zeppelin flew by.`, null, uuid(2));
  await gimbal.resize(420, 700);
  await show(`id=${uuid(2)}`);
  await expect(page.getByRole('main').getByRole('heading', { name: 'What changed' })).toBeVisible();
  await gimbal.inspect('encrypted-narrow');
  await show(`id=${uuid(2)}&artifact=walkthrough.md&find=zeppelin`);
  await expect(reader.getByText('A zeppelin flew by.')).toBeInViewport();
  server.close();
});
