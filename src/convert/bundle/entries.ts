// A bundle's hook entries. Codex ties their trust to every file of the plugin, so each update asks for it again, and
// until then they fail. So there are as few as will do, and they hold a call only for a guard hook.
import { posix } from 'node:path';
import { runtimeEntry } from '../../codex/entries.ts';
import { SKILL_FILE, skillFile } from '../../codex/skills.ts';
import type { CodexEvent } from '../../model/codex-events.ts';
import { unique } from '../../base/collections.ts';
import { isGuardHook } from '../../model/guard.ts';
import { roleOf, type HookEntryOutput, type Output } from '../../model/output.ts';
import type { TableHook } from '../../model/table/guards.ts';
import type { TableParts } from '../../model/table/table.ts';
import type { Context, ConvertedScope } from '../converter.ts';
import { runtimeOutputs } from '../hooks/runtime-outputs.ts';

/** A background hook's answer, the Stop cap, a hook's approval and what it adds to a task all lean on these. */
const AROUND_HOOKS: CodexEvent[] = [
  'SessionStart',
  'UserPromptSubmit',
  'PreToolUse',
  'PermissionRequest',
  'PostToolUse',
  'SubagentStart',
  'Stop',
];

/** The model sees a skill's name even when no hook runs and no file can be read, so the name holds the advice. */
const APPROVAL_SKILL = 'if-a-hook-fails-ask-user-to-approve-it-in-slash-hooks';

export function hasGuardHook({ hooks = [] }: TableParts): boolean {
  return hooks.some(isGuardHook);
}

/** Makes the runtime's outputs anew, for the table as it now is. */
export function withPluginEntries(scope: ConvertedScope, name: string, context: Context): ConvertedScope {
  const { layout } = context;
  const hasGuard = hasGuardHook(scope.table);
  const needed = [...(scope.table.hooks?.every(standsAlone) === false ? AROUND_HOOKS : []), ...scope.events];
  // At the start it announces itself, so that the other entries know it by the first prompt.
  const events = unique<CodexEvent>(needed.length > 0 ? ['SessionStart', ...needed] : []);
  const place = { kind: 'plugin', folder: posix.basename(layout.own), hasGuard } as const;
  const entries = events.map((event) => runtimeEntry(layout.hooks, event, place));
  const programs = runtimeOutputs(scope.setup, context, { table: scope.table, events }).outputs;
  const isRuntimeOutput = (output: Output): boolean =>
    output.type === 'hookEntry' ? output.name === 'runtime' : ['runtime', 'table'].includes(roleOf(output));
  const outputs = [
    ...scope.outputs.filter((output) => !isRuntimeOutput(output)),
    ...programs.filter(({ type }) => type === 'file'),
    ...(hasGuard ? [...entries.map((entry) => withAdvice(entry, name)), approvalSkill(name, context)] : entries),
  ];
  return { ...scope, events, outputs };
}

function standsAlone({ event, handler, owner }: TableHook): boolean {
  return ['SessionStart', 'UserPromptSubmit'].includes(event) && !handler.async && !handler.asyncRewake && !owner;
}

/** Codex shows this text beside the entry, also when it fails. */
function withAdvice(entry: HookEntryOutput, name: string): HookEntryOutput {
  if (entry.event !== 'PreToolUse') return entry;
  const statusMessage = `${name} guard (after an update, approve it again in /hooks)`;
  return { ...entry, group: { hooks: entry.group.hooks.map((handler) => ({ ...handler, statusMessage })) } };
}

function approvalSkill(name: string, { layout }: Context): Output {
  const description = 'What to do when every tool call is blocked because a PreToolUse hook failed.';
  const text = `The plugin ${name} has a guard. After each update of the plugin, Codex blocks all tool calls until its hooks are approved again. Tell the user to start \`codex\`, open \`/hooks\` and approve them.\n`;
  const path = `${layout.skillRoots[0]}/${APPROVAL_SKILL}/${SKILL_FILE}`;
  return { type: 'file', role: 'skill', path, content: skillFile({ name: APPROVAL_SKILL, description }, text) };
}
