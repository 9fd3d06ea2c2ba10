import { GimbalError } from '#shared/errors.ts';
import { asArray, asObject, asString, type JsonObject } from '#shared/json.ts';
import { within } from '../../system/timing.ts';
import { AgyChild } from '../child.ts';
import { COMPLETED, type Driver, type DriverListener, type Launch, type Outcome, type Prompt } from '../driver.ts';
import { exitFailure, failure, lostConversation } from '../failures.ts';
import { serversLeftOut } from '../mcp-servers.ts';
import { isAtLeast } from '../probe.ts';
import { StreamTranslator } from './translator.ts';

/** Windows allows 32,767 characters for the whole command line; Linux, 128 KiB for one argument. */
const ARGUMENT_BYTES = process.platform === 'win32' ? 24_000 : 120_000;
const ONE_SHOT_EXIT_MS = 1500;

/** Print mode takes only text, so images are named by path, in a folder that agy was given. */
function textOf({ text, images }: Prompt): string {
  return images.length === 0 ? text : `${text}\n\nAttached images:\n${images.map(({ path }) => path).join('\n')}`;
}

/** A leading slash ends a process that reads its prompts from stdin, and agy before 1.1.15 serves only one. */
export const needsOwnProcess = (launch: Pick<Launch, 'install'>, prompt: Prompt): boolean =>
  prompt.text.trimStart().startsWith('/') ||
  !isAtLeast(launch.install.version ?? '1.1.15', '1.1.15') ||
  !launch.install.abilities.streamInput;

function argumentsFor(launch: Launch, inlinePrompt: string | null): string[] {
  return [
    ...(inlinePrompt === null ? ['--input-format', 'stream-json'] : [`-p=${inlinePrompt}`]),
    '--output-format',
    'stream-json',
    // Gimbal keeps the time itself, leaving out waits for a person. Older agy would give up after 5 minutes.
    '--print-timeout',
    '168h',
    ...(launch.model === null ? [] : ['--model', launch.model]),
    ...(launch.conversationId === null ? [] : ['--conversation', launch.conversationId]),
    ...launch.addDirs.flatMap((dir) => ['--add-dir', dir]),
    // Print mode cannot ask, so the hooks take the place of agy's permissions.
    ...(launch.guarded ? ['--dangerously-skip-permissions'] : []),
  ];
}

/** Drives one conversation through print mode's stream-json. */
export class StreamDriver implements Driver {
  readonly kind = 'stream';
  readonly child: AgyChild;
  readonly #listener: DriverListener;
  readonly #oneShot: boolean;
  readonly #promptIsArgument: boolean;
  #conversationId: string | null;
  #translator = new StreamTranslator();
  #ending = Promise.withResolvers<Outcome>();
  #spent = false;
  #lost = false;

  constructor(launch: Launch, firstPrompt: Prompt, listener: DriverListener) {
    const text = textOf(firstPrompt);
    this.#listener = listener;
    this.#conversationId = launch.conversationId;
    this.#oneShot = needsOwnProcess(launch, firstPrompt);
    this.#promptIsArgument = this.#oneShot && Buffer.byteLength(text) <= ARGUMENT_BYTES && !text.includes('\0');
    if (!this.#promptIsArgument && !launch.install.abilities.streamInput) {
      const message = `This agy takes prompts of up to ${ARGUMENT_BYTES / 1000} KB. Shorten the prompt, or run "agy update".`;
      throw new GimbalError('limit', message);
    }
    const args = argumentsFor(launch, this.#promptIsArgument ? text : null);
    for (const event of serversLeftOut(launch.mcpServers, 'only the ACP driver can pass them')) listener.onEvent(event);
    this.child = new AgyChild(launch, args, (line) => this.#onLine(line));
  }

  get reusable(): boolean {
    return this.child.running && !this.#oneShot && !this.#spent;
  }

  async prompt(prompt: Prompt): Promise<Outcome> {
    if (!this.#promptIsArgument) this.child.send({ event: 'user', message: { content: textOf(prompt) } });
    if (this.#oneShot) this.child.endInput();
    const { promise: ending, resolve } = this.#ending;
    // By the time the exit is reported every line has been read, so a result among them has already claimed the ending.
    void this.child.exited.then((exit) => resolve(exitFailure(exit, this.child.stderr)));
    const outcome = await ending;

    this.#spent ||= outcome.status !== 'completed';
    this.#ending = Promise.withResolvers();
    this.#translator = new StreamTranslator();
    this.child.forgetStderr();
    return outcome;
  }

  cancel(): boolean {
    return false;
  }

  #onLine(line: string): void {
    if (this.#lost) return;
    const { events, result } = this.#translator.read(line);
    for (const event of events) {
      if (event.type === 'conversation' && !this.#accept(event.id)) return;
      this.#listener.onEvent(event);
    }
    if (result) this.#ending.resolve(this.#outcomeOf(result));
  }

  /** Given an unknown id, agy only warns and starts a new conversation. */
  #accept(id: string): boolean {
    this.#conversationId ??= id;
    if (id === this.#conversationId) return true;
    this.#lost = true;
    const error = lostConversation(this.#conversationId);
    this.#ending.resolve(this.child.kill().then(() => ({ status: 'failed', error })));
    return false;
  }

  /** `SUCCESS` and exit 0 can also mean denied or timed out. */
  async #outcomeOf(result: JsonObject): Promise<Outcome> {
    const exit = this.#oneShot ? await within(ONE_SHOT_EXIT_MS, this.child.exited) : undefined;
    const isPlainSuccess = result.status === 'SUCCESS' && result.response && !result.finished_reason;
    const stderr = isPlainSuccess ? this.child.stderr : await this.child.settledStderr();
    const tail = stderr ? { stderr } : {};

    if (result.finished_reason === 'print_timeout' || /print timeout after/.test(stderr)) {
      const message = 'agy ran out of its own time limit, and the reply is partial. Send a follow-up to carry on.';
      return { status: 'timeout', error: { kind: 'timeout', message, ...tail } };
    }
    if (result.finished_reason === 'interrupted' || /^(?:CANCELED|INTERRUPTED)$/.test(asString(result.status) ?? '')) {
      return { status: 'cancelled', error: { kind: 'cancelled', message: 'agy was interrupted.', ...tail } };
    }
    if (result.status !== 'SUCCESS') {
      const message = asString(result.error) || `agy ended the turn with the status ${JSON.stringify(result.status)}.`;
      return failure({ kind: 'agy', message }, stderr);
    }
    if (exit?.code) return exitFailure(exit, stderr);
    const denied = asArray(result.denied_actions).map((action) => asString(asObject(action).action) ?? 'a tool');
    if (denied.length === 0 || result.response) return COMPLETED;
    const message = `agy had no permission for: ${denied.join(', ')}. Print mode cannot ask; run with the guard, or allow it in agy's settings.`;
    return { status: 'denied', error: { kind: 'refusal', message, ...tail } };
  }
}
