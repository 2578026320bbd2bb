import type { CodexEvent } from '../model/hook-events.ts';
import { verdictOf, type Verdict } from '../semantics/hook-verdict.ts';
import { postToolUse } from './events/after-tool.ts';
import { permissionRequest, preToolUse } from './events/before-tool.ts';
import * as session from './events/session.ts';
import { stop, subagentStop } from './events/stop.ts';
import type { Invocation } from './invocation.ts';

const HANDLERS: Partial<Record<CodexEvent, (invocation: Invocation) => Promise<Verdict>>> = {
  SessionStart: session.sessionStart,
  UserPromptSubmit: session.userPromptSubmit,
  PreToolUse: preToolUse,
  PermissionRequest: permissionRequest,
  PostToolUse: postToolUse,
  PreCompact: session.preCompact,
  PostCompact: session.postCompact,
  SubagentStart: session.subagentStart,
  SubagentStop: subagentStop,
  Stop: stop,
  SessionEnd: session.sessionEnd,
  Interrupt: session.interrupt,
  PostModelRequest: session.postModelRequest,
};

export async function dispatch(invocation: Invocation): Promise<Verdict> {
  const handle = HANDLERS[invocation.payload.hook_event_name];
  return handle && invocation.own.length > 0 ? handle(invocation) : verdictOf();
}
