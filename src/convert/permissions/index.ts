import { rulesFile } from '../../codex/rules.ts';
import { collect, compareText, unique } from '../../model/collections.ts';
import { itemOf, type Result } from '../../model/item.ts';
import type { Layout } from '../../model/layout.ts';
import { note } from '../../model/notes/index.ts';
import type { Output } from '../../model/output.ts';
import type { PermissionRule, ScopeSetup } from '../../model/setup.ts';
import { PROGRAM_FILE, type TablePermission } from '../../model/table/guards.ts';
import { parseRule } from '../../semantics/permissions/index.ts';
import { inlineShellCommands } from '../../semantics/template.ts';
import type { Context, Converted } from '../converter.ts';
import { toolFilters } from '../mcp/limits.ts';
import { allowNote } from './allow.ts';
import { guardOf, type Guard, type Surroundings } from './guard.ts';
import { WEB_SEARCH_OFF, webSearchOf } from './web.ts';

export function convertPermissions(setup: ScopeSetup, context: Context): Converted {
  const { layout } = context;
  const surroundings = surroundingsOf(setup, context);
  const guards = setup.permissions.map((entry) => ({ entry, ...decide(entry, surroundings) }));

  const outputs: Output[] = [];
  const prefixRules = guards.flatMap((guard) => guard.prefixRules ?? []);
  if (layout.rules && prefixRules.length > 0)
    outputs.push({ type: 'file', path: layout.rules, content: rulesFile(prefixRules) });
  if (surroundings.webSearch === 'ours') outputs.push({ type: 'key', path: layout.config, ...WEB_SEARCH_OFF });

  const checked = guards.flatMap(({ entry: { list, rule }, by }) => (by === 'runtime' ? [{ list, rule }] : []));
  const protectedFiles = hookScriptsOf(setup);
  return {
    items: guards.map(({ entry, ...guard }) => itemOf(entry, resultOf(guard, layout))),
    outputs,
    table: { permissions: [...checked, ...allowedForInlineShell(setup, context)], protectedFiles },
    events: checked.length > 0 || protectedFiles.length > 0 ? ['PreToolUse'] : [],
  };
}

function surroundingsOf(setup: ScopeSetup, context: Context): Surroundings {
  const earlier = collect(Object.values(context.personal?.before ?? {}), ({ items }) => items);
  return {
    webSearch: webSearchOf(setup, context),
    mcpPrompts: new Set(setup.servers.flatMap((server) => toolFilters(server, [setup]).prompts)),
    // A local rule can use the rules file that another scope's ask rule brings.
    canPrompt:
      context.layout.rules !== undefined ||
      earlier.some(({ notes }) => notes.some(({ code }) => code === 'permission-ask-unloaded-rules')),
  };
}

function decide({ list, rule: text }: PermissionRule, surroundings: Surroundings): Guard {
  const rule = parseRule(text);
  if (!rule) return { by: 'nothing', notes: [note('permission-inert')] };
  return list === 'allow' ? { by: 'nothing', notes: [allowNote(rule)] } : guardOf(rule, list, surroundings);
}

function resultOf({ by, notes, prefixRules = [] }: Guard, { config, table, rules }: Layout): Result {
  // The note on a rule that nothing holds says whether that is a loss.
  if (by === 'nothing') return { outcome: 'manual', notes };
  if (by === 'config') return { outcome: 'native', targets: [config], notes };
  return { outcome: 'wrapped', targets: rules && prefixRules.length > 0 ? [rules, table] : [table], notes };
}

/**
 * Claude guards its own folder against the model; to Codex's sandbox, `.claude/` is a folder like any other.
 * A hook's command also names its logs and state files, which stay writable.
 */
function hookScriptsOf({ hooks }: ScopeSetup): string[] {
  const programs = hooks
    .flatMap(({ scripts }) => scripts)
    .filter(({ path, text }) => /^(~\/)?\.claude\//.test(path) && (PROGRAM_FILE.test(path) || text?.startsWith('#!')));
  return unique(programs.map(({ path }) => path)).sort(compareText);
}

/** Allow rules grant the model nothing. They only let a typed command run the inline shell that Claude would run. */
function allowedForInlineShell(setup: ScopeSetup, { personal }: Context): TablePermission[] {
  const visible = [setup, ...Object.values(personal?.before ?? {}).map((scope) => scope.setup)];
  if (!visible.some(({ skills }) => skills.some(({ body }) => inlineShellCommands(body).length > 0))) return [];
  const isForShell = ({ list, rule }: PermissionRule): boolean => list === 'allow' && parseRule(rule)?.tool === 'Bash';
  return setup.permissions.filter(isForShell).map(({ list, rule }) => ({ list, rule }));
}
