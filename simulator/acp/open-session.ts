import { asArray, asObject, asString, type JsonObject } from '#shared/json.ts';
import type { Prompt } from '../agent/script.ts';
import type { Session } from '../agent/session.ts';
import type { Outcome } from '../agent/steps.ts';
import { unwrapPrompt } from '../agent/transcript.ts';
import { Turn } from '../agent/turn.ts';
import type { Usage } from '../scenario.ts';
import { commandsUpdate, contextUpdate } from './handshake.ts';
import { type Peer, type Request, RpcError } from './peer.ts';
import { acpView, chunk, describeCall } from './view.ts';

interface Running {
  turn: Turn;
  cancel: AbortController;
  /** The prompt that the end of the turn will answer. */
  requestId: unknown;
}

/** A session that an ACP client has open, and the turn running in it. */
export class OpenSession {
  readonly session: Session;
  readonly #peer: Peer;
  readonly #hasForms: boolean;
  #running: Running | null = null;
  /** Prompts that came between a cancel and the end of the cancelled turn. */
  readonly #queued: Request[] = [];

  constructor(peer: Peer, session: Session, hasForms: boolean) {
    this.#peer = peer;
    this.session = session;
    this.#hasForms = hasForms;
  }

  update(body: JsonObject): void {
    this.#peer.update(this.session.conversation.id, body);
  }

  /** What follows the reply to new, load and resume. The commands really do come twice. */
  greet(): void {
    const { conversation, skills } = this.session;
    this.update(commandsUpdate(skills));
    this.update(contextUpdate(conversation.contextTokens));
    this.update(commandsUpdate(skills));
    if (conversation.notes.title)
      this.update({ sessionUpdate: 'session_info_update', title: conversation.notes.title });
  }

  replayHistory(): void {
    const { conversation, cwd } = this.session;
    for (const { step_index, type, content, thinking, tool_calls = [] } of conversation.transcript.read()) {
      if (type === 'USER_INPUT') this.update(chunk('user_message_chunk', unwrapPrompt(content)));
      if (type !== 'PLANNER_RESPONSE') continue;
      if (thinking) this.update(chunk('agent_thought_chunk', thinking));
      if (content) this.update(chunk('agent_message_chunk', content));
      for (const [n, call] of tool_calls.entries()) {
        this.update(describeCall({ ...call, id: `call_${step_index + n + 1}` }, 'completed', cwd));
      }
    }
  }

  prompt(request: Request): void {
    const prompt = readPrompt(request.params.prompt);
    const running = this.#running;
    if (!running) void this.#run(prompt, request.id);
    else if (running.cancel.signal.aborted) this.#queued.push(request);
    else {
      // The first prompt resolves at once and without usage, although the turn goes on.
      this.#peer.reply(running.requestId, { stopReason: 'end_turn' });
      running.requestId = request.id;
      running.turn.steer(prompt);
    }
  }

  cancel(): void {
    if (!this.session.sim.scenario.ignoreCancel) this.#running?.cancel.abort();
  }

  async #run(prompt: Prompt, requestId: unknown): Promise<void> {
    const cancel = new AbortController();
    const turn = new Turn(this.session, acpView(this.#peer, this.session, this.#hasForms), cancel.signal);
    const running = (this.#running = { turn, cancel, requestId });
    const outcome = await turn.run(prompt);
    this.#running = null;
    this.#finish(running.requestId, outcome, turn.usage);
    for (const request of this.#queued.splice(0)) this.prompt(request);
  }

  #finish(id: unknown, outcome: Outcome, usage: Usage): void {
    if (outcome.kind === 'failed') return this.#peer.fail(id, new RpcError(-32603, outcome.message));
    if (outcome.kind === 'expired') {
      return this.#peer.fail(id, new RpcError(-32000, 'Authentication expired. Please log back in.'));
    }
    if (outcome.kind === 'quota') {
      this.update(chunk('agent_message_chunk', 'Usage Limit'));
      this.update(chunk('agent_message_chunk', ` Reached\n\nIndividual quota reached. Resets in ${outcome.resetsIn}.`));
    }
    const plainReason = outcome.kind === 'cancelled' ? 'cancelled' : 'end_turn';
    const stopReason = outcome.kind === 'stopped' ? outcome.reason : plainReason;
    this.#peer.reply(id, { stopReason, usage: usageFields(usage) });
  }
}

const usageFields = ({ input, output, cacheRead, thinking }: Usage) => ({
  inputTokens: input,
  outputTokens: output,
  cachedReadTokens: cacheRead,
  cachedWriteTokens: 0,
  thoughtTokens: thinking,
  totalTokens: input + output + cacheRead,
});

function readPrompt(value: unknown): Prompt {
  const blocks = asArray(value).map(asObject);
  const isImage = ({ type, mimeType, data }: JsonObject) => type === 'image' && asString(mimeType) && asString(data);
  const texts = blocks.filter((block) => !isImage(block)).map(textOf);
  if (!blocks.length || texts.includes(null)) throw new RpcError(-32602, 'Invalid params: unusable prompt content');
  return { text: texts.join('\n'), images: blocks.length - texts.length };
}

function textOf(block: JsonObject): string | null {
  if (block.type === 'resource_link') return asString(block.uri);
  if (block.type === 'resource') return asString(asObject(block.resource).text ?? asObject(block.resource).uri);
  return block.type === 'text' ? asString(block.text) : null;
}
