import { asArray, asNumber, asObject, asString, isObject, parseObject, type JsonObject } from '#shared/json.ts';
import type { ToolStatus, Usage } from '#shared/steps.ts';
import { toolCategory, type ToolCategory } from '#shared/tools.ts';
import { callResult } from '../call-result.ts';
import type { CallEvent, DriverEvent } from '../driver.ts';
import { fieldsBeyond, keys, unknownFieldsStep, unknownStep } from '../unknown.ts';

const KNOWN_EVENTS = keys('init step_update result command_result');
const ENVELOPE_KEYS = keys('event conversation_id init step_update result command');
const TOOL_INFO_KEYS = keys('name parameters output error');
const INIT_KEYS = keys('cwd tools permission_mode model agent json_schema expanded_commands');
const STEP_KEYS = keys(
  'conversation_id step_index state step_type text_delta tool_name tool_info subagent_info duration_seconds usage',
);
const RESULT_KEYS = keys(
  'conversation_id status response error usage num_turns duration_seconds denied_actions finished_reason structured_output json_schema command',
);

/** Steps that carry no text. A `checkpoint` follows the first prompt too, so it does not mean a compaction. */
const SILENT_TYPES = keys('user_input system_message checkpoint error_message finish');

const STATUSES = new Map<unknown, ToolStatus>([
  ['ACTIVE', 'running'],
  ['DONE', 'done'],
  ['ERROR', 'failed'],
]);

const DENIED_CATEGORIES: Record<string, ToolCategory[]> = {
  command: ['command'],
  write_file: ['edit'],
  read_file: ['read', 'search'],
  read_url: ['web'],
  mcp: ['mcp'],
};

/** The hooks know a call by the same index. */
export const streamCallKey = (stepIndex: unknown): string => `step:${asNumber(stepIndex)}`;

function readUsage(usage: JsonObject): Usage {
  const [input, cacheRead, output] = [usage.input_tokens, usage.cache_read_tokens, usage.output_tokens].map(asNumber);
  return { input: input ?? 0, cacheRead: cacheRead ?? 0, output: output ?? 0 };
}

function readAgents(info: unknown): CallEvent['agents'] {
  if (!isObject(info)) return undefined;
  return asArray(info.subagents)
    .map(asObject)
    .map((agent) => ({
      conversationId: asString(agent.conversation_id),
      role: asString(agent.role) ?? asString(agent.type_name) ?? 'Subagent',
      prompt: asString(agent.initial_prompt) ?? '',
    }));
}

export interface StreamLine {
  events: DriverEvent[];
  /** Set by the line that ends the turn. */
  result?: JsonObject;
}

/** Turns stream-json into driver events. It lasts for one turn. */
export class StreamTranslator {
  readonly #calls = new Map<string, CallEvent>();
  /** By step, since a step may report its usage more than once. */
  readonly #usage = new Map<unknown, Usage>();
  #said = '';

  read(line: string): StreamLine {
    const message = parseObject(line);
    if (!message) return { events: [unknownStep('Unreadable line from agy', line)] };
    const { events, result } = this.#event(message, line);
    const isKnown = KNOWN_EVENTS.has(String(message.event));
    return {
      events: [...events, ...unknownFieldsStep('an event', isKnown ? fieldsBeyond(ENVELOPE_KEYS, message) : undefined)],
      result,
    };
  }

  #event(message: JsonObject, line: string): StreamLine {
    switch (message.event) {
      case 'init':
        return { events: this.#init(message) };
      case 'step_update':
        return { events: this.#step(asObject(message.step_update)) };
      case 'result':
        return { events: this.#result(asObject(message.result)), result: asObject(message.result) };
      // The result repeats it as text.
      case 'command_result':
        return { events: [] };
      default:
        return { events: [unknownStep(asString(message.event) ?? 'Unnamed event', line)] };
    }
  }

  /** A call denied for lack of permission looks done, with no output. agy tells only at the end, and names no step. */
  deniedCalls(actions: string[]): CallEvent[] {
    const denied = new Set<CallEvent>();
    for (const action of actions) {
      const fits = (call: CallEvent) => DENIED_CATEGORIES[action]?.includes(toolCategory(call.name)) ?? true;
      const suspects = [...this.#calls.values()].filter(
        (call) => fits(call) && !denied.has(call) && (call.status !== 'done' || call.output === undefined),
      );
      // A command that ran always has output, but a write never does.
      const certain = suspects.filter((call) => call.status === 'done' && toolCategory(call.name) === 'command');
      for (const call of certain.length > 0 ? certain : suspects.slice(-1)) denied.add(call);
    }
    return Array.from(denied, (call) => ({ ...call, status: 'denied' }));
  }

  #init(message: JsonObject): DriverEvent[] {
    const init = asObject(message.init);
    const [id, model] = [asString(message.conversation_id), asString(init.model)];
    const events = unknownFieldsStep('init', fieldsBeyond(INIT_KEYS, init));
    if (model) events.unshift({ type: 'model', name: model });
    if (id) events.unshift({ type: 'conversation', id });
    return events;
  }

  #step(step: JsonObject): DriverEvent[] {
    return [...this.#stepContent(step), ...this.#stepUsage(step)];
  }

  #stepContent(step: JsonObject): DriverEvent[] {
    const type = asString(step.step_type) ?? 'unknown';
    const unknownFields = fieldsBeyond(STEP_KEYS, step);
    if (type === 'tool' || type === 'subagent') {
      const tool_info = fieldsBeyond(TOOL_INFO_KEYS, asObject(step.tool_info));
      return [this.#call(step, tool_info ? { ...unknownFields, tool_info } : unknownFields)];
    }
    if (SILENT_TYPES.has(type)) return unknownFieldsStep(type, unknownFields);
    if (type !== 'agent_response') return [unknownStep(`Step of type ${type}`, step)];

    const text = asString(step.text_delta);
    this.#said += text ?? '';
    const events: DriverEvent[] = text
      ? [{ type: 'text', kind: 'message', text, unknownFields }]
      : unknownFieldsStep(type, unknownFields);
    return step.state === 'ACTIVE' ? events : [...events, { type: 'text-end' }];
  }

  #stepUsage(step: JsonObject): DriverEvent[] {
    if (!isObject(step.usage)) return [];
    const before = this.#usage.get(step.step_index) ?? { input: 0, cacheRead: 0, output: 0 };
    const now = readUsage(step.usage);
    this.#usage.set(step.step_index, now);
    const usage = {
      input: now.input - before.input,
      cacheRead: now.cacheRead - before.cacheRead,
      output: now.output - before.output,
    };
    return [{ type: 'usage', usage }];
  }

  #call(step: JsonObject, unknownFields: JsonObject | undefined): CallEvent {
    const key = streamCallKey(step.step_index);
    const earlier = this.#calls.get(key);
    const info = asObject(step.tool_info);
    const reported = STATUSES.get(step.state);
    const text = asString(asObject(info.error).message) ?? asString(info.error) ?? asString(info.output);
    const call: CallEvent = {
      type: 'call',
      key,
      name: asString(step.tool_name) ?? asString(info.name) ?? earlier?.name ?? 'unknown',
      args: { ...earlier?.args, ...asObject(info.parameters) },
      ...callResult(reported ?? 'running', text),
      agents: readAgents(step.subagent_info),
      unknownFields: reported ? unknownFields : { ...unknownFields, state: step.state },
    };
    this.#calls.set(key, call);
    return call;
  }

  #result(result: JsonObject): DriverEvent[] {
    const events = unknownFieldsStep('result', fieldsBeyond(RESULT_KEYS, result));
    const [id, response] = [asString(result.conversation_id), asString(result.response)];
    if (id) events.unshift({ type: 'conversation', id });
    // The response repeats the deltas. It has more when a background command held some back, or for a slash command.
    const rest = response?.startsWith(this.#said) ? response.slice(this.#said.length) : '';
    const fromAgy = isObject(result.command) || result.num_turns === 0;
    if (rest.trim()) events.push({ type: 'text', kind: 'message', text: rest, fromAgy });
    // Usage here runs over the whole conversation, so it is this turn's only in the first.
    if (this.#usage.size === 0 && result.num_turns === 1 && isObject(result.usage)) {
      const usage = readUsage(result.usage);
      if (Object.values(usage).some(Boolean)) events.push({ type: 'usage', usage });
    }
    return events;
  }
}
