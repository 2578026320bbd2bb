// Hooks become rows of the table, which the runtime runs.
import { applying, sortedBy, unique } from '../../base/collections.ts';
import { objectAt, type Json } from '../../base/json.ts';
import { takesVerdict } from '../../claude/rules/hooks/answers.ts';
import {
  isToolEvent,
  isValidMatcher,
  namesNoTool,
  listedNames,
  matchesEverything,
} from '../../claude/rules/hooks/declared.ts';
import { hookLabel } from '../../claude/rules/hooks/names.ts';
import { runtimeSettings } from '../../claude/rules/settings/values.ts';
import { allValues } from '../../model/converted.ts';
import { isGuardHook, codexEventsOf, HOOK_EVENTS, isJudged, type HookHandler } from '../../model/hooks.ts';
import { itemOf } from '../../model/item.ts';
import { definitionOf, note, type Note } from '../../model/notes/index.ts';
import { isConverted } from '../../model/outcome.ts';
import { type Hook, type Plugin, isHeededIn } from '../../model/setup.ts';
import { OBEYED_VARIABLES, type TableHook, type RunnableHandler } from '../../model/table/guards.ts';
import type { InstructionFile } from '../../model/table/instructions.ts';
import type { TableServer } from '../../model/table/parts.ts';
import { leftOut, unlessEmpty, type Context, type Converted, setupsFor } from '../converter.ts';
import { isKeptFromConfig, shellEnvKeys } from '../environment.ts';
import { enabledInCodex } from '../plugins.ts';
import { pluginOf } from '../variables.ts';
import { differencesOf } from './differences.ts';

type McpHandler = Extract<HookHandler, { type: 'mcp_tool' }>;

const MCP_NAME = /\bmcp__[\w.*-]{1,128}/g;

const COMMON_FIELDS = ['session_id', 'cwd', 'hook_event_name'];

/** `servers` are this scope's, whose keys an `mcp_tool` hook needs. */
export function convertHooks(context: Context, servers: TableServer[] = []): Converted {
  const { setup } = context;
  const settings = runtimeSettings(setup.settings);
  const parts = setup.hooks.map((hook): Converted => {
    const converted = convertHook(hook, servers, context);
    if (!settings.disableAllHooks || hook.isManaged) return converted;
    // Disabled hooks stay in the table, because one person's local settings can switch them on again.
    return { ...converted, hooks: [], ...leftOut({ ...hook, notes: [] }, note('hook-disabled')) };
  });
  const { items, hooks, table, events } = allValues(parts);
  const rows = sortedBy(table.hooks ?? [], ({ id }) => id);

  const variables = Object.entries(settings.env ?? {}).filter(([name]) => !OBEYED_VARIABLES.includes(name));
  const shellEnv = variables.filter(([name, value]) => isKeptFromConfig(name, value, context)).map(([name]) => name);
  const passesEnvOn = (context.target.hasOwnConfig ? shellEnv : variables).length > 0;
  if (passesEnvOn) events.push('SessionStart');
  if (settings.denyInsteadOfPrompting && isHeededIn(setup, 'permissions.denyInsteadOfPrompting'))
    events.push('PermissionRequest');
  return {
    items,
    hooks,
    config: passesEnvOn || rows.some(hasEnvFile) ? shellEnvKeys(context) : [],
    table: { hooks: rows, settings, shellEnv, instructionFiles: loadedInstructionFiles(context) },
    events,
  };
}

/** Any program that such a hook starts may write to `CLAUDE_ENV_FILE`. The runtime sees whether that arrives. */
function hasEnvFile({ event, handler }: TableHook): boolean {
  return event === 'SessionStart' && handler.type === 'command';
}

function convertHook(declared: Hook, servers: TableServer[], context: Context): Converted {
  // A subagent's own Stop hook fires as SubagentStop.
  const isAgentStop = declared.owner?.kind === 'agent' && declared.event === 'Stop';
  const hook: Hook = isAgentStop ? { ...declared, event: 'SubagentStop', matcher: undefined } : declared;
  const { event, handler } = hook;
  const { outcome, remark } = HOOK_EVENTS[event];
  const reason = whyClaudeSkips(hook);
  const obstacle = reason ? note('hook-never-runs', reason) : enabledInCodex(hook.plugin, context);
  if (obstacle?.code === 'plugin-codex-version-on')
    return leftOut(hook, obstacle, isGuardHook(hook) && note('plugin-codex-version-guard'));
  if (obstacle) return notRun(hook, obstacle);
  if (outcome === 'manual') return notRun(hook, note('hook-no-event', remark));
  if (handler.type === 'mcp_tool') return convertMcpTool(hook, handler, servers, context);
  if (isJudged(handler) && !takesVerdict(event)) return notRun(hook, note('hook-needs-model'));

  const notes = differencesOf(hook, context);
  const plugin = pluginOf(hook, context.setup);
  // A skill's command gets that skill's folder as `CLAUDE_PLUGIN_ROOT`.
  const skillFolder = hook.plugin === undefined && handler.type === 'command' && hook.owner?.folder;
  const needs = plugin?.files ? [] : applying(...hook.scripts.map(({ path }) => path), skillFolder);
  const item = itemOf(hook, { outcome: 'wrapped', into: ['hooks', 'table'], notes, needs });
  if (!isConverted(item.outcome)) return notRun(hook, ...notes);
  return { items: [item], table: { hooks: [rowOf(hook, handler, context, plugin)] }, events: codexEventsOf(event) };
}

/** A guard that is lost says so, unless its notes do. */
function notRun(hook: Hook, ...notes: Note[]): Converted {
  const said = notes.map(({ code }) => definitionOf(code));
  const isSaid = said.some(({ outcome, concern }) => outcome === 'skipped' || concern === 'guard');
  return leftOut(hook, ...notes, isGuardHook(hook) && !isSaid && note('hook-guard-lost'));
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
  return {
    id,
    event,
    matcher,
    handler,
    scripts: unlessEmpty(scripts),
    toolNames: isToolEvent(event) ? unlessEmpty(hyphenatedToolNames(hook)) : undefined,
    plugin: hook.plugin,
    // A plugin's skill gets the plugin's root instead of its own folder.
    owner: owner && {
      kind: owner.kind === 'agent' ? 'agent' : 'skill',
      name: owner.name,
      folder: hook.plugin === undefined ? owner.folder && context.target.forTable(owner.folder) : undefined,
    },
  };
}

/** Codex drops the hyphens of an MCP tool's name, and the runtime gives a hook back those of the names that it spells. */
function hyphenatedToolNames({ handler, scripts }: Hook): string[] {
  const texts = [handler.type === 'command' ? hookLabel(handler) : '', ...scripts.map(({ text = '' }) => text)];
  return unique(texts.flatMap((text) => text.match(MCP_NAME) ?? []).filter((name) => name.includes('-')));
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

/** Only Codex holds the connection to a server, so such a hook is an entry of its own. */
function convertMcpTool(hook: Hook, handler: McpHandler, servers: TableServer[], context: Context): Converted {
  const { id, event, matcher } = hook;
  const { type, server, tool, input, timeout, statusMessage, onFailure } = handler;
  const unfit = (cause: string): Converted => notRun(hook, note('hook-mcp-unfit', cause));
  const { sameFields } = HOOK_EVENTS[event];
  const option = (['if', 'async', 'asyncRewake'] as const).find((key) => handler[key]);
  if (!sameFields) return unfit(`Codex has no ${event} event with the same meaning.`);
  if (option) return unfit(`Codex would ignore "${option}".`);
  // Codex would drop the whole hooks.json, with every other guard in it.
  if (holdsNull(input)) return unfit('Codex takes no null in "input".');
  if (hook.owner || !context.target.hasOwnConfig)
    return unfit('Codex would run it everywhere, not only where it applies.');
  if (!/^[\w-]+$/.test(server)) return unfit(`The server ${server} has another name in Codex.`);

  let codexMatcher =
    event === 'SessionStart' && !matchesEverything(matcher) ? (listedNames(matcher)?.join('|') ?? matcher) : undefined;
  const fields = [...COMMON_FIELDS, ...sameFields];
  if (isToolEvent(event) && !matchesEverything(matcher)) {
    const tools = listedNames(matcher)?.filter((tool) => tool !== 'MultiEdit');
    if (!tools?.every((tool) => /^(?:Bash|Edit|Write|mcp__.+)$/.test(tool)))
      return unfit('Codex names these tools differently.');
    if (tools.every((tool) => tool === 'Bash')) fields.push('tool_name', 'tool_input.command');
    else if (tools.every((tool) => tool.startsWith('mcp__'))) fields.push('tool_input');
    codexMatcher = tools.join('|').replaceAll('-', '_');
  }
  const used = [...JSON.stringify(input ?? {}).matchAll(/\$\{([^}]+)\}/g)].map(([, field]) => field);
  const foreign = used.find((field) => !fields.some((same) => field === same || field?.startsWith(`${same}.`)));
  if (foreign) return unfit(`Codex would not fill \${${foreign}} as Claude does.`);

  const key = servers.find(({ name }) => name === server)?.codexName;
  const codexHandler = {
    type,
    server: key ?? server,
    tool,
    ...(input && { input }),
    ...(timeout && { timeout: Math.ceil(timeout) }),
    ...(statusMessage && { statusMessage }),
    // Codex has no Stop cap, so a failure that blocked there would loop.
    ...(onFailure === 'block' && event !== 'Stop' && { onFailure }),
  };
  const group = { ...(codexMatcher && { matcher: codexMatcher }), hooks: [codexHandler] };
  const isKnown = key !== undefined || server in objectAt(context.existing.config, 'mcp_servers');
  const notes = [
    note(isGuardHook(hook) && onFailure !== 'block' ? 'hook-mcp-guard' : 'hook-mcp-answer'),
    !isKnown && note('hook-mcp-other-scope', server),
  ];
  return { items: [itemOf(hook, { outcome: 'partial', into: ['hooks'], notes })], hooks: [{ item: id, event, group }] };
}

function holdsNull(value: Json | undefined): boolean {
  return value === null || (typeof value === 'object' && Object.values(value).some(holdsNull));
}
