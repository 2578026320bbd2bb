// The model and the hooks may start a subagent in Claude's words: a tier, `isolation`, an agent that is no role.
// Hooks and rules see those words, and Codex, which would refuse them, gets its own.
import { join } from 'node:path';
import { inMainCheckout } from '../../base/checkout.ts';
import { sortedBy } from '../../base/collections.ts';
import { attempt } from '../../base/errors.ts';
import { isJsonObject, nonEmptyText, textField, type JsonObject } from '../../base/json.ts';
import { isClaudeModel } from '../../claude/rules/agents.ts';
import type { Verdict } from '../../claude/rules/hooks/verdict.ts';
import { layoutOf } from '../../model/layout.ts';
import type { TableAgent } from '../../model/table/guards.ts';
import type { Table } from '../../model/table/table.ts';
import { tierOf } from '../../model/tiers.ts';
import { type Invocation, withInput } from '../open/invocation.ts';
import { entryRoots } from '../open/origin.ts';
import { readTable, seenFromPackage } from '../open/tables.ts';
import { plainSpawn, withAskedRole, withRunningAgent } from './roleless-agents.ts';
import { type Handler, translated } from './translation.ts';

export function withSubagents(invocation: Invocation, handle: Handler): Promise<Verdict> {
  return withRunningAgent(invocation, (seen) => {
    const { payload, state } = seen;
    if (!payload.tool_name?.endsWith('spawn_agent') || !payload.tool_input) return handle(seen);
    if (payload.hook_event_name === 'PreToolUse') return beforeSpawn(seen, payload.tool_input, handle);
    const asked = state.read(askedKey(seen));
    return handle(withInput(seen, withAskedRole(seen, isJsonObject(asked) ? asked : payload.tool_input)));
  });
}

function beforeSpawn(invocation: Invocation, original: JsonObject, handle: Handler): Promise<Verdict> {
  const run = (asked: JsonObject = original): JsonObject => {
    invocation.state.write(askedKey(invocation), asked);
    const { isolation: _isolation, model: _model, ...input } = plainSpawn(invocation, asked);
    const model = codexModel(invocation, withAskedRole(invocation, asked));
    return { ...input, ...(model !== undefined && { model }) };
  };
  return translated(invocation, handle, { seen: withAskedRole(invocation, original), run });
}

function askedKey({ payload }: Invocation): string {
  return `spawn:${payload.turn_id}:${payload.tool_use_id}`;
}

/** The spawn's model, or else the agent's, by the map of the agent's scope or the nearest other. None is the parent's. */
function codexModel(invocation: Invocation, input: JsonObject): string | undefined {
  const given = nonEmptyText(input.model);
  if (given !== undefined && !isClaudeModel(given)) return given;
  const role = textField(input, 'agent_type').trim();
  const tables = tablesOfConversation(invocation);
  const rowIn = ({ agents }: Table): TableAgent | undefined =>
    agents?.find((agent) => (agent.role ?? agent.name) === role);
  const owner = tables.findLast(rowIn);
  const tier = tierOf(given ?? (owner && rowIn(owner)?.model) ?? '');
  const weakestFirst = [...tables, ...tables.filter(({ scope }) => scope === 'project'), ...(owner ? [owner] : [])];
  return tier && weakestFirst.map(({ models }) => models?.[tier]).findLast(nonEmptyText);
}

/** Weakest first. In a package the entries of several projects run, and each has opened only its own table. */
function tablesOfConversation({ all, state, loadedIn, projectDir, checkout }: Invocation): Table[] {
  const roots = sortedBy(entryRoots(state), (root) => root);
  if (roots.length < 2) return all;
  const ofScope = (scope: Table['scope']): Table[] => all.filter((table) => table.scope === scope);
  const tableIn = (root: string): Table =>
    seenFromPackage(loadedIn, root, readTable(join(root, layoutOf('project').table), 'project', String));
  const projects = roots.flatMap((root) =>
    root === inMainCheckout(projectDir, checkout) ? ofScope('project') : (attempt(() => tableIn(root)) ?? []),
  );
  return [...ofScope('user'), ...projects, ...ofScope('local')];
}
