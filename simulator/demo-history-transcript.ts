import type { JsonObject } from '#shared/json.ts';
import { inventedOutput } from './demo-history-output.ts';

const SECONDS_PER_STEP = 9;
const BASE_CONTEXT = 14_200;

interface Result {
  args: JsonObject;
  tokens: number;
}

/** The breakdown weighs results by their bytes. Those that a compaction dropped stay short, to keep the demo small. */
function atFullSize(line: JsonObject, at: number, result: Result | undefined): JsonObject {
  if (result === undefined || typeof line.content !== 'string') return line;
  return { ...line, content: line.content + inventedOutput(result.args, result.tokens * 4, at) };
}

/** Writes an invented conversation step by step, with a context that grows and compacts as a real one does. */
export class DemoTranscript {
  readonly #lines: JsonObject[] = [];
  /** The results still in context, with the tokens that each stands for. */
  readonly #results = new Map<number, Result>();
  #context = 0;
  #unread = BASE_CONTEXT;
  #seed: number;

  constructor(seed: number) {
    this.#seed = seed;
  }

  get contextTokens(): number {
    return this.#context + this.#unread;
  }

  /** The same numbers in every run. */
  between(low: number, high: number): number {
    this.#seed = (this.#seed * 48_271 + 11) % 2_147_483_647;
    return low + (this.#seed % (high - low + 1));
  }

  #add(source: string, type: string, fields: JsonObject): this {
    this.#lines.push({ step_index: this.#lines.length, source, type, status: 'DONE', ...fields });
    return this;
  }

  #planner(fields: JsonObject): this {
    const usage = {
      input_tokens: this.#unread,
      cache_read_tokens: this.#context,
      output_tokens: this.between(90, 900),
    };
    this.#context += this.#unread;
    this.#unread = usage.output_tokens;
    return this.#add('MODEL', 'PLANNER_RESPONSE', { ...usage, ...fields });
  }

  prompt(text: string, model: string): this {
    const change = `\n<USER_SETTINGS_CHANGE>\nThe user changed setting \`Model Selection\` from None to ${model}.\n</USER_SETTINGS_CHANGE>`;
    const content = `<USER_REQUEST>\n${text}\n</USER_REQUEST>${this.#lines.length === 0 ? change : ''}`;
    return this.#add('USER_EXPLICIT', 'USER_INPUT', { content });
  }

  reply(content: string): this {
    return this.#planner({ content });
  }

  /** Without `output` the call is left unanswered. `tokens` is what its result adds to the context. */
  call(name: string, args: JsonObject, output?: string, tokens = 300): this {
    this.#planner({ tool_calls: [{ name, args }] });
    this.#unread += tokens;
    if (output === undefined) return this;
    this.#results.set(this.#lines.length, { args, tokens });
    return this.#add('MODEL', 'GENERIC', { content: output });
  }

  message(sender: string, text: string): this {
    const header = `[Message] timestamp=${new Date().toISOString()} sender=${sender} priority=MESSAGE_PRIORITY_HIGH`;
    return this.#add('SYSTEM', 'SYSTEM_MESSAGE', {
      content: `<SYSTEM_MESSAGE>\n${header} content=${text}\n</SYSTEM_MESSAGE>`,
    });
  }

  compact(summary: string): this {
    const usage = { input_tokens: this.contextTokens, cache_read_tokens: 0, output_tokens: this.between(1800, 3200) };
    this.#context = 0;
    this.#results.clear();
    this.#unread = BASE_CONTEXT + usage.output_tokens;
    return this.#add('SYSTEM', 'CHECKPOINT', {
      ...usage,
      content: `# Resuming from a compaction\n<summary>\n${summary}\n</summary>`,
    });
  }

  /** As `transcript_full.jsonl`, with its last step at `endsAt`. */
  toJsonl(endsAt: number): string {
    const time = (at: number) => new Date(endsAt - (this.#lines.length - 1 - at) * SECONDS_PER_STEP * 1000);
    return this.#lines
      .map(
        (line, at) =>
          `${JSON.stringify({ ...atFullSize(line, at, this.#results.get(at)), created_at: `${time(at).toISOString().slice(0, 19)}Z` })}\n`,
      )
      .join('');
  }
}
