import { readingsOf } from '../../claude/rules/shell/script.ts';
import type { Invocation } from '../invocation.ts';
import type { Action } from '../tools/action.ts';
import { mcpServerOf } from '../tools/mcp.ts';
import { agentRefusal } from './agents.ts';
import { protectedRefusal } from './protected.ts';
import { describeHit, hitsOf } from './rules.ts';

export { conditionHolds } from './conditions.ts';

/** Why a call must not go ahead, for the model to read. One refused part stops the whole command or patch. */
export function refusal(invocation: Invocation, action: Action): string | undefined {
  return (
    denial(invocation, action) ??
    serverRefusal(invocation) ??
    readingsOf(action)
      .map((reading) => agentRefusal(invocation, reading))
      .find(Boolean) ??
    protectedRefusal(invocation, action)
  );
}

/** For where nobody is asked, so that an ask rule stops the action too. */
export function passesUnasked(invocation: Invocation, action: Action): boolean {
  return refusal(invocation, action) === undefined && hitsOf(invocation, 'ask', action).length === 0;
}

function denial(invocation: Invocation, action: Action): string | undefined {
  const [hit] = hitsOf(invocation, 'deny', action);
  return hit && `${describeHit(hit)} Do not try another way to do the same.`;
}

function serverRefusal(invocation: Invocation): string | undefined {
  const server = mcpServerOf(invocation);
  return server?.isOff ? `The Claude settings switch the MCP server ${server.name} off in this project.` : undefined;
}
