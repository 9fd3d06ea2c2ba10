import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { asObject, asString, type JsonObject } from '#shared/json.ts';
import { initializeResult } from '../acp/handshake.ts';
import { type Peer, type Request, RpcError } from '../acp/peer.ts';
import { configOptions, sessionResult } from '../acp/settings.ts';
import { defaultVariant } from '../models.ts';
import type { Runtime } from '../runtime.ts';
import { type Exchange, type Move, toExchanges } from './exchanges.ts';
import { agyMessages, readRecording } from './recording.ts';

/** Answers a live client from an ACP recording, whatever ids it uses and in whatever order it asks. */
export class AcpReplay {
  readonly #sim: Runtime;
  readonly #peer: Peer;
  readonly #unplayed: Exchange[];
  /** The session that the recording is about, for when it lacks a `session/new`. */
  readonly #sessionId: string;
  #cancel = new AbortController();

  constructor(sim: Runtime, peer: Peer, path: string) {
    const entries = readRecording(path);
    this.#sim = sim;
    this.#peer = peer;
    this.#unplayed = toExchanges(entries);
    if (!this.#unplayed.length) throw new Error(`${path} is not a recording of ACP. Play it in print mode.`);
    const prompted = this.#unplayed.find(({ method }) => method === 'session/prompt')?.sessionId;
    const [mentioned] = agyMessages(entries).flatMap(({ params }) => asString(asObject(params).sessionId) ?? []);
    this.#sessionId = prompted ?? mentioned ?? randomUUID();
  }

  handle(request: Request): void {
    if (request.method === 'session/cancel') return this.cancelAll();
    if (request.method === 'session/prompt' && this.#cancel.signal.aborted) this.#cancel = new AbortController();
    const candidates = this.#unplayed.filter(({ method }) => method === request.method);
    const exchange = candidates.find(({ sessionId }) => sessionId === request.params.sessionId) ?? candidates[0];
    if (!exchange) return this.#peer.reply(request.id, this.#defaultResult(request));
    this.#unplayed.splice(this.#unplayed.indexOf(exchange), 1);
    void this.#play(exchange.moves, request.id, this.#cancel.signal);
  }

  cancelAll(): void {
    this.#cancel.abort();
  }

  async #play(moves: Move[], id: unknown, cancelled: AbortSignal): Promise<void> {
    const { out } = this.#sim;
    for (const move of moves) {
      if (move.kind === 'line') out.line(move.text);
      if (move.kind === 'stderr') out.stderr(move.text);
      if (move.kind === 'exit') await out.exit(move.code);
      if (move.kind === 'reply') this.#peer.send({ ...move.message, id });
      if (move.kind === 'await-cancel' && !cancelled.aborted) await once(cancelled, 'abort');
      if (move.kind !== 'request') continue;
      this.#peer.send(move.message);
      // A cancel that the recording does not have: the rest of it would not be true.
      const answer = !move.answered || (await this.#peer.answerTo(move.message.id, cancelled).catch(() => null));
      if (!answer) return this.#peer.reply(id, { stopReason: 'cancelled' });
    }
  }

  #defaultResult({ method, params }: Request): JsonObject {
    const settings = { sim: this.#sim, model: defaultVariant(this.#sim.scenario), mode: 'default' };
    switch (method) {
      case 'initialize':
        return initializeResult(this.#sim);
      case 'session/new':
      case 'session/load':
      case 'session/resume':
        return sessionResult(asString(params.sessionId) ?? this.#sessionId, settings);
      case 'session/set_config_option': {
        const choose = (option: JsonObject) => (option.id === params.configId ? { currentValue: params.value } : {});
        return { configOptions: configOptions(settings).map((option) => ({ ...option, ...choose(option) })) };
      }
      case 'session/list':
        return { sessions: [] };
      case 'authenticate':
      case 'session/set_model':
      case 'session/set_mode':
      case 'session/close':
        return {};
      case 'session/prompt':
        throw new RpcError(-32603, 'The recording has no more turns.');
      default:
        throw new RpcError(-32601, `Method not found: ${method}`);
    }
  }
}
