import { posix } from 'node:path';
import { valueAt } from '../../codex/toml.ts';
import { absolutePathOf, resolved } from '../../host/output-disk.ts';
import { EVENT_SUPPORT } from '../../model/hook-support.ts';
import type { Item } from '../../model/item.ts';
import type { OutputPath } from '../../model/layout.ts';
import { isConverted } from '../../model/outcome.ts';
import type { KeyOutput } from '../../model/output.ts';
import type { TableHook } from '../../model/table/hooks.ts';
import { type Check, CHECKS, type VerifiedItem } from '../../model/verification.ts';
import { entryChecks } from './hook-entries.ts';
import { problem, quoted } from './problems.ts';
import { argvChecks, programCheck, shellChecks, type Surroundings } from './programs.ts';
import { complaintAbout, notLoaded, projectTrust, realPathOf, type Scene } from './scene.ts';

const LOADED: Check = { name: 'loaded' };
export const STALE = problem('output-stale', 'The output is missing or out of date.');

/** Each converted item of one scope, with the checks that its outputs call for. */
export function verifyItems(scene: Scene): VerifiedItem[] {
  const { items, table, outputs } = scene.converted;
  const rows = new Map(table.hooks?.map((row) => [row.id, row]));
  const runtime = outputs.flatMap((output) =>
    output.type === 'hookEntry' && output.item === undefined ? [{ ...output, checks: entryChecks(scene, output) }] : [],
  );
  const node = programCheck('node');
  const runtimeChecks = (item: Item): Check[] => {
    if (!usesRuntime(scene, item)) return [];
    const events = eventsOf(item, rows.get(item.id));
    return [node, ...runtime.filter(({ event }) => events?.includes(event) ?? true).flatMap(({ checks }) => checks)];
  };
  return items
    .filter(({ outcome }) => isConverted(outcome))
    .map((item) => {
      const { id, kind, scope, source, outcome } = item;
      const row = rows.get(id);
      const inCodex = unanswerable(scene, item) ?? [...outputChecks(scene, item), ...runtimeChecks(item)];
      const programs = [
        ...(row ? hookPrograms(scene, row) : []),
        ...(kind === 'mcp' ? serverPrograms(scene, item) : []),
      ];
      return { id, kind, scope, source, outcome, checks: worstOfEach([...inCodex, ...programs]) };
    });
}

/** Codex cannot speak for an item when it does not start, or when the output is not what the source asks for. */
function unanswerable(scene: Scene, item: Item): Check[] | undefined {
  const { loaded, stalePaths, staleItems, layout } = scene;
  if (loaded.failure !== undefined) return [{ name: 'loaded', problem: loaded.failure }];
  const isStale =
    staleItems.has(item.id) ||
    item.targets.some((path) => stalePaths.get(path) === 'create') ||
    (usesRuntime(scene, item) && [layout.runtime, layout.table, layout.hooks].some((path) => stalePaths.has(path)));
  return isStale ? [{ name: 'loaded', problem: STALE }] : undefined;
}

function usesRuntime({ layout }: Scene, { kind, outcome, targets }: Item): boolean {
  return kind !== 'mcp' && (outcome === 'wrapped' || targets.includes(layout.table));
}

/** Undefined: any of the runtime's events may matter. */
function eventsOf({ kind }: Item, row: TableHook | undefined): string[] | undefined {
  const support = row && EVENT_SUPPORT[row.event];
  if (support && support.outcome !== 'manual') return support.on;
  if (kind === 'permission' || kind === 'agent') return ['PreToolUse'];
  return kind === 'command' || kind === 'skill' ? ['UserPromptSubmit'] : undefined;
}

function outputChecks(scene: Scene, { id, kind, targets }: Item): Check[] {
  const { layout } = scene;
  const byTarget = targets.flatMap((path) => {
    if (path.endsWith('/SKILL.md')) return skillChecks(scene, path);
    if (path === layout.rules) return [...projectTrust(scene, path), rulesCheck(scene)];
    if (/(^|\/)AGENTS\.md$/.test(path)) return instructionChecks(scene, path);
    if (path === layout.config) return [...projectTrust(scene, path), LOADED];
    if (kind !== 'agent' || !path.endsWith('.toml')) return [];
    return [...projectTrust(scene, path), complaintAbout(scene, path) ? notLoaded(scene, path, '') : LOADED];
  });
  const byOutput = (scene.outputsOf.get(id) ?? []).flatMap((output) => {
    if (output.type === 'key') return keyChecks(scene, output);
    return output.type === 'hookEntry' ? entryChecks(scene, output) : [];
  });
  return [...byTarget, ...byOutput];
}

function skillChecks(scene: Scene, path: OutputPath): Check[] {
  const skill = scene.skillAt.get(realPathOf(scene, path));
  if (!skill) return [notLoaded(scene, path, `Codex does not list ${path}.`)];
  if (!skill.enabled)
    return [notLoaded(scene, path, `\`$${skill.name}\` is switched off under \`[[skills.config]]\`.`)];
  const twins = (scene.skillsNamed.get(skill.name) ?? []).map((twin) => posix.dirname(twin.path)).sort();
  if (twins.length < 2) return [LOADED];
  const message = `\`$${skill.name}\` loads nothing, because these skills share the name: ${twins.join(' and ')}.`;
  return [{ name: 'loaded', problem: problem('skill-clash', message) }];
}

/** One broken file, ours or not, takes every rule with it. */
export function rulesCheck({ loaded }: Pick<Scene, 'loaded'>): Check {
  const cause = loaded.complaints.find((complaint) => complaint.startsWith('Error parsing rules'));
  if (cause === undefined) return LOADED;
  const detail = quoted(cause.replace(/^.*?not applied\. /, ''));
  return {
    name: 'loaded',
    problem: problem('rules-broken', `Codex applies no rules, and \`codex exec\` stops: ${detail}.`),
  };
}

function instructionChecks(scene: Scene, path: OutputPath): Check[] {
  const real = realPathOf(scene, path);
  // Codex reads a nested file only when it starts there.
  if (path !== scene.layout.agentsMd) return [];
  if (!scene.loaded.instructionSources.some((source) => resolved(source) === real)) {
    const guess = `Codex does not read ${path}. An AGENTS.override.md hides it, or the project is marked untrusted.`;
    return [notLoaded(scene, path, guess)];
  }
  const cut = complaintAbout(scene, path);
  return [{ name: 'loaded', problem: cut === undefined ? undefined : problem('instructions-cut', `${quoted(cut)}.`) }];
}

function keyChecks(scene: Scene, { path, key }: KeyOutput): Check[] {
  const { layers, servers, started } = scene.loaded;
  const trust = projectTrust(scene, path);
  const isSet = layers.some((layer) => !layer.disabledReason && valueAt(layer.config, key) !== undefined);
  if (!isSet) return [...trust, notLoaded(scene, path, `Codex does not read ${key.join('.')} from ${path}.`)];
  const [root, name = ''] = key;
  if (root !== 'mcp_servers') return [...trust, LOADED];
  if (servers.get(name)?.enabled === false) {
    return [
      ...trust,
      { name: 'loaded', problem: problem('not-loaded', `The server ${name} has \`enabled = false\`.`) },
    ];
  }
  const state = started.find((server) => server.name === name);
  if (!state) return [...trust, LOADED];
  const failure = state.toolsError ? problem('server-failed', `${name}: ${quoted(state.toolsError)}.`) : undefined;
  return [...trust, LOADED, { name: 'starts', problem: failure }];
}

function surroundingsOf({ places, converted }: Scene, plugin: string | undefined): Surroundings {
  const cwd = places.project?.root ?? places.home;
  const root = converted.table.plugins?.find(({ name }) => name === plugin)?.root;
  const variables = { HOME: places.home, CLAUDE_PROJECT_DIR: cwd };
  return { cwd, variables: { ...variables, ...(root && { CLAUDE_PLUGIN_ROOT: absolutePathOf(root, places) }) } };
}

function hookPrograms(scene: Scene, { handler, plugin }: TableHook): Check[] {
  if (handler.type !== 'command') return [];
  const around = surroundingsOf(scene, plugin);
  return handler.args ? execChecks([handler.command, ...handler.args], around) : shellChecks(handler.command, around);
}

function serverPrograms(scene: Scene, { id, outcome }: Item): Check[] {
  const server = scene.converted.setup.servers.find((one) => one.id === id);
  const launcher = outcome === 'wrapped' ? [programCheck('node')] : [];
  if (server?.transport.type !== 'stdio') return launcher;
  const { command, args } = server.transport;
  return [...launcher, ...execChecks([command, ...args], surroundingsOf(scene, server.plugin))];
}

/** Words with no shell around them. Those from the first unknown variable on are left unchecked. */
function execChecks(words: string[], { cwd, variables }: Surroundings): Check[] {
  const known = new Map(Object.entries(variables));
  const expanded = words.map((word) => word.replace(/\$\{(\w+)\}/g, (whole, name: string) => known.get(name) ?? whole));
  const unknown = expanded.findIndex((word) => word.includes('${'));
  return argvChecks(unknown < 0 ? expanded : expanded.slice(0, unknown), cwd);
}

/** One check of each name: the first that failed, since later failures follow from it. */
function worstOfEach(checks: Check[]): Check[] {
  return CHECKS.flatMap((name) => {
    const named = checks.filter((check) => check.name === name);
    return named.find((check) => check.problem) ?? named.slice(0, 1);
  });
}
