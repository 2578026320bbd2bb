// A bundle: one Claude plugin as a plugin that Codex installs with its own commands. It is rendered with the paths
// that it has once installed, and shares no file with anybody, so keys and hook entries become whole files.
// It has a folder of its own, since Codex ties a plugin's hook trust to all its files, and no link, since Codex drops those.
import { posix } from 'node:path';
import { applying, groupBy, unique } from '../base/collections.ts';
import { hashSuffix } from '../base/hash.ts';
import type { JsonObject } from '../base/json.ts';
import { tomlPair } from '../base/toml-line.ts';
import { DEPTH_KEY } from '../codex/agents.ts';
import { runtimeEntry } from '../codex/entries.ts';
import { launcherLine } from '../codex/launcher.ts';
import { localListing, pluginManifest, pluginName, pluginVersion, remoteListing } from '../codex/plugins.ts';
import { DESCRIPTION_LIMIT, GENERATED_MARK, SKILL_FILE, skillFile, DESCRIPTIONS_KEY } from '../codex/skills.ts';
import { keyId } from '../codex/toml.ts';
import {
  bundleLayout,
  MARKETPLACE_FILE,
  MARKETPLACE_FOLDER,
  PLUGIN_CACHE,
  type CollectedPlugin,
} from '../model/bundle.ts';
import type { CodexAgent, ConfigKey, ConvertedScope, RenderedScope, Values } from '../model/converted.ts';
import { nothingExisting } from '../model/existing.ts';
import { type CodexEvent, isGuardHook } from '../model/hooks.ts';
import { withNotes, type Item } from '../model/item.ts';
import type { OutputPath } from '../model/layout.ts';
import { note } from '../model/notes/index.ts';
import type { FileOutput } from '../model/output.ts';
import type { TableHook } from '../model/table/guards.ts';
import { agentMark } from '../model/table/parts.ts';
import type { Target } from '../model/target.ts';
import { itemFiles, locatedItems, traitsOfLayout, type Place, throughShell } from './files.ts';
import { type Programs, neededPrograms, askRelayEntries, serviceEvents } from './runtime.ts';
import { isReadByOthers, tableFile, tableOf } from './table.ts';

interface BundleSite {
  plugin: CollectedPlugin;
  marketplace: string;
  programs: Programs;
  /** Those of the programs. */
  licences: string;
}

/** A bundle, with `root` for where it is installed. */
type BundlePlace = Place & BundleSite & { name: string; version: string; root: OutputPath };

const INSTALL_SECONDS = 180;
const NPM_VARIABLES = ['registry', 'cache', 'userconfig'].flatMap((key) => [
  `npm_config_${key}`,
  `NPM_CONFIG_${key.toUpperCase()}`,
]);

const SKILLS_LEAD = 'What these skills of yours are for:';
const AGENTS_LEAD = [
  'When a task fits the description of an agent below, delegate it without being asked.',
  'Call `spawn_agent` with a message that stands on its own, and no history (`fork_turns: "none"`, where offered).',
  'Ask for the agent by its `task_name`, to which you may add `_2`, `_3` and so on.',
  `Where the tool has no \`task_name\`, start the message with the line \`${agentMark('NAME')}\`.`,
  'Do the same where a text names one of them as `agent_type` or `subagent_type`.',
].join(' ');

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

export function bundleTarget(site: BundleSite): Target {
  const name = pluginName(site.plugin.name);
  const version = pluginVersion(site.plugin.details.version);
  const installed = `${site.marketplace}/${name}/${version}`;
  const root = `${PLUGIN_CACHE}/${installed}`;
  const layout = bundleLayout(root);
  const place: Place = {
    ...traitsOfLayout(layout, nothingExisting(layout)),
    skillPrefix: name,
    introduce: (values) => introductions(values, name),
    forModel: (path) => throughShell(path, '.'),
    launcher: (server) => launcherLine('plugin', installed, server, ['plugin', server]),
  };
  const bundle = { ...place, ...site, name, version, root };
  return {
    ...place,
    render: (converted) => renderBundle(withAgentRows(converted, bundle), bundle),
  };
}

/** Where a bundle is written. */
export function bundleFolder({ name }: Pick<CollectedPlugin, 'name'>): OutputPath {
  return `${MARKETPLACE_FOLDER}/${pluginName(name)}`;
}

/** Codex reads it in place of Claude's marketplace, so it lists the plugins that lie elsewhere too. */
export function marketplaceFile(name: string, bundled: CollectedPlugin[], remote: JsonObject[]): FileOutput {
  const listings = bundled.map((one) => localListing(pluginName(one.name), bundleFolder(one), one.details));
  return jsonFile(MARKETPLACE_FILE, { name, plugins: [...listings, ...remote.map(remoteListing)] });
}

export function hasGuardHook({ table }: Values): boolean {
  return table.hooks?.some(isGuardHook) ?? false;
}

function renderBundle(converted: ConvertedScope, bundle: BundlePlace): RenderedScope {
  const { layout, root, plugin } = bundle;
  const { table, events, servers, plugins } = converted;
  const groups = hookGroups(converted, bundle);
  const programs = neededPrograms(converted, layout, { programs: bundle.programs });
  const [copy = root] = plugins.map((one) => bundle.pluginRoot(one));
  const hasPackages = plugins.some(({ files }) => files?.some(({ path }) => path === 'package.json'));
  const manifest = pluginManifest({
    ...plugin,
    name: bundle.name,
    version: bundle.version,
    handMade: plugin.codexManifest && { manifest: plugin.codexManifest, folder: copy.slice(root.length + 1) },
    hasHooks: groups.length > 0,
    mcpServers: Object.fromEntries(servers.map(({ name, keys }) => [name, hasPackages ? whileInstalling(keys) : keys])),
  });
  const files = applying(
    ...itemFiles(converted, bundle),
    ...programs,
    // It follows no source, since a bundle is used where there is no Claude Code.
    (events.length > 0 || isReadByOthers(table)) && tableFile(tableOf(converted), layout),
    hasGuardHook(converted) && approvalSkill(bundle),
    // Reviewers need not read a second copy.
    bundleFile(`${root}/.gitattributes`, '* linguist-generated=true\n'),
    groups.length > 0 && jsonFile(layout.hooks, { hooks: Object.fromEntries(groups) }),
    programs.length > 0 && bundleFile(`${layout.own}/LICENSES.txt`, bundle.licences),
    jsonFile(layout.config, manifest),
  );
  const asWritten = (path: OutputPath): OutputPath => bundleFolder(plugin) + path.slice(root.length);
  return {
    ...converted,
    items: locatedItems(converted, bundle).map((item) => ({
      ...withBundleNotes(item, converted),
      targets: item.targets.map(asWritten),
    })),
    outputs: files.map((file) => ({ ...file, path: asWritten(file.path) })),
  };
}

/** The first start of a server may have to install the plugin's npm packages. */
function whileInstalling(keys: JsonObject): JsonObject {
  if (!Array.isArray(keys.env_vars)) return keys;
  return { startup_timeout_sec: INSTALL_SECONDS, ...keys, env_vars: unique([...keys.env_vars, ...NPM_VARIABLES]) };
}

/** Codex lists a plugin's skills without their descriptions, and loads none of its agents. */
function introductions({ skills, agents }: Pick<Values, 'skills' | 'agents'>, bundleName: string): string[] {
  const inOneLine = (text: string): string => text.replace(/\s+/g, ' ').trim().slice(0, DESCRIPTION_LIMIT);
  const skillLines = skills.flatMap(({ name, description }) =>
    description === undefined ? [] : `- \`$${name}\`: ${inOneLine(description)}`,
  );
  const agentLines = withTaskNames(agents, bundleName).map(({ role: { name, description, effort }, taskName }) => {
    const more = effort ? `, \`reasoning_effort\` \`${effort}\`` : '';
    return `- \`${name}\` (\`task_name\` \`${taskName}\`${more}): ${inOneLine(description)}`;
  });
  return applying(
    skillLines.length > 0 && [SKILLS_LEAD, ...skillLines].join('\n'),
    agentLines.length > 0 && [AGENTS_LEAD, ...agentLines].join('\n'),
  );
}

function withTaskNames(agents: CodexAgent[], bundleName: string): (CodexAgent & { taskName: string })[] {
  const taken = new Set<string>();
  return agents.map((agent) => {
    const { name } = agent.role;
    const plain = (name.includes(':') ? name : `${bundleName}:${name}`).toLowerCase().replace(/[^a-z0-9]+/g, '_');
    const taskName = taken.has(plain) ? `${plain}_${hashSuffix(name)}` : plain;
    taken.add(taskName);
    return { ...agent, taskName };
  });
}

/**
 * The runtime makes a plain subagent into one of the bundle's. Codex ties the trust of entries to every file of a
 * plugin, so each update asks for it again. So there are as few events as will do, and none for the hooks to come.
 */
function withAgentRows(converted: ConvertedScope, bundle: BundlePlace): ConvertedScope {
  const { table } = converted;
  const agents = withTaskNames(converted.agents, bundle.name).map(({ role, taskName, fileName }) => ({
    role: role.name,
    taskName,
    file: bundle.agentFile(fileName),
  }));
  const needed = [...(table.hooks?.every(standsAlone) === false ? AROUND_HOOKS : []), ...converted.events];
  needed.push(...serviceEvents(table));
  // The copy of a file whose command never ended goes with the conversation.
  if (table.hooks?.some(({ event }) => event === 'PostToolUse' || event === 'FileChanged')) needed.push('SessionEnd');
  return {
    ...converted,
    table: { ...table, bundle: { name: bundle.name, root: bundle.root, agents } },
    // At the start it announces itself, so that the other entries know it by the first prompt.
    events: unique<CodexEvent>(needed.length > 0 ? ['SessionStart', ...needed] : []),
  };
}

function standsAlone({ event, handler, owner }: TableHook): boolean {
  return ['SessionStart', 'UserPromptSubmit'].includes(event) && !handler.async && !handler.asyncRewake && !owner;
}

/** The groups of `hooks.json` by event. Entries fail until they are trusted, so they hold a call only for a guard. */
function hookGroups(converted: ConvertedScope, { layout, name }: BundlePlace): [string, JsonObject[]][] {
  const hasGuard = hasGuardHook(converted);
  // Codex shows this text beside the entry, also when it fails.
  const statusMessage = `${name} guard (after an update, approve it again in /hooks)`;
  const place = { kind: 'plugin', folder: posix.basename(layout.own), hasGuard } as const;
  const ofRuntime = converted.events.map((event) => {
    const { group } = runtimeEntry(layout.hooks, event, place);
    const isAdvised = hasGuard && event === 'PreToolUse';
    return { event, group: isAdvised ? { hooks: group.hooks.map((one) => ({ ...one, statusMessage })) } : group };
  });
  const all = [...converted.hooks, ...(converted.hasAskRelay ? askRelayEntries(layout) : []), ...ofRuntime];
  return [...groupBy(all, ({ event }) => event)].map(([event, own]) => [event, own.map(({ group }) => group)]);
}

function approvalSkill(bundle: BundlePlace): FileOutput {
  const description = 'What to do when every tool call is blocked because a PreToolUse hook failed.';
  const text = `The plugin ${bundle.name} has a guard. After each update of the plugin, Codex blocks all tool calls until its hooks are approved again. Tell the user to start \`codex\`, open \`/hooks\` and approve them.\n`;
  const content = skillFile({ name: APPROVAL_SKILL, description }, text, [GENERATED_MARK]);
  return { type: 'file', role: 'skill', path: `${bundle.skillFolder(APPROVAL_SKILL)}/${SKILL_FILE}`, content };
}

function withBundleNotes(item: Item, { agents, config }: Values): Item {
  if (item.kind === 'plugin') return withUnsetKeys(item, config);
  const own = agents.filter((agent) => agent.item === item.id);
  if (own.length === 0) return item;
  return withNotes(item.outcome === 'native' ? { ...item, outcome: 'wrapped' } : item, [
    own.some(({ role }) => role.effort) && note('bundle-agent-effort'),
    item.kind === 'agent' && note('bundle-agent-on-legacy-model'),
  ]);
}

/**
 * A plugin can set no key of the config. The introductions stand in for the one that shows descriptions, and each
 * agent has a note for the depth, which only the legacy model lacks.
 */
function withUnsetKeys(item: Item, config: ConfigKey[]): Item {
  const unset = config.filter(({ key }) => ![DESCRIPTIONS_KEY, DEPTH_KEY].map(keyId).includes(keyId(key)));
  const names = unset.map(({ key }) => key.join('.')).join(', ');
  const lines = unset.map(({ key, value }) => tomlPair(key, value));
  return withNotes(item, [names && note('bundle-needs-config', names, lines.join('\n'))]);
}

function jsonFile(path: OutputPath, value: JsonObject): FileOutput {
  return bundleFile(path, `${JSON.stringify(value, null, 2)}\n`);
}

function bundleFile(path: OutputPath, content: string): FileOutput {
  return { type: 'file', role: 'pluginFile', path, content };
}
