import { asObject } from '#shared/json.ts';
import type { CommandLine } from '../command-line.ts';
import type { Printer } from '../print/printer.ts';
import { freeCommandIn } from '../print/slash-commands.ts';
import { type Runtime, stdinMessages } from '../runtime.ts';
import { agyMessages, type Entry, readRecording } from './recording.ts';

const eventOf = (entry: Entry) => (entry.from === 'agy' ? entry.message?.event : undefined);

/**
 * Plays a print-mode recording, a turn for each prompt; `prompt` is null when they come on stdin.
 * Resolves with the exit code, or with null for a free slash command that the recording has no answer to.
 */
export async function replayStream(
  sim: Runtime,
  line: CommandLine,
  printer: Printer,
  path: string,
  prompt: string | null,
): Promise<number | null> {
  const entries = readRecording(path);
  const has = (event: string) => entries.some((entry) => eventOf(entry) === event);
  if (freeCommandIn(sim, line, prompt ?? '') && !has('command_result')) return null;
  if (
    !entries.some((entry) => eventOf(entry) ?? entry.from === 'exit') ||
    agyMessages(entries).some((m) => m.jsonrpc)
  ) {
    throw new Error(`${path} is not a recording of print mode. An ACP recording plays under "acp".`);
  }

  const play = (part: Entry[]) => {
    for (const entry of part) {
      if (entry.from === 'stderr') sim.out.stderr(entry.line);
      if (entry.from !== 'agy') continue;
      if (line.value('output-format') === 'stream-json') sim.out.line(entry.line);
      else if (entry.message?.event === 'result') printer.result(asObject(entry.message.result));
    }
  };
  const lastResult = asObject(agyMessages(entries).findLast(({ event }) => event === 'result')?.result);
  const exitCode = entries.find((entry) => entry.from === 'exit')?.code ?? (lastResult.status === 'ERROR' ? 1 : 0);
  const failedAtStart = !has('init') && exitCode !== 0;
  const opening = entries.slice(0, entries.findIndex((entry) => eventOf(entry) === 'init') + 1);
  const turns = splitTurns(entries.slice(opening.length));

  play(opening);
  if (prompt !== null || failedAtStart) {
    play(turns[0] ?? []);
    return turns.length > 1 ? 0 : exitCode;
  }
  const endsByItself = exitCode !== 0 || !has('result') || 'finished_reason' in lastResult;
  for await (const _prompt of stdinMessages(sim)) {
    const turn = turns.shift();
    if (!turn) throw new Error(`${path} has no more turns.`);
    play(turn);
    if (!turns.length && endsByItself) return exitCode;
  }
  return 0;
}

/** A turn runs to its result and the stderr right after it. */
function splitTurns(entries: Entry[]): Entry[][] {
  const turns: Entry[][] = [];
  let ended = true;
  for (const entry of entries) {
    if (!turns.length || (ended && entry.from === 'agy')) {
      turns.push([]);
      ended = false;
    }
    turns.at(-1)?.push(entry);
    if (eventOf(entry) === 'result') ended = true;
  }
  return turns;
}
