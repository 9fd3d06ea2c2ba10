import { asObject, asString, type JsonObject } from '#shared/json.ts';
import type { Entry } from './recording.ts';

/** One recorded request of the client's, with everything that agy did about it. */
export interface Exchange {
  method: string;
  sessionId: string | null;
  moves: Move[];
}

export type Move =
  | { kind: 'line' | 'stderr'; text: string }
  | { kind: 'reply'; message: JsonObject }
  /** A request of agy's, which waits for the client's answer unless the recorded client cancelled instead. */
  | { kind: 'request'; message: JsonObject; answered: boolean }
  | { kind: 'await-cancel' }
  | { kind: 'exit'; code: number };

export function toExchanges(entries: Entry[]): Exchange[] {
  return entries.some(({ from }) => from === 'client') ? fromBothSides(entries) : fromAgySide(entries);
}

function toMove(entry: Exclude<Entry, { from: 'client' }>): Move {
  if (entry.from === 'exit') return { kind: 'exit', code: entry.code };
  if (entry.from === 'stderr') return { kind: 'stderr', text: entry.line };
  const { line, message } = entry;
  if (!message || !('id' in message)) return { kind: 'line', text: line };
  return 'method' in message ? { kind: 'request', message, answered: true } : { kind: 'reply', message };
}

/** What agy sends unasked goes with the open prompt, else the request before it: the live client may skip any other. */
function fromBothSides(entries: Entry[]): Exchange[] {
  const exchanges: Exchange[] = [];
  const open = new Map<unknown, Exchange>();
  const answered = new Set<unknown>();
  const current = () => [...open.values()].findLast(({ method }) => method === 'session/prompt') ?? exchanges.at(-1);

  for (const entry of entries) {
    if (entry.from !== 'client') {
      const move = toMove(entry);
      const owner = move.kind === 'reply' ? open.get(move.message.id) : current();
      if (move.kind === 'reply') open.delete(move.message.id);
      // Exit 0 with nothing open only followed the recorded client's closing of stdin.
      if (move.kind !== 'exit' || move.code !== 0 || open.size) owner?.moves.push(move);
      continue;
    }
    const { id, method, params } = entry.message;
    if (typeof method !== 'string') answered.add(id);
    else if (id !== undefined) {
      const exchange = { method, sessionId: asString(asObject(params).sessionId), moves: [] };
      exchanges.push(exchange);
      open.set(id, exchange);
    } else if (method === 'session/cancel') {
      const moves = current()?.moves ?? [];
      for (const move of moves) if (move.kind === 'request') move.answered = answered.has(move.message.id);
      moves.push({ kind: 'await-cancel' });
    }
  }
  return exchanges;
}

/** With no requests on record, each reply's shape tells what it answered. */
function fromAgySide(entries: Entry[]): Exchange[] {
  const exchanges: Exchange[] = [];
  let moves: Move[] = [];
  for (const entry of entries) {
    if (entry.from === 'client' || (entry.from === 'exit' && entry.code === 0)) continue;
    const bare = entry.from === 'agy' && entry.message && methodAnsweredBy(entry.message) ? entry.message : null;
    const move: Move = bare ? { kind: 'reply', message: { result: bare } } : toMove(entry);
    if (move.kind !== 'reply') {
      moves.push(move);
      continue;
    }
    const result = asObject(move.message.result);
    const method = 'error' in move.message ? 'session/prompt' : methodAnsweredBy(result);
    if (!method) continue;
    if (result.stopReason === 'cancelled') {
      for (const earlier of moves.filter(({ kind }) => kind === 'request').slice(-1)) {
        Object.assign(earlier, { answered: false });
      }
      moves.push({ kind: 'await-cancel' });
    }
    exchanges.push({ method, sessionId: null, moves: [...moves, move] });
    moves = [];
  }
  if (exchanges.length) exchanges.at(-1)?.moves.push(...moves);
  return exchanges;
}

function methodAnsweredBy(result: JsonObject): string | null {
  if ('stopReason' in result) return 'session/prompt';
  if ('protocolVersion' in result) return 'initialize';
  return 'sessionId' in result && 'models' in result ? 'session/new' : null;
}
