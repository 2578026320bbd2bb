// Hooks become rows of the table, which the runtime runs.
import { sortedBy, unique } from '../../base/collections.ts';
import { objectAt, type Json } from '../../base/json.ts';
import { takesVerdict } from '../../claude/rules/hooks/answers.ts';
import {
  isToolEvent,
  isValidMatcher,
  namesNoTool,
  listedNames,
  matchesEverything,
} from '../../claude/rules/hooks/declared.ts';
import { runtimeSettings } from '../../claude/rules/settings/values.ts';
import type { CodexHook } from '../../model/converted.ts';
import { isGuardHook, codexEventsOf, HOOK_EVENTS, isJudged, type HookHandler } from '../../model/hooks.ts';
import { itemOf, type Item } from '../../model/item.ts';
import { definitionOf, note, type Note } from '../../model/notes/index.ts';
import { isConverted } from '../../model/outcome.ts';
import { type Hook, type Plugin, isHeededIn } from '../../model/setup.ts';
import { STOP_CAP_VARIABLE, type TableHook, type RunnableHandler } from '../../model/table/guards.ts';
import type { InstructionFile } from '../../model/table/instructions.ts';
import { type Context, type Converted, setupsFor } from '../converter.ts';
import { isKeptFromConfig, shellEnvKeys, shellEnvNote } from '../environment.ts';
import { serverKeys } from '../mcp/index.ts';
import { enabledInCodex } from '../plugins.ts';
import { mentions, hookTexts } from './code.ts';
import { differencesOf, todoListNotes } from './differences.ts';

interface ConvertedHook {
  item: Item;
  row?: TableHook;
  entry?: CodexHook;
}

const MCP_NAME = /\bmcp__[\w.*-]{1,128}/g;

type McpHandler = Extract<HookHandler, { type: 'mcp_tool' }>;

const COMMON_FIELDS = ['session_id', 'cwd', 'hook_event_name'];

export function convertHooks(context: Context): Converted {
  const { setup } = context;
  const settings = runtimeSettings(setup.settings);
  const isDisabled = settings.disableAllHooks === true;
  const plugins = new Map(setup.plugins.map((plugin) => [plugin.name, plugin]));
  const converted = setup.hooks.map((hook) => convertHook(hook, context, plugins.get(hook.plugin ?? '')));
  // Disabled hooks stay in the table, because one person's local settings can switch them on again.
  const rows = converted.flatMap(({ row }) => row ?? []);
  const items = converted.map(({ item }) =>
    isDisabled && !item.isManaged ? itemOf({ ...item, notes: [note('hook-disabled')] }, { outcome: 'skipped' }) : item,
  );

  const events = rows.flatMap(({ event }) => codexEventsOf(event));
  const variables = Object.entries(settings.env ?? {}).filter(([name]) => name !== STOP_CAP_VARIABLE);
  const shellEnv = variables.filter(([name, value]) => isKeptFromConfig(name, value, context)).map(([name]) => name);
  const passesEnvOn = (context.target.hasOwnConfig ? shellEnv : variables).length > 0;
  if (passesEnvOn) events.push('SessionStart');
  if (settings.denyInsteadOfPrompting && isHeededIn(setup, 'permissions.denyInsteadOfPrompting'))
    events.push('PermissionRequest');
  return {
    items,
    hooks: converted.flatMap(({ entry, item }) => (isDisabled && !item.isManaged ? [] : (entry ?? []))),
    config: passesEnvOn || (rows.length > 0 && setup.hooks.some(writesEnvFile)) ? shellEnvKeys(context) : [],
    table: {
      hooks: sortedBy(rows, ({ id }) => id),
      settings,
      shellEnv,
      instructionFiles: loadedInstructionFiles(context),
    },
    events,
  };
}

function writesEnvFile(hook: Hook): boolean {
  return hook.event === 'SessionStart' && mentions(hook, /CLAUDE_ENV_FILE/);
}

function convertHook(declared: Hook, context: Context, plugin?: Plugin): ConvertedHook {
  // A subagent's own Stop hook fires as SubagentStop.
  const isAgentStop = declared.owner?.kind === 'agent' && declared.event === 'Stop';
  const hook: Hook = isAgentStop ? { ...declared, event: 'SubagentStop', matcher: undefined } : declared;
  const { handler } = hook;

  const left = (...notes: Note[]): ConvertedHook => {
    const isSkipped = notes.some(({ code }) => definitionOf(code).outcome === 'skipped');
    const isNamed = notes.some(({ code }) => definitionOf(code).concern === 'guard');
    const lost = isGuardHook(hook) && !isSkipped && !isNamed ? [note('hook-guard-lost')] : [];
    return { item: itemOf(hook, { outcome: 'manual', notes: [...notes, ...lost] }) };
  };

  const obstacle = hookObstacle(hook, context);
  if (obstacle) return left(obstacle);
  if (handler.type === 'mcp_tool') {
    const key = serverKeys(context).get(handler.server);
    const entry = mcpToolEntry(hook, handler, key, context);
    if (typeof entry === 'string') return left(note('hook-mcp-unfit', entry));
    const notes = [note(isGuardHook(hook) && handler.onFailure !== 'block' ? 'hook-mcp-guard' : 'hook-mcp-answer')];
    if (key === undefined && !(handler.server in objectAt(context.existing.config, 'mcp_servers')))
      notes.push(note('hook-mcp-other-scope', handler.server));
    return { item: itemOf(hook, { outcome: 'partial', into: ['hooks'], notes }), entry };
  }
  if (isJudged(handler) && !takesVerdict(hook.event)) return left(note('hook-needs-model'));

  const notes = [
    ...differencesOf(hook),
    ...todoListNotes(hook, context),
    ...(writesEnvFile(hook) ? [shellEnvNote(context)] : []),
  ];
  const skillFolder =
    hook.plugin === undefined && mentions(hook, /CLAUDE_PLUGIN_ROOT/) ? hook.owner?.folder : undefined;
  const needs = plugin?.files ? [] : [...hook.scripts.map(({ path }) => path), ...(skillFolder ? [skillFolder] : [])];
  const item = itemOf(hook, { outcome: 'wrapped', into: ['hooks', 'table'], notes, needs });
  return isConverted(item.outcome) ? { item, row: rowOf(hook, handler, context, plugin) } : left(...notes);
}

function hookObstacle(hook: Hook, context: Context): Note | undefined {
  const { event, plugin } = hook;
  const reason = whyClaudeSkips(hook);
  if (reason) return note('hook-never-runs', reason);

  const { outcome, remark } = HOOK_EVENTS[event];
  return enabledInCodex(plugin, context) ?? (outcome === 'manual' ? note('hook-no-event', remark) : undefined);
}

function whyClaudeSkips({ event, matcher, handler, plugin, owner }: Hook): string | undefined {
  if (handler.if !== undefined && !isToolEvent(event)) return '"if" works on tool events only.';
  if (/\)\s*\|\s*\w+\(/.test(handler.if ?? '')) return '"if" takes one rule; list the hook once for each.';
  if (HOOK_EVENTS[event].matches && !isValidMatcher(matcher)) return 'Its matcher is not a valid regular expression.';
  if (isToolEvent(event) && namesNoTool(matcher)) return `No tool has the name ${matcher}.`;
  if (handler.type !== 'command') return undefined;
  if (plugin === undefined && !owner && handler.command.includes('${CLAUDE_PLUGIN_ROOT}')) {
    return 'Only a plugin has ${CLAUDE_PLUGIN_ROOT}.';
  }
  const usesOption = plugin !== undefined && !handler.args && handler.command.includes('${user_config.');
  return usesOption ? 'A shell command cannot use ${user_config.…}.' : undefined;
}

/** What the runtime's table holds of one hook. */
function rowOf(hook: Hook, handler: RunnableHandler, context: Context, plugin?: Plugin): TableHook {
  const { id, event, matcher, owner } = hook;
  const underCodex = (path: string): string =>
    plugin && path.startsWith(`${plugin.folder}/`)
      ? context.target.pluginRoot(plugin) + path.slice(plugin.folder.length)
      : context.target.forTable(path);
  const scripts = hook.scripts.filter(({ text }) => text !== undefined).map(({ path }) => underCodex(path));
  const mcpNames = isToolEvent(event) ? hookTexts(hook).flatMap((text) => text.match(MCP_NAME) ?? []) : [];
  const toolNames = unique(mcpNames.filter((name) => name.includes('-')));
  return {
    id,
    event,
    matcher,
    handler,
    scripts: scripts.length > 0 ? scripts : undefined,
    toolNames: toolNames.length > 0 ? toolNames : undefined,
    plugin: hook.plugin,
    // A plugin's skill gets the plugin's root instead of its own folder.
    owner: owner && {
      kind: owner.kind === 'agent' ? 'agent' : 'skill',
      name: owner.name,
      folder: hook.plugin === undefined ? owner.folder && context.target.forTable(owner.folder) : undefined,
    },
  };
}

/** The files that InstructionsLoaded hooks are told of. Most are merged into `AGENTS.md`, which no longer shows them. */
function loadedInstructionFiles(context: Context): InstructionFile[] | undefined {
  const hooks = setupsFor(context).flatMap((one) => one.hooks);
  if (!hooks.some(({ event }) => event === 'InstructionsLoaded')) return undefined;
  return context.setup.instructions.map(({ source, folder, paths, importedBy }) => ({
    file: source.path,
    folder,
    paths,
    importedBy: context.setup.instructions.find(({ id }) => id === importedBy)?.source.path,
  }));
}

/** Only Codex holds the connection to a server, so such a hook is an entry of its own. A string says why it cannot be. */
function mcpToolEntry(
  hook: Hook,
  handler: McpHandler,
  serverKey: string | undefined,
  { target }: Context,
): CodexHook | string {
  const { id, event, matcher } = hook;
  const { sameFields } = HOOK_EVENTS[event];
  const option = (['if', 'async', 'asyncRewake'] as const).find((key) => handler[key]);
  if (!sameFields) return `Codex has no ${event} event with the same meaning.`;
  if (option) return `Codex would ignore "${option}".`;
  // Codex would drop the whole hooks.json, with every other guard in it.
  if (holdsNull(handler.input)) return 'Codex takes no null in "input".';
  if (hook.owner || !target.hasOwnConfig) return 'Codex would run it everywhere, not only where it applies.';
  if (!/^[\w-]+$/.test(handler.server)) return `The server ${handler.server} has another name in Codex.`;

  let codexMatcher =
    event === 'SessionStart' && !matchesEverything(matcher) ? (listedNames(matcher)?.join('|') ?? matcher) : undefined;
  const fields = [...COMMON_FIELDS, ...sameFields];
  if (isToolEvent(event) && !matchesEverything(matcher)) {
    const tools = listedNames(matcher)?.filter((tool) => tool !== 'MultiEdit');
    if (!tools?.every((tool) => /^(?:Bash|Edit|Write|mcp__.+)$/.test(tool)))
      return 'Codex names these tools differently.';
    if (tools.every((tool) => tool === 'Bash')) fields.push('tool_name', 'tool_input.command');
    else if (tools.every((tool) => tool.startsWith('mcp__'))) fields.push('tool_input');
    codexMatcher = tools.join('|').replaceAll('-', '_');
  }
  const used = [...JSON.stringify(handler.input ?? {}).matchAll(/\$\{([^}]+)\}/g)].map(([, field]) => field);
  const foreign = used.find((field) => !fields.some((same) => field === same || field?.startsWith(`${same}.`)));
  if (foreign) return `Codex would not fill \${${foreign}} as Claude does.`;

  const { type, server, tool, input, timeout, statusMessage, onFailure } = handler;
  const codexHandler = {
    type,
    server: serverKey ?? server,
    tool,
    ...(input && { input }),
    ...(timeout && { timeout: Math.ceil(timeout) }),
    ...(statusMessage && { statusMessage }),
    // Codex has no Stop cap, so a failure that blocked there would loop.
    ...(onFailure === 'block' && event !== 'Stop' && { onFailure }),
  };
  const group = { ...(codexMatcher && { matcher: codexMatcher }), hooks: [codexHandler] };
  return { item: id, event, group };
}

function holdsNull(value: Json | undefined): boolean {
  return value === null || (typeof value === 'object' && Object.values(value).some(holdsNull));
}
