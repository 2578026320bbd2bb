// Which checks each converted item calls for, and their results.
import { posix } from 'node:path';
import { realPathOf } from '../base/disk.ts';
import { valueAt, parseToml } from '../codex/toml.ts';
import { codexEventsOf } from '../model/hooks.ts';
import type { Item } from '../model/item.ts';
import type { OutputPath } from '../model/layout.ts';
import { isConverted } from '../model/outcome.ts';
import type { KeyOutput, FileOutput } from '../model/output.ts';
import type { TableHook } from '../model/table/guards.ts';
import { type Check, CHECKS, type VerifiedItem, type Problem, problem } from '../model/verification.ts';
import { quoted } from './codex-process.ts';
import { complaintAbout, notLoaded, projectTrust, realOutputPath, type VerifyContext } from './context.ts';
import { entryChecks, runtimeEntries } from './hook-entries.ts';
import { hookPrograms, serverPrograms, programCheck } from './programs.ts';

const IS_LOADED: Check = { name: 'loaded' };
export const STALE_OUTPUT = problem('output-stale', 'The output is missing or out of date.');

/** Each converted item of one scope, with the checks that its outputs call for. */
export function verifyItems(context: VerifyContext): VerifiedItem[] {
  const { items, table } = context.converted;
  const rows = new Map(table.hooks?.map((row) => [row.id, row]));
  const entries = runtimeEntries(context).map((entry) => ({ event: entry.event, checks: entryChecks(context, entry) }));
  const drills = entries.flatMap(({ checks }) => checks.filter(({ name }) => name === 'drill'));
  const hasAnswered = drills.some((drill) => !drill.problem);
  // An entry may find a Node that is not on PATH. A runtime that fails every drill fails on the other events too.
  const everyEvent: Check[] = hasAnswered ? [{ name: 'interpreter' }] : [programCheck('node'), ...drills];
  const runtimeChecks = (item: Item): Check[] => {
    if (!usesRuntime(context, item)) return [];
    const events = eventsNeededBy(item, rows.get(item.id));
    const needed = entries.filter(({ event }) => events?.includes(event) ?? true);
    return [...needed.flatMap(({ checks }) => checks), ...everyEvent];
  };
  return items
    .filter(({ outcome }) => isConverted(outcome))
    .map((item) => {
      const { id, kind, scope, source, outcome } = item;
      const row = rows.get(id);
      const inCodex = unanswerable(context, item) ?? [...outputChecks(context, item), ...runtimeChecks(item)];
      const programs = [
        ...(row ? hookPrograms(context, row) : []),
        ...(kind === 'mcp' ? serverPrograms(context, item) : []),
      ];
      return { id, kind, scope, source, outcome, checks: worstOfEach([...inCodex, ...programs]) };
    });
}

/** Codex cannot speak for an item when it does not start, or when the output is not what the source asks for. */
function unanswerable(context: VerifyContext, item: Item): Check[] | undefined {
  const { loaded, stalePaths, staleItems, layout } = context;
  if (loaded.failure !== undefined) return [{ name: 'loaded', problem: loaded.failure }];
  const isStale =
    staleItems.has(item.id) ||
    item.targets.some((path) => stalePaths.get(path) === 'create') ||
    (usesRuntime(context, item) && [layout.runtime, layout.table, layout.hooks].some((path) => stalePaths.has(path)));
  return isStale ? [{ name: 'loaded', problem: STALE_OUTPUT }] : undefined;
}

function usesRuntime({ layout }: VerifyContext, { kind, outcome, targets }: Item): boolean {
  return kind !== 'mcp' && (outcome === 'wrapped' || targets.includes(layout.table));
}

/** Undefined: any of the runtime's events may matter. */
function eventsNeededBy({ kind }: Item, row: TableHook | undefined): string[] | undefined {
  if (row) return codexEventsOf(row.event);
  if (kind === 'permission' || kind === 'agent') return ['PreToolUse'];
  return kind === 'command' || kind === 'skill' ? ['UserPromptSubmit'] : undefined;
}

function outputChecks(context: VerifyContext, { id, kind, targets }: Item): Check[] {
  const { layout } = context;
  const byTarget = targets.flatMap((path) => {
    if (path === layout.rules) return [...projectTrust(context, path), rulesCheck(context)];
    if (path === layout.config) return [...projectTrust(context, path), IS_LOADED];
    // Codex reads a nested AGENTS.md only when it starts there.
    if (path === layout.agentsMd) return instructionChecks(context, path);
    if (path === layout.table) return [];
    // A skill with `context: fork` has a role too.
    if (kind === 'agent' || path.startsWith(`${layout.agents}/`)) {
      return [...projectTrust(context, path), complaintAbout(context, path) ? notLoaded(context, path, '') : IS_LOADED];
    }
    return kind === 'skill' || kind === 'command' ? skillChecks(context, path) : [];
  });
  const byOutput = (context.outputsOf.get(id) ?? []).flatMap((output) => {
    if (output.type === 'key') return keyChecks(context, output);
    if (output.type === 'file' && output.role === 'agent') return modelChecks(output, context.loaded.models);
    return output.type === 'hookEntry' ? entryChecks(context, output) : [];
  });
  return [...byTarget, ...byOutput];
}

function skillChecks(context: VerifyContext, path: OutputPath): Check[] {
  const skill = context.skillAt.get(realOutputPath(context, path));
  if (!skill) return [notLoaded(context, path, `Codex does not list ${path}.`)];
  if (!skill.enabled)
    return [notLoaded(context, path, `\`$${skill.name}\` is switched off under \`[[skills.config]]\`.`)];
  const twins = (context.skillsNamed.get(skill.name) ?? []).map((twin) => posix.dirname(twin.path)).sort();
  // The runtime picks a package's skill over a namesake further out.
  const isNearer = context.converted.table.skills?.some(({ file, hidesNamesake }) => file === path && hidesNamesake);
  if (twins.length < 2 || isNearer) return [IS_LOADED];
  const message = `\`$${skill.name}\` loads nothing, because these skills share the name: ${twins.join(' and ')}.`;
  return [{ name: 'loaded', problem: problem('skill-clash', message) }];
}

/** One broken file, ours or not, takes every rule with it. */
export function rulesCheck({ loaded }: Pick<VerifyContext, 'loaded'>): Check {
  const cause = loaded.complaints.find((complaint) => complaint.startsWith('Error parsing rules'));
  if (cause === undefined) return IS_LOADED;
  const detail = quoted(cause.replace(/^.*?not applied\. /, ''));
  return {
    name: 'loaded',
    problem: problem('rules-broken', `Codex applies no rules, and \`codex exec\` stops: ${detail}.`),
  };
}

function instructionChecks(context: VerifyContext, path: OutputPath): Check[] {
  const real = realOutputPath(context, path);
  if (!context.loaded.instructionSources.some((source) => realPathOf(source) === real)) {
    const guess = `Codex does not read ${path}. An AGENTS.override.md hides it, or the project is marked untrusted.`;
    return [notLoaded(context, path, guess)];
  }
  const cut = complaintAbout(context, path);
  return [{ name: 'loaded', problem: cut === undefined ? undefined : problem('instructions-cut', `${quoted(cut)}.`) }];
}

function keyChecks(context: VerifyContext, { path, key }: KeyOutput): Check[] {
  const { layers, servers, started } = context.loaded;
  const trust = projectTrust(context, path);
  const isSet = layers.some((layer) => !layer.disabledReason && valueAt(layer.config, key) !== undefined);
  if (!isSet) return [...trust, notLoaded(context, path, `Codex does not read ${key.join('.')} from ${path}.`)];
  const [root, name = ''] = key;
  if (root !== 'mcp_servers') return [...trust, IS_LOADED];
  if (servers.get(name)?.enabled === false) {
    return [
      ...trust,
      { name: 'loaded', problem: problem('not-loaded', `The server ${name} has \`enabled = false\`.`) },
    ];
  }
  const state = started.find((server) => server.name === name);
  if (!state) return [...trust, IS_LOADED];
  const failure = state.toolsError ? problem('server-failed', `${name}: ${quoted(state.toolsError)}.`) : undefined;
  return [...trust, IS_LOADED, { name: 'starts', problem: failure }];
}

/** One check of each name: the first that failed, since later failures follow from it. */
function worstOfEach(checks: Check[]): Check[] {
  return CHECKS.flatMap((name) => {
    const named = checks.filter((check) => check.name === name);
    return named.find((check) => check.problem) ?? named.slice(0, 1);
  });
}

/** Codex sends a name as it is, so a wrong one shows only when an agent fails. Without a list, none is known to be. */
export function unknownModel(name: string, listed: string[] | undefined): Problem | undefined {
  if (!listed || listed.includes(name)) return undefined;
  return problem('model-unknown', `This Codex has no model named ${name}.`);
}

function modelChecks(role: FileOutput, listed: string[] | undefined): Check[] {
  const { model } = parseToml(role.content.toString());
  return typeof model === 'string' ? [{ name: 'loaded', problem: unknownModel(model, listed) }] : [];
}
