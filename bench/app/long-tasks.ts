import type { RunningApp } from '../support/running-app.ts';

/** Returns the function that says how long the page's longest task has been since. Chromium tells of none under 50 ms. */
export async function watchTasks(app: RunningApp): Promise<() => Promise<{ longest: number; figure: string }>> {
  await app.inPage(() => {
    const tasks: number[] = [];
    new PerformanceObserver((list) => tasks.push(...list.getEntries().map(({ duration }) => duration))).observe({
      type: 'longtask',
    });
    Object.assign(globalThis, { tasks });
  });
  return async () => {
    const longest = Math.max(0, ...(await app.inPage(() => Reflect.get(globalThis, 'tasks') as number[])));
    return { longest, figure: longest > 0 ? `${longest.toFixed(0)} ms` : 'under 50 ms' };
  };
}
