import type { CommandLine } from '../command-line.ts';
import { defaultVariant, type Variant, variantsOf } from '../models.ts';
import type { Runtime } from '../runtime.ts';
import { PrintError } from './prompts.ts';

/** The model that `--model` (an id, a label or a family) and `--effort` name together. */
export function chooseModel(sim: Runtime, line: CommandLine): Variant {
  const fallback = defaultVariant(sim.scenario);
  const [asked = '', effort = ''] = [line.value('model'), line.value('effort')];
  if (!sim.since('1.1.10') || (!asked && !effort)) return fallback;

  const variants = variantsOf(sim.scenario);
  const invalid = (why: string) =>
    new PrintError(`invalid model selection (--model "${asked}" --effort "${effort}"): ${why}`);
  const exact = variants.find(({ id, label }) => asked === id || asked === label);
  const candidates = exact ? [exact] : variants.filter(({ family }) => family === (asked || fallback.family));
  if (!candidates.length) {
    const labels = variants.map(({ label }) => `\n  ${label}`).join('');
    throw invalid(`model ${asked} is not recognized as a known model\nAvailable models:${labels}`);
  }
  if (!exact && !effort && !sim.since('1.3.4')) throw invalid(`model ${asked} needs --effort`);
  const chosen = candidates.find((candidate) => !effort || candidate.effort === effort);
  if (!chosen) throw invalid(`model ${asked || fallback.family} does not take the effort ${effort}`);
  return chosen;
}
