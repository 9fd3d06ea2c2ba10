import type { Environment } from '#shared/contract/call.ts';
import type { Session, Turn } from '#shared/sessions.ts';
import type { CallRef } from '../agy/driver.ts';
import type { CallEnd } from './call-lifecycle.ts';
import type { TurnRun } from './turn-run.ts';
import type { LiveSession } from './live-session.ts';

/** Work that goes with every turn. A turn waits for `beforeTurn`, `beforeTools` and `afterTurn`, and a rejection fails it. */
export interface TurnObserver {
  /** A person is typing a prompt for which agy has been started. It may never be sent. */
  whileTyping?(target: Pick<Session, 'cwd' | 'project'>, env: Environment): void;
  /** Throws to refuse a prompt, before anything is stored. */
  admit?(session: Session): void;
  /** Before agy hears the prompt. Not called for a turn that fails sooner. */
  beforeTurn?(live: LiveSession, run: TurnRun): Promise<void>;
  /**
   * Before any tool of the turn runs. agy may meanwhile open its conversation, and even think, if its hooks hold the tools.
   * Not called for a turn that fails sooner.
   */
  beforeTools?(live: LiveSession, run: TurnRun): Promise<void>;
  /** After the guard has allowed a call and before agy runs it. Without working hooks agy does not wait. */
  beforeCall?(live: LiveSession, call: CallRef): Promise<void>;
  /** Before agy goes on. A command that goes to the background is reported again if it ends within the turn. */
  afterCall?(live: LiveSession, call: CallRef, how: CallEnd): Promise<void>;
  /** However the turn went, once agy is idle and before anyone learns of the end. */
  afterTurn?(live: LiveSession, turn: Turn): Promise<void>;
}
