import { resolve } from 'node:path';
import { messageOf } from '#shared/errors.ts';
import { asString } from '#shared/json.ts';
import type { ToolAction } from '../scenario.ts';
import { planCommand } from './command-plan.ts';
import { runCommand } from './commands.ts';
import { changesFile, describeChange, pathOf, readsFile, runFileTool, searches } from './file-tools.ts';
import { judgeToolCall, type Verdict } from './hooks.ts';
import { isInside, mayTouch } from './scratch.ts';
import type { Session } from './session.ts';
import type { ToolCall, ToolResult, View } from './view.ts';

const NEVER_ASK = ['ask_question', 'invoke_subagent', 'send_message', 'finish', 'manage_task', 'schedule'];

/** Takes a call past the hooks and agy's own permissions. Gives the result of one that is stopped, else null. */
export async function gate(session: Session, view: View, call: ToolCall, signal: AbortSignal) {
  const { decision, reason, overwrite } = await judgeToolCall(session, call);
  signal.throwIfAborted();
  if (decision === 'deny' || decision === 'deny_unless_prior_grant') {
    return { kind: 'error', message: `tool call denied by pre-tool hook: ${reason}` } satisfies ToolResult;
  }
  call.args = { ...call.args, ...overwrite };
  if (!mustAsk(session, call, decision) || (await view.permit(call, signal))) return null;
  return { kind: 'refused' } satisfies ToolResult;
}

function mustAsk(session: Session, call: ToolCall, decision: Verdict['decision']): boolean {
  if (decision === 'force_ask') return call.name !== 'search_web' && !session.sim.scenario.ignoresForceAsk;
  if (decision === 'auto_approve' || session.skipPermissions) return false;
  return decision === 'ask' || needsPermission(session, call);
}

function needsPermission(session: Session, call: ToolCall): boolean {
  const { name, args } = call;
  if (readsFile(name) || searches(name) || NEVER_ASK.includes(name)) return false;
  if (name === 'run_command') return session.mode !== 'auto' || !planOf(session, call).plan;
  if (!changesFile(name)) return true;
  const path = resolve(session.cwd, pathOf(args) ?? '');
  if (isInside(session.conversation.artifactsDir, path)) return false;
  if (![session.cwd, ...session.addDirs].some((dir) => isInside(dir, path))) return true;
  return session.sim.scenario.writesAsk === true && !['accept-edits', 'auto'].includes(session.mode);
}

function planOf(session: Session, { args }: ToolCall) {
  const cwd = resolve(session.cwd, asString(args.Cwd) ?? '');
  return { cwd, plan: planCommand(asString(args.CommandLine) ?? '', cwd, session.cwd) };
}

/** Carries out a call that was let through: for real where that is harmless, else as the scenario tells it. */
export async function execute(
  session: Session,
  call: ToolCall,
  action: ToolAction,
  signal: AbortSignal,
): Promise<ToolResult> {
  const { name, args } = call;
  const note = (real: boolean) => session.sim.log('tools', { name, args, real });
  const path = pathOf(args);
  try {
    if (action.error !== undefined) throw new Error(action.error);
    if (name === 'run_command') {
      const { cwd, plan } = planOf(session, call);
      note(plan !== null);
      if (plan) return await runCommand(session, plan, { cwd, signal, grandchild: action.grandchild === true });
      return { kind: 'command', exitCode: action.exitCode ?? 0, output: action.output ?? '' };
    }
    const real = path !== null && mayTouch(session.cwd, path) && !path.startsWith('~');
    const result = real ? runFileTool(name, resolve(session.cwd, path), args) : null;
    note(result !== null);
    if (result) return result;
  } catch (error) {
    signal.throwIfAborted();
    return { kind: 'error', message: messageOf(error) };
  }
  if (readsFile(name)) return { kind: 'read', content: action.output ?? '' };
  return changesFile(name) ? describeChange(name, path ?? '', args) : { kind: 'text', text: action.output ?? '' };
}
