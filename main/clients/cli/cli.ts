import { stripVTControlCharacters } from 'node:util';
import { typedCalls, type Batch, type CallFunction, type Topic } from '#shared/contract/index.ts';
import type { Client } from '../connection/socket.ts';
import { reachHost } from '../connection/reach-host.ts';

/** Text from models and files must not steer the terminal: escape sequences and control characters are dropped. */
export const plain = (text: string): string => stripVTControlCharacters(text).replaceAll(/[^\P{Cc}\n\t]/gu, '');

/** What every command is given: the way to the core, and the way to answer. */
export class Cli {
  /** Whether `--json` was given. */
  json = false;
  /** Set before the first call by a command that can put questions to a person. */
  interactive = false;
  #client: Promise<Client> | undefined;

  /** Connects at the first call, starting a host if there is none. */
  readonly call: CallFunction = typedCalls({
    request: async (name, input) => (await this.#connect(name.startsWith('history.'))).request(name, input),
  });

  async subscribe(topics: Topic[], listener: (batch: Batch) => void): Promise<() => void> {
    return (await this.#connect()).subscribe(listener, topics);
  }

  /** The command's one answer: `value` with `--json`, else the text. */
  print(value: unknown, asText: () => string): void {
    const text = this.json ? JSON.stringify(value, null, 2) : plain(asText());
    if (text !== '') process.stdout.write(`${text}\n`);
  }

  /** Progress and warnings, which stay out of stdout. */
  note(text: string): void {
    process.stderr.write(`${plain(text)}\n`);
  }

  async close(): Promise<void> {
    // A failure to connect has already been reported by the call that met it.
    (await this.#client?.catch(() => undefined))?.close();
  }

  #connect(readsHistory = false): Promise<Client> {
    const { interactive } = this;
    return (this.#client ??= reachHost({ client: 'command', env: process.env, interactive }, { readsHistory }));
  }
}

/** Lines up rows under each other. The last column is left as it is. */
export function table(rows: string[][]): string {
  const cells = rows.map((row) => row.map((cell) => plain(cell).replaceAll(/\s+/g, ' ')));
  const widths = cells.reduce<number[]>((most, row) => row.map((cell, at) => Math.max(cell.length, most[at] ?? 0)), []);
  return cells
    .map((row) =>
      row
        .map((cell, at) => cell.padEnd(widths[at] ?? 0))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}

/** A table under its headings, or a sentence when it has no rows. */
export const listing = (headings: string[], rows: string[][], whenEmpty: string): string =>
  rows.length > 0 ? table([headings, ...rows]) : whenEmpty;
