import type { Environment } from '#shared/contract/call.ts';
import { GimbalError } from '#shared/errors.ts';
import { toModel, type Model } from '#shared/models.ts';
import { askAgy } from './ask.ts';
import { explain } from './failures.ts';

/** Over the versions, a line has been a label, an id, two padded columns, and two columns with a tab between. */
export function parseModelList(text: string): Model[] {
  return text
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line !== '' && !/(?:\.\.\.|…|:)$/.test(line))
    .map((line) => {
      const [id = line, label = id] = line.split(/\s*\t\s*| {2,}/);
      return toModel(id, label);
    });
}

export async function listModels(path: string, env: Environment): Promise<Model[]> {
  const { stdout, stderr, exitCode } = await askAgy(path, ['models'], env);
  const models = exitCode === 0 ? parseModelList(stdout) : [];
  if (models.length > 0) return models;
  const said = (stderr || stdout).trim().slice(-500);
  const { kind, message } = explain({ kind: 'agy', message: `"agy models" listed no model. ${said}`.trim() }, said);
  throw new GimbalError(kind, message);
}
