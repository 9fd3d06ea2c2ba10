import type { JsonObject } from '#shared/json.ts';
import { resultText } from '../agent/result-text.ts';
import { type ModelCallEnd, SILENT_VIEW, type ToolCall, type ToolResult, type View } from '../agent/view.ts';
import type { Printer } from './printer.ts';
import { usageFields } from './result.ts';

/** The stream leaves out file bodies and most other arguments; only a hook sees them all. */
const SHOWN_PARAMETERS = new Set(
  `CommandLine Path AbsolutePath TargetFile DirectoryPath SearchPath SearchDirectory Pattern Query query Url
   ServerName ToolName Arguments Role TypeName`.split(/\s+/),
);
const OUTPUT_CHARACTERS = 300;

const secondsSince = (start: number) => (Date.now() - start) / 1000;

/** One turn as `step_update` events. Nobody can be asked anything, and neither thoughts nor subagents show. */
export function streamView(printer: Printer, conversationId: string): View & { response(): string } {
  let response = '';
  const step = (index: number, state: string, type: string, fields: JsonObject = {}) =>
    printer.event({
      event: 'step_update',
      step_update: { conversation_id: conversationId, step_index: index, state, step_type: type, ...fields },
    });

  return {
    ...SILENT_VIEW,
    response: () => response,
    raw: (message) => printer.event(message),
    marker(index, type) {
      const timed = type === 'system_message' || type === 'checkpoint';
      step(index, 'DONE', type, timed ? { duration_seconds: 0.001 } : {});
    },
    text(index, text) {
      response += text;
      step(index, 'ACTIVE', 'agent_response', { text_delta: text });
    },
    modelCallEnded({ index, startedAt, usage, spoke }: ModelCallEnd) {
      const text_delta = response.endsWith('\n') ? '' : '\n';
      if (spoke) response += text_delta;
      const figures = { duration_seconds: secondsSince(startedAt), usage: usageFields(usage) };
      step(index, 'DONE', 'agent_response', spoke ? { text_delta, ...figures } : figures);
    },
    toolStarted(call) {
      if (call.name === 'ask_question') return;
      step(call.index, 'ACTIVE', 'tool', { tool_name: call.name, tool_info: toolInfo(call) });
    },
    toolEnded(call, result) {
      // An interrupted tool stays ACTIVE for good.
      if (result.kind === 'interrupted') return;
      const duration_seconds = secondsSince(call.startedAt);
      if (call.name === 'ask_question') return step(call.index, 'DONE', 'unknown', { duration_seconds });
      const common = { tool_name: call.name, duration_seconds };
      if (result.kind === 'subagent') {
        return step(call.index, 'DONE', 'subagent', { ...common, subagent_info: subagentInfo(call, result) });
      }
      const tool_info = { ...toolInfo(call), ...outcomeFields(result) };
      step(call.index, result.kind === 'error' ? 'ERROR' : 'DONE', 'tool', { ...common, tool_info });
    },
  };
}

function toolInfo({ name, args }: ToolCall): JsonObject {
  return { name, parameters: Object.fromEntries(Object.entries(args).filter(([key]) => SHOWN_PARAMETERS.has(key))) };
}

function outcomeFields(result: ToolResult): JsonObject {
  if (result.kind === 'error') return { error: { type: 'TOOL_ERROR', message: result.message } };
  if (result.kind === 'edit') return {};
  const text = resultText(result);
  if (result.kind === 'read') {
    return { output: `${text.trimEnd().split('\n').length} lines, ${Buffer.byteLength(text)} bytes` };
  }
  if (!text) return {};
  return { output: text.length > OUTPUT_CHARACTERS ? `${text.slice(0, OUTPUT_CHARACTERS).toWellFormed()}...` : text };
}

function subagentInfo({ args }: ToolCall, child: Extract<ToolResult, { kind: 'subagent' }>): JsonObject {
  const subagent = {
    type_name: args.TypeName,
    role: args.Role,
    initial_prompt: args.Prompt,
    conversation_id: child.conversationId,
    log_uri: child.logUri,
    workspace_uris: child.workspaceUris,
  };
  return { subagents: [subagent] };
}
