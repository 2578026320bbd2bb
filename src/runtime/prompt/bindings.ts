import type { Bindings } from '../../claude/rules/template.ts';
import type { Invocation } from '../invocation.ts';
import { pluginVariables } from '../plugins/index.ts';
import type { Listing } from './lookup.ts';

/** What the placeholders in a skill's inline shell and mentions stand for. */
export function bindingsOf(invocation: Invocation, listing: Listing | undefined, typed: string): Bindings {
  const { plugin, folder, arguments: argumentNames = [] } = listing?.skill ?? {};
  const variables = new Map([
    ...(listing && plugin !== undefined ? pluginVariables(invocation, listing.table, plugin).placeholders : []),
    ['CLAUDE_PROJECT_DIR', invocation.projectDir],
    ['CLAUDE_SESSION_ID', invocation.payload.session_id],
  ]);
  if (folder !== undefined) variables.set('CLAUDE_SKILL_DIR', invocation.resolve(folder));
  return { typed, argumentNames, variables };
}
