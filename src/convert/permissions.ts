// Permission rules become rows of the table. Codex gets a rule of its own too, where one means the same.
// No permission profile is written: it would replace the person's sandbox, and take the network from approved commands.
import { compareText, unique } from '../base/collections.ts';
import { textsOf } from '../base/json.ts';
import { answersQuestion } from '../claude/rules/permissions/allow.ts';
import { prefixOf, isSteering } from '../claude/rules/permissions/commands.ts';
import { parseRule, type Rule, coversTool, parameterOf } from '../claude/rules/permissions/rule.ts';
import { inlineShellCommands } from '../claude/rules/template.ts';
import { prefixRuleLine } from '../codex/rules.ts';
import type { PrefixRule } from '../model/converted.ts';
import { itemOf, type Result } from '../model/item.ts';
import { note, type Note, type NoteCode } from '../model/notes/index.ts';
import type { PermissionRule, ScopeSetup } from '../model/setup.ts';
import { PROGRAM_FILE, type TablePermission } from '../model/table/guards.ts';
import { type Context, type Converted, earlierScopes } from './converter.ts';
import { isGranted } from './grants.ts';
import { hasPackageWithOwnRules } from './packages.ts';

/** How one deny or ask rule holds under Codex. */
interface Guard {
  by: 'runtime' | 'config' | 'nothing';
  notes: Note[];
  /** What Codex refuses by itself. */
  prefixRules?: PrefixRule[];
}

/** Claude's tools that Codex's calls become, with the inputs that a `Tool(param:value)` rule can see there. */
const SEEN_INPUTS = new Map([
  ['Bash', []],
  ['PowerShell', []],
  ['Read', ['offset', 'limit']],
  ['Grep', ['pattern', 'path', 'glob', 'type', 'output_mode']],
  ['Glob', ['pattern', 'path']],
  ['Edit', ['old_string', 'new_string', 'replace_all']],
  ['Write', ['content']],
  ['Agent', ['description', 'prompt', 'subagent_type', 'model']],
  ['Skill', []],
  ['TodoWrite', []],
  ['TaskCreate', ['subject']],
  ['TaskUpdate', ['status']],
  ['AskUserQuestion', []],
  ['ListMcpResourcesTool', ['server']],
  ['ReadMcpResourceTool', ['server', 'uri']],
]);

/** The tools whose work Codex does through the shell, with what a check of the command line misses. */
const SHELL_GAPS = new Map<string, NoteCode>([
  ['Bash', 'guard-typed-input'],
  ['PowerShell', 'guard-typed-input'],
  ['Read', 'permission-unnamed-files'],
  ['Grep', 'permission-unnamed-files'],
  ['Glob', 'permission-unnamed-files'],
  ['Edit', 'permission-unnamed-files'],
  ['Write', 'permission-unnamed-files'],
  ['Skill', 'permission-skill-file'],
]);

/** Claude checks paths only in Read and Edit rules. */
const PATH_RULE_FOR = new Map([
  ['Write', 'Edit'],
  ['MultiEdit', 'Edit'],
  ['NotebookEdit', 'Edit'],
  ['Glob', 'Read'],
  ['Grep', 'Read'],
]);

const WEB_SEARCH_OFF = { key: ['web_search'], value: 'disabled' };

/** `ours`: we switch it off. `off`: the user already has. `on`: it stays as it is. */
type WebSearch = 'ours' | 'off' | 'on';

export function convertPermissions(context: Context): Converted {
  const hasRulesFile = context.target.takesPrefixRules && !hasPackageWithOwnRules(context);
  const webSearch = webSearchOf(context);
  const guards = context.setup.permissions.map((item) => ({
    item,
    ...convertRule(item, { webSearch, hasRulesFile }, context),
  }));

  const checked = guards.flatMap(({ item: { list, rule }, by }) => (by === 'runtime' ? [{ list, rule }] : []));
  const protectedFiles = hookScriptsOf(context.setup);
  const allowed = allowances(context);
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
function allowances(context: Context): { rules: TablePermission[]; folders?: string[] } {
  const { setup } = context;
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
function allowResult(rule: Rule, { options, target }: Context): Result {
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

function guardOf(rule: Rule, list: 'ask' | 'deny', webSearch: WebSearch): Guard {
  const { tool, specifier } = rule;
  if (tool === 'WebSearch' || tool === 'WebFetch') {
    if (webSearch !== 'on') return { by: 'config', notes: [] };
    return { by: 'runtime', notes: [note('permission-web-search')] };
  }
  const asking = list === 'ask' ? [note('permission-ask-relay')] : [];
  if (tool.startsWith('mcp__')) return { by: 'runtime', notes: asking };
  if (tool === 'Bash' && parameterOf(rule)?.name === 'dangerouslyDisableSandbox')
    return { by: 'runtime', notes: [note('permission-leaving-sandbox')] };
  const obstacle = ruleObstacle(rule);
  if (obstacle) return { by: 'nothing', notes: [obstacle] };

  const gap = SHELL_GAPS.get(tool);
  const notes = gap ? [note(gap)] : [];
  if (gap && gap !== 'permission-skill-file') notes.push(note('guard-powershell'));
  if (tool === 'Agent' && parameterOf(rule)?.name === 'prompt') notes.push(note('permission-agent-task'));
  const steers = (tool === 'Bash' || tool === 'PowerShell') && isSteering(rule);
  if (steers) notes.push(note('permission-steers-reading'));
  if (tool === 'Bash' && specifier === undefined) notes.push(note('permission-bash-still-reads'));
  if (coversTool(tool, 'WebSearch') && webSearch === 'on') notes.push(note('permission-web-search-remains'));
  // A `prompt` rule of Codex's would ask a second time, in a question that no hook can tell from leaving the sandbox.
  if (list === 'ask') return { by: 'runtime', notes: [...notes, ...asking] };

  // Codex's own rule could not tell a plain read from any other use of the program.
  const pattern = tool === 'Bash' && !steers ? prefixOf(specifier ?? '') : undefined;
  const prefixRules: PrefixRule[] = pattern
    ? [{ pattern, decision: 'forbidden', justification: `Claude deny rule ${rule.text}` }]
    : [];
  return { by: 'runtime', notes, prefixRules };
}

/** Why a rule has nothing to act on. */
function ruleObstacle(rule: Rule): Note | undefined {
  const { tool, specifier } = rule;
  const parameter = parameterOf(rule);
  if (specifier !== undefined && !parameter) {
    const working = PATH_RULE_FOR.get(tool);
    if (working) return note('permission-inert', undefined, `${working}(${specifier})`);
    if ((tool === 'Read' || tool === 'Edit') && /^(\.\/)?\.\.\//.test(specifier)) return note('permission-inert');
  }
  if (!SEEN_INPUTS.has(tool) && !tool.includes('*')) return note('permission-no-such-tool');
  const isSeen = !parameter || SEEN_INPUTS.get(tool)?.includes(parameter.name);
  return isSeen ? undefined : note('permission-unseen-input');
}

/** Codex's one web tool both searches and opens pages. It goes where Claude denies every search. */
function webSearchOf({ setup: { permissions }, existing, target }: Context): WebSearch {
  const { web_search: mode } = existing.config;
  if (mode !== undefined) return mode === WEB_SEARCH_OFF.value ? 'off' : 'on';
  const isDenied = permissions.some((entry) => {
    const rule = entry.list === 'deny' ? parseRule(entry.rule) : undefined;
    return rule?.tool === 'WebSearch' && rule.specifier === undefined;
  });

  return isDenied && target.hasOwnConfig ? 'ours' : 'on';
}
