import { relative } from 'node:path';
import { asObject, asString, type JsonObject } from '#shared/json.ts';
import { changesFile, pathOf, readsFile, searches } from '../agent/file-tools.ts';
import { resultText, stampedResultText } from '../agent/result-text.ts';
import type { Session } from '../agent/session.ts';
import { SILENT_VIEW, type ToolCall, type ToolResult, type View } from '../agent/view.ts';
import { contextUpdate } from './handshake.ts';
import type { Peer } from './peer.ts';
import { questionsAsText, questionSchema, readAnswers } from './questions.ts';

const PERMISSION_OPTIONS = [
  { optionId: 'allow', name: 'Allow', kind: 'allow_once' },
  { optionId: 'deny', name: 'Deny', kind: 'reject_once' },
];

export const chunk = (sessionUpdate: string, text: string): JsonObject => ({
  sessionUpdate,
  content: { type: 'text', text },
});

/** A turn as `session/update` notifications. `hasForms` is whether the client declared `elicitation.form`. */
export function acpView(peer: Peer, session: Session, hasForms: boolean): View {
  const sessionId = session.conversation.id;
  const update = (body: JsonObject) => peer.update(sessionId, body);

  const toolView = (idPrefix: string): View => {
    const describe = (call: ToolCall, status: string) =>
      describeCall({ ...call, id: idPrefix + call.id }, status, session.cwd);
    const change = (call: ToolCall, status: string, more: JsonObject = {}) =>
      update({ ...describe(call, status), sessionUpdate: 'tool_call_update', ...more });
    /** The call goes back to `in_progress` whatever the answer, and even after a cancel. */
    const askClient = async (call: ToolCall, method: string, params: JsonObject, signal: AbortSignal) => {
      change(call, 'pending');
      return peer.request(method, { sessionId, ...params }, signal).finally(() => change(call, 'in_progress'));
    };
    return {
      ...SILENT_VIEW,
      toolStarted: (call) => update(describe(call, 'in_progress')),
      toolEnded(call, result) {
        const failed = ['error', 'refused', 'interrupted'].includes(result.kind);
        change(call, failed ? 'failed' : 'completed', outcomeFields(call, result));
      },
      async permit(call, signal) {
        const params = { toolCall: describe(call, 'pending'), options: PERMISSION_OPTIONS };
        const outcome = asObject((await askClient(call, 'session/request_permission', params, signal)).outcome);
        return outcome.outcome === 'selected' && outcome.optionId === 'allow';
      },
      async ask(call, questions, signal) {
        if (!hasForms) {
          change(call, 'pending');
          update(chunk('agent_message_chunk', questionsAsText(questions)));
          return null;
        }
        const form = { mode: 'form', message: 'The agent has a question.', requestedSchema: questionSchema(questions) };
        const params = { toolCallId: idPrefix + call.id, ...form };
        return readAnswers(questions, await askClient(call, 'elicitation/create', params, signal));
      },
      forSubagent: (conversationId) => toolView(`${conversationId}:`),
    };
  };

  return {
    ...toolView(''),
    titled: (title) => update({ sessionUpdate: 'session_info_update', title }),
    thought: (text) => update(chunk('agent_thought_chunk', text)),
    text: (_index, text) => update(chunk('agent_message_chunk', text)),
    modelCallEnded: () => update(contextUpdate(session.conversation.contextTokens)),
    marker: (_index, type) => type === 'checkpoint' && update(contextUpdate(session.conversation.contextTokens)),
    raw: (message) => ('sessionUpdate' in message ? update(message) : peer.send(message)),
  };
}

/** Every update repeats the whole call. */
export function describeCall(call: Pick<ToolCall, 'id' | 'name' | 'args'>, status: string, cwd: string): JsonObject {
  const { id: toolCallId, name, args } = call;
  const path = readsFile(name) || changesFile(name) ? pathOf(args) : null;
  const title = path ? `File ${relative(cwd, path)}` : (asString(args.CommandLine) ?? `Run ${name}`);
  const locations = path ? [{ path }] : undefined;
  const kind = kindOf(name);
  return { sessionUpdate: 'tool_call', toolCallId, name, args, status, kind, title, locations, rawInput: args };
}

function kindOf(tool: string): string {
  if (readsFile(tool)) return 'read';
  if (changesFile(tool)) return 'edit';
  if (searches(tool)) return 'search';
  return tool === 'run_command' ? 'execute' : 'other';
}

function outcomeFields(call: ToolCall, result: ToolResult): JsonObject {
  const asOutput = (output: string, more: JsonObject = {}) => ({
    rawOutput: { output, ...more },
    content: [{ type: 'content', content: { type: 'text', text: output } }],
  });
  switch (result.kind) {
    case 'read':
    case 'answer':
      return {};
    case 'edit': {
      const { path, oldText, newText } = result;
      return { rawOutput: {}, content: [{ type: 'diff', path, oldText, newText }] };
    }
    case 'command':
      return asOutput(stampedResultText(call, result), { exit_code: result.exitCode });
    default:
      return asOutput(resultText(result));
  }
}
