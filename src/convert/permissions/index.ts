// Permission rules become rows of the table. Codex gets a rule of its own too, where one means the same.
import { compareText, unique } from '../../base/collections.ts';
import { textsOf } from '../../base/json.ts';
import { answersQuestion } from '../../claude/rules/permissions/allow.ts';
import { prefixOf } from '../../claude/rules/permissions/commands.ts';
import { parseRule, type Rule } from '../../claude/rules/permissions/rule.ts';
import { inlineShellCommands } from '../../claude/rules/template.ts';
import { prefixRuleLine } from '../../codex/rules.ts';
import { itemOf, type Result } from '../../model/item.ts';
import { note, type Note } from '../../model/notes/index.ts';
import type { PermissionRule, ScopeSetup } from '../../model/setup.ts';
import { PROGRAM_FILE, type TablePermission } from '../../model/table/guards.ts';
import { type Context, type Converted, earlierScopes } from '../converter.ts';
import { isGranted } from '../grants.ts';
import { hasPackageWithOwnRules } from '../packages.ts';
import { guardOf, type Guard, WEB_SEARCH_OFF, webSearchOf, type WebSearch } from './guard.ts';

export function convertPermissions(setup: ScopeSetup, context: Context): Converted {
  const hasRulesFile = context.target.takesPrefixRules && !hasPackageWithOwnRules(setup, context);
  const webSearch = webSearchOf(setup, context);
  const guards = setup.permissions.map((item) => ({
    item,
    ...convertRule(item, { webSearch, hasRulesFile }, context),
  }));

  const checked = guards.flatMap(({ item: { list, rule }, by }) => (by === 'runtime' ? [{ list, rule }] : []));
  const protectedFiles = hookScriptsOf(setup);
  const allowed = allowances(setup, context);
  return {
    items: guards.map(({ item, result }) => itemOf(item, result)),
    prefixRules: hasRulesFile ? guards.flatMap((guard) => guard.prefixRules ?? []) : [],
    config: webSearch === 'ours' ? [WEB_SEARCH_OFF] : [],
    table: { permissions: [...checked, ...allowed.rules], additionalDirectories: allowed.folders, protectedFiles },
    events: checked.length > 0 || protectedFiles.length > 0 ? ['PreToolUse'] : [],
  };
}

function convertRule(
  { list, rule: text }: PermissionRule,
  { webSearch, hasRulesFile }: { webSearch: WebSearch; hasRulesFile: boolean },
  context: Context,
): Partial<Guard> & { result: Result } {
  const rule = parseRule(text);
  if (!rule) return { result: { outcome: 'skipped', notes: [note('permission-inert')] } };
  if (list === 'allow') return { result: allowResult(rule, context) };
  const guard = guardOf(rule, list, webSearch);
  return { ...guard, result: resultOf(guard, hasRulesFile) };
}

function resultOf({ by, notes, prefixRules = [] }: Guard, hasRulesFile: boolean): Result {
  // The note on a rule that nothing holds says whether that is a loss.
  if (by === 'nothing') return { outcome: 'manual', notes };
  if (by === 'config') return { outcome: 'native', into: ['config'], notes };
  return { outcome: 'wrapped', into: hasRulesFile && prefixRules.length > 0 ? ['rules', 'table'] : ['table'], notes };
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

/**
 * These grant the model nothing. They only let a typed command run the inline shell that Claude would run, and tell
 * which program is to search where Grep or Glob is denied.
 */
function allowances(setup: ScopeSetup, context: Context): { rules: TablePermission[]; folders?: string[] } {
  const visible = [setup, ...earlierScopes(context).map((scope) => scope.setup)];
  const hasUse = ({ skills, permissions }: ScopeSetup): boolean =>
    skills.some(({ body }) => inlineShellCommands(body).length > 0) ||
    permissions.some(({ list, rule }) => list !== 'allow' && /^(Grep|Glob)$/.test(rule));
  if (!visible.some(hasUse)) return { rules: [] };
  const isForShell = ({ list, rule }: PermissionRule): boolean =>
    list === 'allow' && /^(Bash$|(Bash|Read|Edit)\()/.test(rule.trim());
  return {
    rules: setup.permissions.filter(isForShell).map(({ list, rule }) => ({ list, rule })),
    folders: setup.settings.flatMap(({ key, value }) =>
      key.join('.') === 'permissions.additionalDirectories' ? textsOf(value) : [],
    ),
  };
}

/** A grant is personal, so a project's rule is reported in the same way for everybody. */
export function allowResult(rule: Rule, { options, target }: Context): Result {
  if (!answersQuestion(rule)) return { outcome: 'skipped', notes: [note('permission-allow')] };
  if (isGranted(options.granted, rule.text)) return { outcome: 'wrapped', into: ['table'] };
  return { outcome: 'partial', notes: [ungrantedNote(rule, target.isShared)] };
}

/** Where Codex can say the same by itself, the note has that text. */
function ungrantedNote({ tool, specifier }: Rule, isShared: boolean): Note {
  if (!tool.startsWith('mcp__')) {
    const pattern = tool === 'Bash' ? prefixOf(specifier ?? '') : undefined;
    const snippet = pattern && prefixRuleLine({ pattern, decision: 'allow', justification: 'Allowed in Claude Code' });
    return note('permission-allow-command', undefined, snippet);
  }
  const [, server, name = '*'] = /^mcp__((?!plugin_|claude_ai_)[\w-]+?)(?:__([\w-]+|\*))?$/.exec(tool) ?? [];
  const key = name === '*' ? 'default_tools_approval_mode' : `tools.${name}.approval_mode`;
  // In the home, a server's key is not its name.
  const flag = server && isShared ? `-c mcp_servers.${server}.${key}=approve` : undefined;
  return note('permission-allow-mcp', undefined, flag);
}
