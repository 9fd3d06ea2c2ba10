import { asArray, asObject, asString, type JsonObject } from '#shared/json.ts';
import type { Usage } from '../scenario.ts';
import type { HookReply } from './hook-process.ts';
import { callHooks, toolPayload } from './hooks.ts';
import { stampedResultText } from './result-text.ts';
import type { Session } from './session.ts';
import { gate } from './tools.ts';
import { timestamp, unwrapPrompt, wrapPrompt, wrapSystemMessage } from './transcript.ts';
import { addUsage, estimateUsage, NO_USAGE, tokensIn } from './usage.ts';
import type { ToolCall, ToolResult, View } from './view.ts';

export type Outcome =
  | { kind: 'done' | 'cancelled' }
  | { kind: 'refused'; tool: string }
  | { kind: 'stopped'; reason: string }
  | { kind: 'quota'; resetsIn: string }
  | { kind: 'failed'; message: string }
  | { kind: 'expired' };

/** Thrown to end a turn from wherever it has got to. */
export class TurnEnded extends Error {
  readonly outcome: Outcome;

  constructor(outcome: Outcome) {
    super(outcome.kind);
    this.outcome = outcome;
  }
}

interface ModelCall {
  index: number;
  startedAt: number;
  text: string;
  thinking: string;
}

/** The steps that a turn is made of. Each goes to the client, the hooks and the transcript. */
export class Steps {
  /** This turn's tokens. */
  usage = NO_USAGE;
  /** Replaces the tokens of the next model call to end. */
  scriptedUsage: Partial<Usage> | undefined;
  lastReply = '';
  readonly #session: Session;
  readonly #view: View;
  readonly #signal: AbortSignal;
  #call: ModelCall | null = null;
  #invocations = 0;

  constructor(session: Session, view: View, signal: AbortSignal) {
    this.#session = session;
    this.#view = view;
    this.#signal = signal;
  }

  prompt(text: string): void {
    const { conversation, model, sim, announcedModel } = this.#session;
    const label = sim.scenario.effectiveModel ?? model.label;
    const content = wrapPrompt(text, label === announcedModel ? null : label);
    const step_index = conversation.nextIndex();
    conversation.record({ step_index, source: 'USER_EXPLICIT', type: 'USER_INPUT', content });
    Object.assign(this.#session, { lastPrompt: text, announcedModel: label });
    this.#view.marker(step_index, 'user_input');
  }

  systemMessage(sender: string, text: string): void {
    this.#systemStep('SYSTEM_MESSAGE', 'system_message', { content: wrapSystemMessage(sender, text) });
  }

  error(message: string): void {
    this.#systemStep('ERROR_MESSAGE', 'error_message', { content: message, error: message });
  }

  compact(): void {
    const { conversation } = this.#session;
    const prompts = conversation.transcript.read().filter(({ type }) => type === 'USER_INPUT');
    const requests = prompts.slice(-10).map(({ content }, n) => `${n + 1}. ${unwrapPrompt(content)}`);
    const summary = `<summary>\n## Task Overview\n${conversation.notes.title}\n</summary>`;
    const content = ['# Resuming from a compaction', '# User Requests', requests.join('\n'), summary].join('\n\n');
    const usage = { ...NO_USAGE, input: conversation.contextTokens, output: tokensIn(content) };
    this.usage = addUsage(this.usage, usage);
    this.#systemStep('CHECKPOINT', 'checkpoint', { ...tokenFields(usage), content });
  }

  #systemStep(type: 'SYSTEM_MESSAGE' | 'ERROR_MESSAGE' | 'CHECKPOINT', marker: Marker, fields: JsonObject): void {
    const step_index = this.#session.conversation.nextIndex();
    this.#session.conversation.record({ step_index, source: 'SYSTEM', type, ...fields });
    this.#view.marker(step_index, marker);
  }

  /** Acts on the answers of a hook around a model call. True when one asks for another call. */
  obey(replies: HookReply[]): boolean {
    this.#signal.throwIfAborted();
    const answers = replies.map(({ answer }) => answer ?? {});
    for (const step of answers.flatMap(({ injectSteps }) => asArray(injectSteps)).map(asObject)) {
      const text = asString(step.systemMessage ?? step.userMessage ?? step.ephemeralMessage);
      if (text !== null) this.systemMessage('system', text);
    }
    const wants = (behavior: string) => answers.some(({ terminationBehavior }) => terminationBehavior === behavior);
    if (wants('terminate')) throw new TurnEnded({ kind: 'done' });
    return wants('force_continue');
  }

  async write(field: 'text' | 'thinking', piece: string): Promise<void> {
    const call = await this.#openCall();
    call[field] += piece;
    if (field === 'text') this.#view.text(call.index, piece);
    else this.#view.thought(piece);
  }

  /** Ends the model call under way, making one if there is none. True when a hook asks for another. */
  async endCall(tool?: { name: string; args: JsonObject }): Promise<boolean> {
    await this.#openCall();
    this.settleCall(tool);
    const replies = await callHooks(this.#session, 'PostInvocation', this.#invocationPayload());
    this.#invocations++;
    return this.obey(replies);
  }

  /** Puts the model call under way, if any, on record. */
  settleCall(tool?: { name: string; args: JsonObject }): void {
    if (!this.#call) return;
    const { conversation, sim } = this.#session;
    const { index, startedAt, text, thinking } = this.#call;
    const scripted = this.scriptedUsage ?? sim.scenario.usage;
    const usage = scripted
      ? { ...NO_USAGE, ...scripted }
      : estimateUsage(conversation.contextTokens, text + JSON.stringify(tool ?? ''), thinking);
    conversation.notes.thinkingTokens += usage.thinking;
    conversation.record({
      step_index: index,
      source: 'MODEL',
      type: 'PLANNER_RESPONSE',
      created_at: timestamp(startedAt),
      ...tokenFields(usage),
      content: text || undefined,
      thinking: thinking || undefined,
      tool_calls: tool && [tool],
    });
    this.#call = null;
    this.scriptedUsage = undefined;
    this.usage = addUsage(this.usage, usage);
    this.lastReply = text;
    this.#view.modelCallEnded({ index, startedAt, usage, spoke: text !== '' });
  }

  async #openCall(): Promise<ModelCall> {
    if (!this.#call) {
      this.obey(await callHooks(this.#session, 'PreInvocation', this.#invocationPayload()));
      this.#call = { index: this.#session.conversation.nextIndex(), startedAt: Date.now(), text: '', thinking: '' };
    }
    return this.#call;
  }

  #invocationPayload(): JsonObject {
    return { invocationNum: this.#invocations, initialNumSteps: this.#session.conversation.steps };
  }

  /** Null when the call was left open, which `perform` also says with null. */
  async tool(name: string, args: JsonObject, perform: Perform): Promise<ToolResult | null> {
    await this.endCall({ name, args });
    const session = this.#session;
    const index = session.conversation.nextIndex();
    const call: ToolCall = { index, id: `call_${index}`, name, args, startedAt: Date.now() };
    this.#view.toolStarted(call);
    let stopped: ToolResult | null;
    let result: ToolResult | null;
    try {
      stopped = await gate(session, this.#view, call, this.#signal);
      result = stopped ?? (await perform(call));
    } catch (error) {
      this.#view.toolEnded(call, { kind: 'interrupted' });
      throw error;
    }
    if (!result) return null;

    const error = result.kind === 'error' ? result.message : undefined;
    this.#recordResult(call, result, result.kind === 'refused' ? 'permission denied' : error);
    this.#view.toolEnded(call, result);
    if (result.kind === 'refused') throw new TurnEnded({ kind: 'refused', tool: name });
    if (!stopped) await callHooks(session, 'PostToolUse', { ...toolPayload(session, call), error: error ?? '' });
    return result;
  }

  #recordResult(call: ToolCall, result: ToolResult, error: string | undefined): void {
    this.#session.conversation.record({
      step_index: call.index,
      source: 'MODEL',
      type: 'GENERIC',
      status: error === undefined ? 'DONE' : 'ERROR',
      created_at: timestamp(call.startedAt),
      content: stampedResultText(call, result),
      error,
    });
  }
}

type Marker = Parameters<View['marker']>[1];

type Perform = (call: ToolCall) => Promise<ToolResult | null> | ToolResult;

const tokenFields = ({ input, cacheRead, output }: Usage) => ({
  input_tokens: input,
  cache_read_tokens: cacheRead,
  output_tokens: output,
});
