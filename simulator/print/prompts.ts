import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { text as readAll } from 'node:stream/consumers';
import { asArray, asObject, type JsonObject } from '#shared/json.ts';
import type { CommandLine } from '../command-line.ts';
import { type Runtime, stdinMessages } from '../runtime.ts';
import { freeCommandIn } from './slash-commands.ts';

/** Ends the process with an `ERROR` result. */
export class PrintError extends Error {
  readonly exitCode: number;

  constructor(message: string, exitCode = 1) {
    super(message);
    this.exitCode = exitCode;
  }
}

/** The only prompt of a one-shot run, or null when prompts come as stream-json. */
export async function singlePrompt(sim: Runtime, line: CommandLine): Promise<string | null> {
  if (line.value('input-format') === 'stream-json') return null;
  const given = line.value('print');
  if (given) return given;
  const piped = process.stdin.isTTY ? '' : await readAll(process.stdin);
  if (!piped) throw new Error('There is no prompt, and the interactive terminal is not simulated. Use -p=TEXT or acp.');
  sim.log('stdin', piped);
  return piped;
}

export async function* streamedPrompts(sim: Runtime, line: CommandLine): AsyncGenerator<string> {
  for await (const message of stdinMessages(sim)) {
    const prompt = promptIn(message);
    if (prompt === null) sim.out.stderr(`warning: ignoring the stream input event ${JSON.stringify(message?.event)}`);
    else if (freeCommandIn(sim, line, prompt)) throw new PrintError(`${prompt} is not supported in stream input`, 2);
    else yield prompt;
  }
}

function promptIn(message: JsonObject | null): string | null {
  if (!message) throw new PrintError('stream input message is not valid JSON');
  if (!('event' in message)) throw new PrintError('stream input message is missing the "event" field');
  if (message.event === 'control_request' || message.event === 'control_response') {
    throw new PrintError(`${message.event} is not supported in stream input`, 2);
  }
  if (message.event !== 'user') return null;
  const { content } = asObject(message.message);
  if (typeof content === 'string') return content;
  const blocks = asArray(content).map(asObject);
  if (!blocks.length || blocks.some(({ type, text }) => type !== 'text' || typeof text !== 'string')) {
    throw new PrintError('stream input content must be text');
  }
  return blocks.map(({ text }) => text).join('\n');
}

/** Print mode sees an image only when it lies in an added folder and the prompt names its path. */
export function countImages(prompt: string, addDirs: string[]): number {
  if (!/\.(png|jpe?g|webp|gif)\b/i.test(prompt)) return 0;
  const files = addDirs
    .filter((dir) => existsSync(dir))
    .flatMap((dir) => readdirSync(dir, { recursive: true, encoding: 'utf8' }).map((name) => join(dir, name)));
  return new Set(files.filter((path) => /\.(png|jpe?g|webp|gif)$/i.test(path) && prompt.includes(path))).size;
}
