import type { Model, Scenario } from './scenario.ts';

export const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'];

function family(id: string, name: string, levels: string[]): Model[] {
  return levels.map((level) => ({ id: `${id}-${level.toLowerCase()}`, label: `${name} (${level})` }));
}

/** Has each shape that real lists have: families, an id with no effort, and an effort with no siblings. */
const DEFAULT_MODELS: Model[] = [
  ...family('gemini-4-neon', 'Gemini 4 Neon', ['High', 'XHigh', 'Medium', 'Low']),
  ...family('gemini-4-argon', 'Gemini 4 Argon', ['Medium', 'High', 'Low']),
  { id: 'gemini-pro-orchestrator-neon', label: 'Orchestrator (Neon)' },
  ...family('gemini-3.8-flash', 'Gemini 3.8 Flash', ['High', 'Medium', 'Low']),
  ...family('claude-sonnet-5-5', 'Claude Sonnet 5.5', ['Low', 'Medium', 'High']),
  ...family('gpt-oss-120b', 'GPT-OSS 120B', ['Medium']),
];

export const modelsOf = (scenario: Scenario): Model[] => scenario.models ?? DEFAULT_MODELS;

export interface Variant extends Model {
  family: string;
  familyName: string;
  /** Null for a model that is alone in its family. */
  effort: string | null;
}

export function variantsOf(scenario: Scenario): Variant[] {
  const models = modelsOf(scenario);
  const stem = (id: string) => id.replace(new RegExp(`-(${EFFORTS.join('|')})$`), '');
  return models.map((model) => {
    const id = stem(model.id);
    if (id === model.id || models.filter((other) => stem(other.id) === id).length === 1) {
      return { ...model, family: model.id, familyName: model.label, effort: null };
    }
    const familyName = model.label.replace(/ \([^)]*\)$/, '');
    return { ...model, family: id, familyName, effort: model.id.slice(id.length + 1) };
  });
}

export function defaultVariant(scenario: Scenario): Variant {
  const [first] = variantsOf(scenario);
  if (!first) throw new Error("The scenario's `models` is empty. List at least one model, or leave it out.");
  return first;
}

export const siblingsOf = (scenario: Scenario, model: Variant): Variant[] =>
  variantsOf(scenario).filter((other) => other.family === model.family);
