// `npm run screenshots` takes the pictures of the manual from the demo.
import { join } from 'node:path';
import { expect, test } from '../app.ts';

test('screenshots', async ({ gimbal }) => {
  const page = await gimbal.open({}, ['--demo']);
  await gimbal.resize(1360, 860);
  async function take(name, theme) {
    await gimbal.call('settings.set', { key: 'theme', value: theme });
    await page.waitForFunction((wanted) => matchMedia(`(prefers-color-scheme: ${wanted})`).matches, theme);
    await page.mouse.move(0, 0);
    // Charts and highlighting load on demand.
    await page.waitForTimeout(2000);
    await page.screenshot({
      path: join(import.meta.dirname, '../../docs/images', `${name}.png`),
      animations: 'disabled',
    });
  }

  const { summaries } = await gimbal.call('history.list', {});
  await gimbal.call('history.select', { id: summaries.find(({ tier }) => tier === 'heavy').id });
  await gimbal.call('quota.read', {});
  await gimbal.go('All conversations');
  await take('cockpit', 'light');

  await gimbal.go('New task');
  await gimbal.button(/tests is failing/).click();
  await gimbal.prompt.press('Enter');
  await gimbal.button(/^Always allow/).click();
  await expect(page.getByRole('article', { name: 'Make this edit?' })).toBeVisible();
  await take('approval', 'dark');

  await gimbal.button('Allow once').click();
  await expect(gimbal.status).toHaveText('Completed');
  await take('session', 'dark');
  await page.getByRole('region', { name: 'Receipt for turn 1' }).getByRole('button', { name: 'Review' }).click();
  await take('review', 'light');
});
