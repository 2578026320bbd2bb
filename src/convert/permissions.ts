// Permission rules become rows of the table. Codex gets a rule of its own too, where one means the same.
// No permission profile is written: it would replace the person's sandbox, and take the network from approved commands.
import { textsOf } from '../base/json.ts';
import { answersQuestion } from '../claude/rules/permissions/allow.ts';
import { prefixOf, isSteering } from '../claude/rules/permissions/commands.ts';
import { pathMatcher, samplePaths } from '../claude/rules/permissions/paths.ts';
import { parseRule, parseRules, type Rule, coversTool, parameterOf } from '../claude/rules/permissions/rule.ts';
import { inlineShellCommands } from '../claude/rules/template.ts';
import { prefixRuleLine } from '../codex/rules.ts';
import { allValues } from '../model/converted.ts';
import { itemOf, type Result, type Notes } from '../model/item.ts';
import { note, type Note, type NoteCode } from '../model/notes/index.ts';
import { type PermissionRule, type ScopeSetup, valuesOfSetting } from '../model/setup.ts';
import type { TableParts } from '../model/table/table.ts';
import { type Context, type Converted, earlierScopes, leftOut, setupsFor } from './converter.ts';
import { isGranted } from './grants.ts';
import { sampleAnchors, coversLeaving } from './leaving.ts';
import { hasPackageWithOwnRules } from './packages.ts';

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
  ['SendMessage', []],
  ['ListAgents', []],
  ['TaskStop', []],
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

/** Claude Code brings these MCP servers itself, so Codex has none of their tools. */
const CLAUDES_SERVERS = /^mcp__(?:ide|claude-in-chrome|claude_ai_.+)(?:__|$)/;
/** Codex asks about a forced removal even inside its sandbox, where `sudo` cannot work at all. */
const ASKED_ANYWHERE = /^(?:sudo\b|rm(?:[: ]?\*| -\w*f))/;

const WEB_SEARCH_OFF = {
  key: ['web_search'],
  value: 'disabled',
  reason: 'A deny rule covers WebSearch, and no hook sees a search.',
};

/** `ours`: we switch it off. `off`: the user already has. `on`: it stays as it is. */
type WebSearch = 'ours' | 'off' | 'on';

export function convertPermissions(context: Context): Converted {
  const webSearch = webSearchOf(context);
  return allValues([
    ...context.setup.permissions.map((item) => convertRule(item, webSearch, context)),
    { table: allowances(context) },
    { config: webSearch === 'ours' ? [WEB_SEARCH_OFF] : [] },
  ]);
}

function convertRule(item: PermissionRule, webSearch: WebSearch, context: Context): Converted {
  const { list } = item;
  const rule = parseRule(item.rule);
  if (!rule) return leftOut(item, note('permission-inert'));
  if (list === 'allow') return { items: [itemOf(item, allowResult(rule, context))] };
  if (isForWeb(rule) && webSearch !== 'on') return { items: [itemOf(item, { outcome: 'native', into: ['config'] })] };
  const obstacle = ruleObstacle(rule, list, context);
  if (obstacle) return leftOut(item, obstacle);

  // A `prompt` rule of Codex's would ask a second time, in a question that no hook can tell from leaving the sandbox.
  const hasRulesFile = list === 'deny' && context.target.takesPrefixRules && !hasPackageWithOwnRules(context);
  // Codex's own rule could not tell a plain read from any other use of the program.
  const isPlain = rule.tool === 'Bash' && !isForLeavingSandbox(rule) && !isSteering(rule);
  const pattern = hasRulesFile && isPlain && prefixOf(rule.specifier ?? '');
  const notes = ruleNotes(rule, list, webSearch);
  return {
    items: [itemOf(item, { outcome: 'wrapped', into: pattern ? ['rules', 'table'] : ['table'], notes })],
    prefixRules: pattern ? [{ pattern, decision: 'forbidden', justification: `Claude deny rule ${rule.text}` }] : [],
    table: { permissions: [{ list, rule: item.rule }] },
    events: ['PreToolUse'],
  };
}

function isForWeb({ tool }: Rule): boolean {
  return tool === 'WebSearch' || tool === 'WebFetch';
}

function isForLeavingSandbox(rule: Rule): boolean {
  return rule.tool === 'Bash' && parameterOf(rule)?.name === 'dangerouslyDisableSandbox';
}

/**
 * These grant the model nothing. They only let a typed command run the inline shell that Claude would run, and tell
 * which program is to search where Grep or Glob is denied.
 */
function allowances(context: Context): TableParts {
  const { setup } = context;
  const visible = [setup, ...earlierScopes(context).map((scope) => scope.setup)];
  const hasUse = ({ skills, permissions }: ScopeSetup): boolean =>
    skills.some(({ body }) => inlineShellCommands(body).length > 0) ||
    permissions.some(({ list, rule }) => list !== 'allow' && /^(Grep|Glob)$/.test(rule));
  if (!visible.some(hasUse)) return {};
  const isForShell = ({ list, rule }: PermissionRule): boolean =>
    list === 'allow' && /^(Bash$|(Bash|Read|Edit)\()/.test(rule.trim());
  return {
    permissions: setup.permissions.filter(isForShell).map(({ list, rule }) => ({ list, rule })),
    additionalDirectories: valuesOfSetting([setup], 'permissions', 'additionalDirectories').flatMap(textsOf),
  };
}

/** A grant is personal, so a project's rule is reported in the same way for everybody. */
function allowResult(rule: Rule, context: Context): Result {
  const { options, target } = context;
  if (!answersQuestion(rule) || CLAUDES_SERVERS.test(rule.tool))
    return { outcome: 'skipped', notes: [note('permission-allow')] };
  if (isGranted(options.granted, rule.text)) return { outcome: 'wrapped', into: ['table'] };
  if (!isAskedAbout(rule, context)) return { outcome: 'skipped', notes: [note('permission-allow-in-sandbox')] };
  return { outcome: 'partial', notes: [ungrantedNote(rule, target.isShared)] };
}

/** Whether Codex is known to ask about something that an allow rule names. */
function isAskedAbout({ text, tool, specifier }: Rule, { existing: { config }, setup }: Context): boolean {
  if (tool.startsWith('mcp__') || config.sandbox_mode === 'read-only' || config.approval_policy === 'untrusted')
    return true;
  return coversLeaving(text, setup.scope) || (tool === 'Bash' && ASKED_ANYWHERE.test(specifier ?? ''));
}

/** Where Codex can say the same by itself, the note has that text. */
function ungrantedNote({ tool, specifier }: Rule, isShared: boolean): Note {
  if (!tool.startsWith('mcp__')) {
    const pattern = tool === 'Bash' ? prefixOf(specifier ?? '') : undefined;
    const snippet = pattern && prefixRuleLine({ pattern, decision: 'allow', justification: 'Allowed in Claude Code' });
    return note('permission-allow-command', undefined, snippet);
  }
  const [, server, name = '*'] = /^mcp__((?!plugin_)[\w-]+?)(?:__([\w-]+|\*))?$/.exec(tool) ?? [];
  const key = name === '*' ? 'default_tools_approval_mode' : `tools.${name}.approval_mode`;
  // In the home, a server's key is not its name.
  const flag = server && isShared ? `-c mcp_servers.${server}.${key}=approve` : undefined;
  return note('permission-allow-mcp', undefined, flag);
}

/** What differs for a rule that the runtime checks. */
function ruleNotes(rule: Rule, list: 'ask' | 'deny', webSearch: WebSearch): Notes {
  const { tool, specifier } = rule;
  if (isForWeb(rule)) return [note('permission-web-search')];
  if (isForLeavingSandbox(rule)) return [note('permission-leaving-sandbox')];
  const gap = SHELL_GAPS.get(tool);
  return [
    gap && note(gap),
    gap && gap !== 'permission-skill-file' && note('guard-powershell'),
    tool === 'Agent' && parameterOf(rule)?.name === 'prompt' && note('permission-agent-task'),
    (tool === 'Bash' || tool === 'PowerShell') && isSteering(rule) && note('permission-steers-reading'),
    tool === 'Bash' && specifier === undefined && note('permission-bash-still-reads'),
    coversTool(tool, 'WebSearch') && webSearch === 'on' && note('permission-web-search-remains'),
    list === 'ask' && note('permission-ask-relay'),
  ];
}

/** Why a rule has nothing to act on. */
function ruleObstacle(rule: Rule, list: 'ask' | 'deny', context: Context): Note | undefined {
  const { tool, specifier } = rule;
  if (isForWeb(rule) || isForLeavingSandbox(rule) || tool.startsWith('mcp__')) return undefined;
  const parameter = parameterOf(rule);
  if (specifier !== undefined && !parameter) {
    const working = PATH_RULE_FOR.get(tool);
    const twin = working && coveringRule([tool, working], specifier, list, context);
    if (twin) return note('permission-covered', twin.text);
    if (working) return note('permission-inert', undefined, `${working}(${specifier})`);
    if ((tool === 'Read' || tool === 'Edit') && /^(\.\/)?\.\.\//.test(specifier)) return note('permission-inert');
  }
  if (!SEEN_INPUTS.has(tool) && !tool.includes('*')) return note('permission-no-such-tool');
  const isSeen = !parameter || SEEN_INPUTS.get(tool)?.includes(parameter.name);
  return isSeen ? undefined : note('permission-unseen-input');
}

/** A rule that holds wherever an idle one stands, is as strict, and covers its paths. Only `working` takes a path. */
function coveringRule(
  [idle, working]: [string, string],
  specifier: string,
  list: 'ask' | 'deny',
  context: Context,
): Rule | undefined {
  const samples = samplePaths(specifier, sampleAnchors(context.setup.scope));
  for (const { scope, permissions } of setupsFor(context)) {
    const rules = parseRules(permissions.flatMap((one) => (one.list === 'deny' || one.list === list ? one.rule : [])));
    const forTool = rules.find(
      (rule) => rule.specifier === undefined && [idle, working].some((tool) => coversTool(rule.tool, tool)),
    );
    const forPaths = rules.filter((rule) => rule.tool === working && rule.specifier !== undefined);
    const hits = samples.map((path) => pathMatcher(forPaths, sampleAnchors(scope))(path, false));
    // A sample cannot stand for `[ab]` or `!a`.
    const twin = forPaths.find((rule) => scope === context.setup.scope && rule.specifier === specifier);
    const found = forTool ?? twin ?? (hits.every(Boolean) ? hits[0] : undefined);
    if (found) return found;
  }
  return undefined;
}

/** Codex's one web tool both searches and opens pages. It goes where Claude denies every search. */
function webSearchOf({ setup: { permissions }, existing, target }: Context): WebSearch {
  const { web_search: mode } = existing.config;
  if (mode !== undefined) return mode === WEB_SEARCH_OFF.value ? 'off' : 'on';
  const isDenied = permissions.some((entry) => {
    const rule = entry.list === 'deny' ? parseRule(entry.rule) : undefined;
    return rule?.tool === 'WebSearch' && rule.specifier === undefined;
  });
  // A borrowed config would switch it off in every project.
  return isDenied && target.hasOwnConfig ? 'ours' : 'on';
}
