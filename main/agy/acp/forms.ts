import { asArray, asObject, asString, type JsonObject } from '#shared/json.ts';
import type { QuestionBody, QuestionField } from '#shared/requests.ts';
import type { FormValues } from '../driver.ts';

const YES_OR_NO = [
  { value: 'true', label: 'Yes' },
  { value: 'false', label: 'No' },
];

const propertiesOf = (params: JsonObject) => asObject(asObject(params.requestedSchema).properties);

function readOptions(property: JsonObject): QuestionField['options'] {
  if (property.type === 'boolean') return YES_OR_NO;
  const choices = property.type === 'array' ? asObject(property.items) : property;
  return asArray(choices.oneOf ?? choices.anyOf ?? choices.enum).flatMap((choice) => {
    const value = asString(choice) ?? asString(asObject(choice).const);
    return value === null ? [] : [{ value, label: asString(asObject(choice).title) ?? value }];
  });
}

/** Reads the form of an `elicitation/create`. agy pairs each question `q1` with a free-text `q1_other`. */
export function readQuestion(params: JsonObject): QuestionBody {
  const properties = propertiesOf(params);
  const isCompanion = (key: string) => key.endsWith('_other') && key.slice(0, -'_other'.length) in properties;
  const fields = Object.keys(properties)
    .filter((key) => !isCompanion(key))
    .map((key): QuestionField => {
      const property = asObject(properties[key]);
      return {
        key,
        title: asString(property.title) ?? asString(property.description) ?? key,
        options: readOptions(property),
        multiple: property.type === 'array',
        otherKey: `${key}_other` in properties ? `${key}_other` : null,
      };
    });
  return { kind: 'question', message: asString(params.message) ?? 'The agent has a question.', fields };
}

export function writeAnswer(params: JsonObject, values: FormValues): JsonObject {
  const properties = propertiesOf(params);
  const typed = (key: string, value: string | string[]) => {
    const { type } = asObject(properties[key]);
    if (type === 'boolean') return value === 'true';
    return type === 'number' || type === 'integer' ? Number(value) : value;
  };
  const given = Object.entries(values).filter(([key, value]) => key in properties && value.length > 0);
  return { action: 'accept', content: Object.fromEntries(given.map(([key, value]) => [key, typed(key, value)])) };
}
