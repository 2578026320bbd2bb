// Whether Codex lists our hook entries, and would run them.
import { RUNTIME_ENTRY, runsRuntime } from '../codex/entries.ts';
import { join } from 'node:path';
import { textAt, realPathOf } from '../base/disk.ts';
import { layoutOf } from '../model/layout.ts';
import type { HookEntryOutput } from '../model/output.ts';
import { servesWorktree } from '../model/table/table.ts';
import { type Check, problem } from '../model/verification.ts';
import { notLoaded, projectTrust, realOutputPath, type VerifyContext } from './context.ts';
import type { ListedHook } from './probe.ts';

/** The entries of one scope that start the runtime. */
export function runtimeEntries({ converted }: VerifyContext): HookEntryOutput[] {
  return converted.outputs.filter((output) => output.type === 'hookEntry').filter(({ name }) => name === RUNTIME_ENTRY);
}

/** Those of them that Codex would run. Another runtime than ours might take the drill for real work, so it gets none. */
export function activeEntries(context: VerifyContext): ListedHook[] {
  if (context.stalePaths.has(context.layout.runtime)) return [];
  return runtimeEntries(context)
    .filter((entry) => entryChecks(context, entry).every((check) => !check.problem))
    .flatMap((entry) => listedAs(context, entry) ?? []);
}

/** Whether Codex lists one of our entries, would run it, and got its refusal in the drill. */
export function entryChecks(context: VerifyContext, entry: HookEntryOutput): Check[] {
  const { path } = entry;
  const trust = projectTrust(context, path);
  if (trust.some((check) => check.problem)) return trust;
  const listed = listedAs(context, entry);
  const obstacle = context.hookObstacles.find(({ scopes }) => scopes.includes(context.converted.setup.scope));
  if (obstacle && !listed) return [{ name: 'loaded', problem: problem(obstacle.code, obstacle.cause, obstacle.fix) }];
  const main = mainCheckoutOf(context);
  if (main !== undefined && !(listed && hasSameTable(context, main))) {
    const state = listed ? 'has another table than this one' : 'lacks them';
    const message = `Codex takes a worktree's hooks from the main checkout, ${main}, which ${state}.`;
    return [{ name: 'loaded', problem: problem('worktree-hooks', message) }];
  }
  if (!listed) {
    return [notLoaded(context, path, `Codex does not list our entries in ${path}. Is \`features.hooks\` off?`)];
  }
  if (!listed.enabled) {
    const message = `Our ${entry.event} entry in ${path} is switched off.`;
    return [{ name: 'loaded', problem: problem('hook-disabled', message) }];
  }
  if (['untrusted', 'modified'].includes(listed.trustStatus)) {
    const message = `Hook entries in ${path} are not trusted, and \`codex exec\` skips them without a word.`;
    return [{ name: 'loaded' }, { name: 'trusted', problem: problem('hook-untrusted', message) }];
  }
  const drill = context.drills.get(listed.key);
  return [{ name: 'loaded' }, { name: 'trusted' }, ...(drill ? [drill] : [])];
}

function mainCheckoutOf({ converted, places }: VerifyContext): string | undefined {
  return converted.setup.scope === 'project' && !places.project?.needsStandIn
    ? places.project?.mainCheckout
    : undefined;
}

function listedAs(context: VerifyContext, entry: HookEntryOutput): ListedHook | undefined {
  const isInHomeFile = !context.layout.isShared || context.places.project?.needsStandIn;
  if (isInHomeFile && entry.name === RUNTIME_ENTRY) return homeEntryFor(context, entry);
  const main = mainCheckoutOf(context);
  const source = main === undefined ? realOutputPath(context, entry.path) : realPathOf(join(main, entry.path));
  return context.loaded.hooks.find((hook) => isEntry(hook, entry) && realPathOf(hook.sourcePath) === source);
}

/**
 * The home's entry for that event, with whatever text: a run for another scope may have migrated it. It also runs the
 * project's table where Codex loads none of the project's entries.
 */
function homeEntryFor(context: VerifyContext, { event }: HookEntryOutput): ListedHook | undefined {
  const source = realOutputPath(context, layoutOf('user').hooks);
  return context.loaded.hooks.find(
    ({ eventName, command, sourcePath }) =>
      eventName.toLowerCase() === event.toLowerCase() &&
      runsRuntime({ event, fields: { command } }) &&
      realPathOf(sourcePath) === source,
  );
}

function isEntry(hook: ListedHook, { event, group }: HookEntryOutput): boolean {
  const handler = group.hooks[0] ?? {};
  const isSame = (name: 'server' | 'tool'): boolean => (hook[name] ?? undefined) === handler[name];
  const isSameCommand = hook.command
    ? [handler.command, handler.commandWindows].includes(hook.command)
    : !handler.command;
  return hook.eventName.toLowerCase() === event.toLowerCase() && isSameCommand && isSame('server') && isSame('tool');
}

function hasSameTable({ converted, layout }: VerifyContext, mainCheckout: string): boolean {
  const table = converted.outputs.find(({ path }) => path === layout.table);
  if (table?.type !== 'file') return true;
  return servesWorktree(textAt(join(mainCheckout, layout.table)), Buffer.from(table.content).toString());
}
