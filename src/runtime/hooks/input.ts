// What a hook reads on its standard input.
import type { Invocation } from '../open/invocation.ts';
import { permissionMode } from '../transcript/turn.ts';
import { claudeTranscript } from '../transcript/claude.ts';
import { agentName, type Firing } from './select.ts';

/** Makes the line that Claude would write to a hook's standard input, given its `cwd`. */
export function hookInput(invocation: Invocation, { event, fields }: Firing): (cwd: string) => string {
  const { payload } = invocation;
  // Inside a subagent too the path is the conversation's, and a hook finds the subagent's own below it.
  const ofAgent = payload.agent_id === undefined ? undefined : claudeTranscript(invocation, payload.agent_id);
  const transcripts = {
    transcript_path: claudeTranscript(invocation),
    agent_transcript_path: event === 'SubagentStop' ? ofAgent : undefined,
  };
  return (cwd) =>
    `${JSON.stringify({
      session_id: payload.session_id,
      ...transcripts,
      cwd,
      prompt_id: payload.turn_id,
      permission_mode: permissionMode(invocation),
      model: payload.model,
      agent_id: payload.agent_id,
      agent_type: agentName(invocation),
      hook_event_name: event,
      ...fields,
    })}\n`;
}
