import type { TableAgent } from '../../model/table/guards.ts';
import { textAt } from '../../base/disk.ts';
import type { Invocation } from '../invocation.ts';

/** Inside a JSON string the quotes are escaped, so no tool's output can look like this. */
const CALL_OR_RESULT = /"type":"response_item","payload":\{"type":"(?:function|custom_tool)_call(_output)?"/g;

/** Claude ends an agent after `maxTurns` rounds of calls. Codex cannot be made to, so each later call is refused. */
export function turnLimitRefusal({ payload }: Invocation, { name, maxTurns }: TableAgent): string | undefined {
  if (maxTurns === undefined) return undefined;
  const transcript = textAt(payload.transcript_path ?? '', Infinity) ?? '';
  // What stands before this turn is inherited, or was an earlier task.
  const turn = transcript.slice(Math.max(transcript.indexOf(`"turn_id":"${payload.turn_id}"`), 0));
  const isResult = [...turn.matchAll(CALL_OR_RESULT)].map(([, output]) => output !== undefined);
  // Codex records the results of parallel calls together.
  const rounds = isResult.filter((result, index) => result && !isResult[index - 1]).length;
  return rounds < maxTurns
    ? undefined
    : `The agent ${name} has used its ${maxTurns} turns (maxTurns). Make no more calls, and report what you have.`;
}
