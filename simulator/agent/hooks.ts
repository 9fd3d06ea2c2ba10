import { asObject, asString, type JsonObject } from '#shared/json.ts';
import { type HookEvent, type HookReply, launchHook } from './hook-process.ts';
import type { Session } from './session.ts';
import type { ToolCall } from './view.ts';

/** From the most lenient to the strictest, which wins when hooks disagree. */
const DECISIONS = ['allow', 'auto_approve', 'ask', 'force_ask', 'deny_unless_prior_grant', 'deny'] as const;

export interface Verdict {
  decision: (typeof DECISIONS)[number];
  reason: string;
  overwrite: JsonObject;
}

export async function callHooks(session: Session, event: HookEvent, extra: JsonObject): Promise<HookReply[]> {
  const toolName = asString(asObject(extra.toolCall).name) ?? '';
  const replies: HookReply[] = [];
  for (const hook of session.hooks) {
    if (hook.event !== event || !(hook.matcher === '*' || new RegExp(hook.matcher).test(toolName))) continue;
    const payload = { ...commonPayload(session, event), ...extra };
    const reply = await launchHook(hook, payload, session.conversation.id);
    session.sim.log('hooks', { event, payload, ...reply });
    replies.push(reply);
  }
  return replies;
}

function commonPayload({ sim, conversation, cwd, addDirs, model, lastPrompt }: Session, event: HookEvent): JsonObject {
  return {
    artifactDirectoryPath: conversation.artifactsDir,
    conversationId: conversation.id,
    modelName: sim.scenario.effectiveModel ?? model.id,
    transcriptPath: conversation.transcript.fullPath,
    workspacePaths: [cwd, ...addDirs],
    ...(sim.since('1.4.7') && { lastUserInput: lastPrompt }),
    ...(sim.since('1.5.4') && { cwd, hookEventName: event }),
  };
}

export function toolPayload({ sim }: Session, { index, id, name, args }: ToolCall): JsonObject {
  return { stepIdx: index, toolCall: { args, name, ...(sim.since('1.5.4') && { id }) } };
}

export async function judgeToolCall(session: Session, call: ToolCall): Promise<Verdict> {
  const verdicts = (await callHooks(session, 'PreToolUse', toolPayload(session, call))).map(toVerdict);
  return verdicts.reduce(
    (sofar, next) => ({
      ...(DECISIONS.indexOf(next.decision) > DECISIONS.indexOf(sofar.decision) ? next : sofar),
      overwrite: { ...sofar.overwrite, ...next.overwrite },
    }),
    NO_OBJECTION,
  );
}

const NO_OBJECTION: Verdict = { decision: 'allow', reason: '', overwrite: {} };

/** Any failure blocks the tool, and so does `{}`. Only silence lets it through. */
function toVerdict({ answer, failure }: HookReply): Verdict {
  if (!answer && !failure) return NO_OBJECTION;
  const decision = DECISIONS.find((known) => known === answer?.decision);
  if (!decision) return { decision: 'deny', reason: `hook failed: ${failure ?? 'no decision'}`, overwrite: {} };
  return { decision, reason: asString(answer?.reason) ?? '', overwrite: asObject(answer?.overwrite) };
}
