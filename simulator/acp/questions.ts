import { asObject, asString, type JsonObject } from '#shared/json.ts';
import type { Question } from '../scenario.ts';

export function questionSchema(questions: Question[]): JsonObject {
  const fields = questions.flatMap(({ question: title, options, multiple }, n): [string, JsonObject][] => {
    const choices = options.map((option, position) => ({ const: String(position + 1), title: option }));
    const field = multiple
      ? { type: 'array', title, items: { anyOf: choices } }
      : { type: 'string', title, oneOf: choices };
    const other = { type: 'string', title: 'Other', description: `Optional free-form answer to: ${title}` };
    return [
      [`q${n + 1}`, field],
      [`q${n + 1}_other`, other],
    ];
  });
  return { type: 'object', properties: Object.fromEntries(fields) };
}

/** Only an option's `const` counts as choosing it; its title does not. */
export function readAnswers(questions: Question[], reply: JsonObject): string {
  const content = reply.action === 'accept' ? asObject(reply.content) : {};
  const answers = questions.map(({ options }, n) => {
    const picked = [content[`q${n + 1}`]].flat();
    const chosen = options.filter((_option, position) => picked.includes(String(position + 1)));
    return [...chosen, asString(content[`q${n + 1}_other`])].filter(Boolean).join(', ') || 'User Skipped';
  });
  return answers.join('; ');
}

export const questionsAsText = (questions: Question[]): string =>
  questions.flatMap(({ question, options }) => [question, ...options.map((text, n) => `${n + 1}. ${text}`)]).join('\n');
