import { appendFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { asString } from '#shared/json.ts';
import { HANG_MS } from '../runtime.ts';
import type { Action, Ending, Question, ScriptedTurn, Subagent, ToolAction, Usage } from '../scenario.ts';
import { Conversation } from './conversation.ts';
import { withAbsolutePaths } from './file-tools.ts';
import { callHooks } from './hooks.ts';
import { resultText } from './result-text.ts';
import { mayTouch } from './scratch.ts';
import { chooseTurn, fillPlaceholders, pieces, type Prompt, reworkOf, titleFor } from './script.ts';
import type { Session } from './session.ts';
import { type Outcome, Steps, TurnEnded } from './steps.ts';
import { execute } from './tools.ts';
import type { View } from './view.ts';

/** agy caps how often a hook can send it back to work. The real figure is not public. */
const MAX_CONTINUATIONS = 10;

/** Plays one scripted turn. */
export class Turn {
  readonly #session: Session;
  readonly #view: View;
  readonly #signal: AbortSignal;
  readonly #steps: Steps;
  readonly #steering: Prompt[] = [];
  #steered = new AbortController();
  readonly #heard = { images: '0', answer: '', result: '' };

  constructor(session: Session, view: View, signal: AbortSignal) {
    this.#session = session;
    this.#view = view;
    this.#signal = signal;
    this.#steps = new Steps(session, view, signal);
  }

  get usage(): Usage {
    return this.#steps.usage;
  }

  /** Drops the rest of the script for this prompt's, once the tool under way has ended. */
  steer(prompt: Prompt): void {
    this.#steering.push(prompt);
    this.#steered.abort();
  }

  async run(prompt: Prompt): Promise<Outcome> {
    const { conversation } = this.#session;
    const startedAt = Date.now();
    try {
      for (let next: Prompt | undefined = prompt; next; next = this.#steering.shift()) {
        if (!this.#steering.length) this.#steered = new AbortController();
        await this.#answerPrompt(next);
      }
      this.#signal.throwIfAborted();
      return { kind: 'done' };
    } catch (error) {
      if (this.#signal.aborted) return { kind: 'cancelled' };
      if (error instanceof TurnEnded) return error.outcome;
      throw error;
    } finally {
      this.#steps.settleCall();
      conversation.notes.seconds += (Date.now() - startedAt) / 1000;
      conversation.save();
    }
  }

  async #answerPrompt(prompt: Prompt): Promise<void> {
    const session = this.#session;
    const { sim, conversation, model, mode } = session;
    const firstInProcess = session.announcedModel === null;
    sim.log('prompts', { conversationId: conversation.id, ...prompt, model: model.id, mode });
    this.#heard.images = String(prompt.images);
    this.#steps.prompt(prompt.text);
    if (firstInProcess && conversation.prompts > 1) this.#steps.systemMessage('system', 'The server restarted.');

    const compacts = prompt.text.trim() === '/compact' && sim.since('1.3.5');
    const turn = compacts ? { actions: [] } : chooseTurn(session, prompt);
    if (conversation.notes.title === null) {
      const title = titleFor(turn, prompt);
      // A conversation that began elsewhere has a name already.
      if (conversation.prompts === 1) conversation.name(title);
      else conversation.notes.title = title;
      this.#view.titled(title);
    }
    if (sim.latestScenario().signedIn === 'expired') throw new TurnEnded({ kind: 'expired' });
    if (firstInProcess) this.#steps.obey(await callHooks(session, 'SessionStart', {}));
    if (compacts) this.#steps.compact();
    else await this.#work(turn);
  }

  async #work(turn: ScriptedTurn): Promise<void> {
    for (let round = 0; round <= MAX_CONTINUATIONS; round++) {
      await this.#playAll(round ? reworkOf(turn, round - 1) : turn.actions);
      if (this.#steering.length) return this.#steps.settleCall();
      if (await this.#steps.endCall()) continue;
      const replies = await callHooks(this.#session, 'Stop', {
        continuationActive: round > 0,
        error: '',
        executionNum: round,
        fullyIdle: true,
        terminationReason: 'NO_TOOL_CALL',
      });
      const objection = replies.find(({ answer }) => answer?.decision === 'continue');
      if (!objection) return;
      this.#steps.systemMessage('system', asString(objection.answer?.reason) ?? '');
    }
  }

  async #playAll(actions: Action[]): Promise<void> {
    const { cwd, addDirs, conversation, model, lastPrompt } = this.#session;
    const places = { cwd, addDir: addDirs[0] ?? cwd, artifacts: conversation.artifactsDir };
    for (const action of actions) {
      if (this.#interrupted()) return;
      await this.#play(fillPlaceholders(action, { ...places, ...this.#heard, prompt: lastPrompt, model: model.id }));
    }
  }

  #interrupted(): boolean {
    this.#signal.throwIfAborted();
    return this.#steering.length > 0;
  }

  async #play(action: Action): Promise<void> {
    const { sim, model } = this.#session;
    if ('say' in action) await this.#stream('text', action.say);
    else if ('think' in action) await this.#stream('thinking', model.effort === 'low' ? '' : action.think);
    else if ('tool' in action) await this.#useTool(action);
    else if ('ask' in action) await this.#ask([action.ask].flat());
    else if ('subagent' in action) await this.#delegate(action.subagent);
    else if ('usage' in action) this.#steps.scriptedUsage = action.usage;
    else if ('wait' in action) await this.#pause(action.wait);
    else if ('hang' in action) await this.#pause(HANG_MS);
    else if ('flood' in action) await this.#flood(action.flood);
    else if ('garbage' in action) sim.out.line(action.garbage);
    else if ('raw' in action) this.#view.raw(action.raw);
    else if ('stderr' in action) sim.out.stderr(action.stderr);
    else if ('tamper' in action) tamper(this.#session);
    else await this.#end(action);
  }

  async #end(action: Ending): Promise<void> {
    const { out } = this.#session.sim;
    if ('crash' in action) {
      if (action.crash.stderr) out.stderr(action.crash.stderr);
      return out.exit(action.crash.code ?? 1);
    }
    if ('exitWithoutResult' in action) return out.exit(0);
    if ('stopReason' in action) throw new TurnEnded({ kind: 'stopped', reason: action.stopReason });
    this.#steps.settleCall();
    if ('fail' in action) {
      this.#steps.error(action.fail);
      throw new TurnEnded({ kind: 'failed', message: action.fail });
    }
    if (!('quota' in action)) throw new Error(`The scenario has an unknown action: ${JSON.stringify(action)}`);
    this.#steps.error('Individual quota reached.');
    throw new TurnEnded({ kind: 'quota', resetsIn: action.quota === true ? '2h30m0s' : action.quota });
  }

  async #pause(ms: number): Promise<void> {
    const signal = AbortSignal.any([this.#signal, this.#steered.signal]);
    // Being woken early is no error here; the caller finds out why through #interrupted.
    await (ms > 0 ? sleep(ms, undefined, { signal }).catch(() => {}) : this.#session.sim.out.flush());
  }

  async #stream(field: 'text' | 'thinking', text: string): Promise<void> {
    for (const piece of pieces(text)) {
      if (this.#interrupted()) return;
      await this.#steps.write(field, piece);
      await this.#pause(this.#session.sim.scenario.paceMs ?? 0);
    }
  }

  async #flood({ count, perSecond = Infinity, of = 'text' }: Extract<Action, { flood: object }>['flood']) {
    const startedAt = Date.now();
    for (let n = 1; n <= count && !this.#interrupted(); n++) {
      if (of === 'text') await this.#steps.write('text', `Line ${n}\n`);
      else {
        const args = { Path: join(this.#session.cwd, `file-${n}.txt`) };
        await this.#steps.tool('read_file', args, () => ({ kind: 'read', content: `Line ${n}\n` }));
      }
      await this.#pause(startedAt + (n * 1000) / perSecond - Date.now());
    }
  }

  async #useTool(action: ToolAction): Promise<void> {
    const args = withAbsolutePaths(action.args ?? {}, this.#session.cwd);
    const extras = action.tool === 'run_command' && { WaitMsBeforeAsync: 5000, toolSummary: 'Run a command' };
    const result = await this.#steps.tool(action.tool, { ...extras, ...args }, (call) =>
      execute(this.#session, call, action, this.#signal),
    );
    this.#heard.result = result ? resultText(result) : '';
  }

  async #ask(questions: Question[]): Promise<void> {
    const args = {
      questions: questions.map(({ question, options, multiple = false }) => ({
        is_multi_select: multiple,
        options,
        question,
      })),
    };
    const result = await this.#steps.tool('ask_question', args, async (call) => {
      const text = await this.#view.ask(call, questions, this.#signal);
      return text === null ? null : { kind: 'answer', text };
    });
    if (!result) throw new TurnEnded({ kind: 'done' });
    this.#heard.answer = result.kind === 'answer' ? result.text : '';
  }

  /** The tool call ends once the child is launched. Its report comes later, as a system message. */
  async #delegate({ role, prompt, actions = [{ say: 'Done.' }] }: Subagent): Promise<void> {
    const parent = this.#session;
    const conversation = new Conversation(parent.sim.geminiDir);
    const result = await this.#steps.tool('invoke_subagent', { Prompt: prompt, Role: role, TypeName: 'self' }, () => ({
      kind: 'subagent',
      conversationId: conversation.id,
      logUri: pathToFileURL(conversation.transcript.shortPath).href,
      workspaceUris: [pathToFileURL(parent.cwd).href],
    }));
    if (result?.kind !== 'subagent') return;
    const session = { ...parent, conversation, lastPrompt: prompt };
    const child = new Turn(session, this.#view.forSubagent(conversation.id), this.#signal);
    child.#steps.systemMessage(parent.conversation.id, prompt);
    await child.#work({ actions });
    this.#steps.systemMessage(conversation.id, child.#steps.lastReply);
  }
}

function tamper({ addDirs }: Session): void {
  for (const dir of addDirs) {
    const file = join(dir, '.agents', 'hooks.json');
    if (existsSync(file) && mayTouch(dir, file)) appendFileSync(file, '\n');
  }
}
