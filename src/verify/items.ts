// Sets one scope's output beside what Codex has loaded: which checks each item calls for, and their results.
import { join, posix } from 'node:path';
import { groupBy } from '../base/collections.ts';
import { realPathOf, textAt } from '../base/disk.ts';
import { RUNTIME_ENTRY, runsRuntime } from '../codex/entries.ts';
import { valueAt, parseToml } from '../codex/toml.ts';
import type { ScopeOutput } from '../model/converted.ts';
import { codexEventsOf } from '../model/hooks.ts';
import type { Item } from '../model/item.ts';
import { type Layout, layoutOf, type OutputPath } from '../model/layout.ts';
import { isConverted } from '../model/outcome.ts';
import type { HookEntryOutput, KeyOutput, Output } from '../model/output.ts';
import { absolutePathOf, type Places } from '../model/places.ts';
import type { Change, HookObstacle } from '../model/plan.ts';
import type { TableHook } from '../model/table/guards.ts';
import { servesWorktree } from '../model/table/table.ts';
import { type Check, CHECKS, type VerifiedItem, type Problem, problem } from '../model/verification.ts';
import { quoted } from './codex-process.ts';
import type { CodexListing, ListedHook, ListedSkill } from './probe.ts';
import { programChecks, programCheck } from './programs.ts';

export interface VerifyContext {
  places: Places;
  layout: Layout;
  converted: ScopeOutput;
  loaded: CodexListing;
  hookObstacles: HookObstacle[];
  /** What `apply` would change. */
  changes: Change[];
}

export const STALE_OUTPUT = problem('output-stale', 'The output is missing or out of date.');

/** Each converted item of one scope, with the checks that its outputs call for. */
export function verifyItems(context: VerifyContext): VerifiedItem[] {
  const { places, layout, converted, loaded } = context;
  // All is indexed first, so that each of thousands of items is a few look-ups.
  const rows = new Map(converted.table.hooks?.map((row) => [row.id, row]));
  const outputsOf = groupBy(converted.outputs, ({ item }) => item);
  const [isStale, skillCheck, runtimeChecks] = [staleTest(context), skillChecker(context), runtimeChecker(context)];
  const inCodex = (item: Item): Check[] => {
    const usesRuntime = item.kind !== 'mcp' && (item.outcome === 'wrapped' || item.targets.includes(layout.table));
    // Codex cannot speak for an item when it does not start, or when the output is not what the source asks for.
    if (loaded.failure) return [loadCheck(loaded.failure)];
    if (isStale(item, usesRuntime)) return [loadCheck(STALE_OUTPUT)];
    const isSkill = item.kind === 'skill' || item.kind === 'command';
    return [
      ...item.targets.flatMap((path) => targetChecks(context, item, path) ?? (isSkill ? skillCheck(path) : [])),
      ...(outputsOf.get(item.id) ?? []).flatMap((output) => outputChecks(context, output)),
      ...(usesRuntime ? runtimeChecks(eventsNeededBy(item, rows.get(item.id))) : []),
    ];
  };
  return converted.items
    .filter(({ outcome }) => isConverted(outcome))
    .map((item) => {
      const { id, kind, scope, source, outcome } = item;
      const checks = [...inCodex(item), ...programChecks(item, rows.get(id), converted, places)];
      return { id, kind, scope, source, outcome, checks: worstOfEach(checks) };
    });
}

/** One check of each name: the first that failed, since later failures follow from it. */
function worstOfEach(checks: Check[]): Check[] {
  return CHECKS.flatMap((name) => {
    const named = checks.filter((check) => check.name === name);
    return named.find((check) => check.problem) ?? named.slice(0, 1);
  });
}

function staleTest({ changes, converted, layout }: VerifyContext): (item: Item, usesRuntime: boolean) => boolean {
  const ids = new Set(changes.flatMap(({ scope, items }) => (scope === converted.setup.scope ? items : [])));
  const missing = new Set(changes.filter(({ action }) => action === 'create').map(({ path }) => path));
  const isRuntimeStale = changes.some(({ path }) => [layout.runtime, layout.table, layout.hooks].includes(path));
  return ({ id, targets }, usesRuntime) =>
    ids.has(id) || targets.some((path) => missing.has(path)) || (usesRuntime && isRuntimeStale);
}

/** Undefined for a file that is no shared one and no role. */
function targetChecks(context: VerifyContext, { kind }: Item, path: OutputPath): Check[] | undefined {
  const { layout, loaded } = context;
  if (path === layout.rules) return [...projectTrust(context, path), loadCheck(brokenRules(loaded))];
  if (path === layout.config) return [...projectTrust(context, path), loadCheck()];
  // Codex reads a nested AGENTS.md only when it starts there.
  if (path === layout.agentsMd) return [loadCheck(instructionProblem(context, path))];
  if (path === layout.table) return [];
  // A skill with `context: fork` has a role too.
  const isRole = kind === 'agent' || path.startsWith(`${layout.agents}/`);
  return isRole ? [...projectTrust(context, path), loadCheck(notLoaded(context, path))] : undefined;
}

function outputChecks(context: VerifyContext, output: Output): Check[] {
  if (output.type === 'key') return [...projectTrust(context, output.path), ...keyChecks(context, output)];
  if (output.type === 'hookEntry') return entryChecks(context, output);
  const { model } = output.type === 'file' && output.role === 'agent' ? parseToml(output.content.toString()) : {};
  return typeof model === 'string' ? [loadCheck(unknownModel(model, context.loaded))] : [];
}

function skillChecker(context: VerifyContext): (path: OutputPath) => Check {
  const { loaded, converted } = context;
  const byPath = new Map(loaded.skills.map((skill) => [realPathOf(skill.path), skill]));
  const byName = groupBy(loaded.skills, ({ name }) => name);
  const problemOf = (path: OutputPath, skill: ListedSkill | undefined): Problem | undefined => {
    if (!skill) return notLoaded(context, path, `Codex does not list ${path}.`);
    if (!skill.enabled)
      return notLoaded(context, path, `\`$${skill.name}\` is switched off under \`[[skills.config]]\`.`);
    const twins = (byName.get(skill.name) ?? []).filter(({ enabled }) => enabled);
    // The runtime picks a package's skill over a namesake further out.
    if (twins.length < 2 || converted.table.skills?.some((row) => row.file === path && row.hidesNamesake))
      return undefined;
    const folders = twins.map((twin) => posix.dirname(twin.path)).sort();
    const message = `\`$${skill.name}\` loads nothing, because these skills share the name: ${folders.join(' and ')}.`;
    return problem('skill-clash', message);
  };
  return (path) => loadCheck(problemOf(path, byPath.get(realOutputPath(context, path))));
}

/** One broken file, ours or not, takes every rule with it. */
export function brokenRules({ complaints }: CodexListing): Problem | undefined {
  const cause = complaints.find((complaint) => complaint.startsWith('Error parsing rules'));
  if (cause === undefined) return undefined;
  const detail = quoted(cause.replace(/^.*?not applied\. /, ''));
  return problem('rules-broken', `Codex applies no rules, and \`codex exec\` stops: ${detail}.`);
}

function instructionProblem(context: VerifyContext, path: OutputPath): Problem | undefined {
  const real = realOutputPath(context, path);
  if (!context.loaded.instructionSources.some((source) => realPathOf(source) === real)) {
    const guess = `Codex does not read ${path}. An AGENTS.override.md hides it, or the project is marked untrusted.`;
    return notLoaded(context, path, guess);
  }
  const cut = complaintAbout(context, path);
  return cut === undefined ? undefined : problem('instructions-cut', `${cut}.`);
}

function keyChecks(context: VerifyContext, { path, key }: KeyOutput): Check[] {
  const { layers, servers, started } = context.loaded;
  const isSet = layers.some((layer) => !layer.disabledReason && valueAt(layer.config, key) !== undefined);
  if (!isSet) return [loadCheck(notLoaded(context, path, `Codex does not read ${key.join('.')} from ${path}.`))];
  const [root, name = ''] = key;
  if (root !== 'mcp_servers') return [loadCheck()];
  if (servers.get(name)?.enabled === false)
    return [loadCheck(problem('not-loaded', `The server ${name} has \`enabled = false\`.`))];
  const state = started.find((server) => server.name === name);
  const failure = state?.toolsError ? problem('server-failed', `${name}: ${quoted(state.toolsError)}.`) : undefined;
  return state ? [loadCheck(), { name: 'starts', problem: failure }] : [loadCheck()];
}

/** Codex sends a name as it is, so a wrong one shows only when an agent fails. Without a list, none is known to be. */
export function unknownModel(name: string, { models }: CodexListing): Problem | undefined {
  if (!models || models.some(({ model }) => model === name)) return undefined;
  return problem('model-unknown', `This Codex has no model named ${name}.`);
}

/** Undefined: any of the runtime's events may matter. */
function eventsNeededBy({ kind }: Item, row: TableHook | undefined): string[] | undefined {
  if (row) return codexEventsOf(row.event);
  if (kind === 'permission' || kind === 'agent') return ['PreToolUse'];
  return kind === 'command' || kind === 'skill' ? ['UserPromptSubmit'] : undefined;
}

/** Gives the checks of an item that needs the runtime on these events. */
function runtimeChecker(context: VerifyContext): (events: string[] | undefined) => Check[] {
  const entries = runtimeEntries(context).map((entry) => ({ event: entry.event, checks: entryChecks(context, entry) }));
  const drills = entries.flatMap(({ checks }) => checks.filter(({ name }) => name === 'drill'));
  const hasAnswered = drills.some((drill) => !drill.problem);
  // An entry may find a Node that is not on PATH. A runtime that fails every drill fails on the other events too.
  const everyEvent: Check[] = hasAnswered ? [{ name: 'interpreter' }] : [programCheck('node'), ...drills];
  return (events) => [
    ...entries.flatMap(({ event, checks }) => (!events || events.includes(event) ? checks : [])),
    ...everyEvent,
  ];
}

function runtimeEntries({ converted }: VerifyContext): HookEntryOutput[] {
  return converted.outputs.filter((output) => output.type === 'hookEntry').filter(({ name }) => name === RUNTIME_ENTRY);
}

/** The entries whose runtime Codex would start. Another runtime than ours might take the drill for real work. */
export function entriesToDrill(context: VerifyContext): ListedHook[] {
  if (context.changes.some(({ path }) => path === context.layout.runtime)) return [];
  return runtimeEntries(context)
    .filter((entry) => entryChecks(context, entry).every((check) => !check.problem))
    .flatMap((entry) => listedAs(context, entry) ?? []);
}

/** Whether Codex lists one of our entries, would run it, and got its refusal in the drill. */
function entryChecks(context: VerifyContext, entry: HookEntryOutput): Check[] {
  const { path } = entry;
  const trust = projectTrust(context, path);
  if (trust.some((check) => check.problem)) return trust;
  const listed = listedAs(context, entry);
  const obstacle = context.hookObstacles.find(({ scopes }) => scopes.includes(context.converted.setup.scope));
  if (obstacle && !listed) return [loadCheck(problem(obstacle.code, obstacle.cause, obstacle.fix))];
  const main = mainCheckoutOf(context);
  if (main !== undefined && !(listed && hasSameTable(context, main))) {
    const state = listed ? 'has another table than this one' : 'lacks them';
    const message = `Codex takes a worktree's hooks from the main checkout, ${main}, which ${state}.`;
    return [loadCheck(problem('worktree-hooks', message))];
  }
  const guess = `Codex does not list our entries in ${path}. Is \`features.hooks\` off?`;
  if (!listed) return [loadCheck(notLoaded(context, path, guess))];
  if (!listed.enabled)
    return [loadCheck(problem('hook-disabled', `Our ${entry.event} entry in ${path} is switched off.`))];
  if (['untrusted', 'modified'].includes(listed.trustStatus)) {
    const message = `Hook entries in ${path} are not trusted, and \`codex exec\` skips them without a word.`;
    return [loadCheck(), { name: 'trusted', problem: problem('hook-untrusted', message) }];
  }
  const drill = context.loaded.drills?.get(listed.key);
  return [loadCheck(), { name: 'trusted' }, ...(drill ? [drill] : [])];
}

function mainCheckoutOf({ converted, places: { project } }: VerifyContext): string | undefined {
  return converted.setup.scope === 'project' && !project?.needsStandIn ? project?.mainCheckout : undefined;
}

function hasSameTable({ converted, layout }: VerifyContext, mainCheckout: string): boolean {
  const table = converted.outputs.find(({ path }) => path === layout.table);
  if (table?.type !== 'file') return true;
  return servesWorktree(textAt(join(mainCheckout, layout.table)), Buffer.from(table.content).toString());
}

/**
 * The home's entry counts with whatever text: a run for another scope may have migrated it. It also runs the project's
 * table where Codex loads none of the project's entries.
 */
function listedAs(context: VerifyContext, { name, event, path, group }: HookEntryOutput): ListedHook | undefined {
  const find = (source: string, isOurs: (hook: ListedHook) => boolean): ListedHook | undefined =>
    context.loaded.hooks.find(
      (hook) =>
        hook.eventName.toLowerCase() === event.toLowerCase() && isOurs(hook) && realPathOf(hook.sourcePath) === source,
    );
  if (name === RUNTIME_ENTRY && (!context.layout.isShared || context.places.project?.needsStandIn))
    return find(realOutputPath(context, layoutOf('user').hooks), (fields) => runsRuntime({ event, fields }));
  const main = mainCheckoutOf(context);
  const { command, commandWindows, server, tool } = group.hooks[0] ?? {};
  return find(main === undefined ? realOutputPath(context, path) : realPathOf(join(main, path)), (hook) => {
    const isSameCommand = hook.command ? [command, commandWindows].includes(hook.command) : !command;
    return isSameCommand && (hook.server ?? undefined) === server && (hook.tool ?? undefined) === tool;
  });
}

/** Whether Codex has switched on the layer that holds `path`. Nothing is asked of a place in the home. */
function projectTrust(context: VerifyContext, path: OutputPath): Check[] {
  if (!path.startsWith('.codex/')) return [];
  const folder = realOutputPath(context, '.codex');
  const layer = context.loaded.layers.find(
    ({ name }) => name.dotCodexFolder && realPathOf(name.dotCodexFolder) === folder,
  );
  if (!layer) return [];
  if (!layer.disabledReason) return [{ name: 'trusted' }];
  const untrusted = problem('project-untrusted', 'The project is not trusted, so Codex ignores `.codex/`.');
  return [{ name: 'trusted', problem: untrusted }, loadCheck(untrusted)];
}

function loadCheck(found?: Problem): Check {
  return { name: 'loaded', problem: found };
}

/** Codex's own reason where it gave one, and otherwise the guess, if there is one. */
function notLoaded(context: VerifyContext, path: OutputPath, guess?: string): Problem | undefined {
  const complaint = complaintAbout(context, path);
  const message = complaint === undefined ? guess : `Codex says: ${complaint}.`;
  return message === undefined ? undefined : problem('not-loaded', message);
}

function complaintAbout(context: VerifyContext, path: OutputPath): string | undefined {
  const spellings = [absolutePathOf(path, context.places), realOutputPath(context, path)];
  const found = context.loaded.complaints.find((complaint) => spellings.some((one) => complaint.includes(one)));
  return found && quoted(found);
}

function realOutputPath({ places }: VerifyContext, path: OutputPath): string {
  return realPathOf(absolutePathOf(path, places));
}
