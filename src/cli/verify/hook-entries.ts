import { join } from 'node:path';
import { resolved } from '../../host/output-disk.ts';
import { textAt } from '../../host/output-survey.ts';
import type { HookEntryOutput } from '../../model/output.ts';
import type { Check } from '../../model/verification.ts';
import { contentHash } from '../../plan/content.ts';
import type { ListedHook } from './probe.ts';
import { problem } from './problems.ts';
import { notLoaded, projectTrust, realPathOf, type Scene } from './scene.ts';

/** Whether Codex lists one of our entries, and would run it. */
export function entryChecks(scene: Scene, entry: HookEntryOutput): Check[] {
  const { path } = entry;
  const trust = projectTrust(scene, path);
  if (trust.some((check) => check.problem)) return trust;
  const main = scene.converted.setup.scope === 'project' ? scene.places.project?.mainCheckout : undefined;
  const source = main === undefined ? realPathOf(scene, path) : resolved(join(main, path));
  const listed = scene.loaded.hooks.find((hook) => isEntry(hook, entry) && resolved(hook.sourcePath) === source);
  if (main !== undefined && !(listed && hasSameTable(scene, main))) {
    const state = listed ? 'has other hooks and rules than this one' : 'lacks them';
    const message = `Codex takes a worktree's hooks from the main checkout, ${main}, which ${state}.`;
    return [{ name: 'loaded', problem: problem('worktree-hooks', message) }];
  }
  if (!listed)
    return [notLoaded(scene, path, `Codex does not list our entries in ${path}. Is \`features.hooks\` off?`)];
  if (!listed.enabled) {
    return [
      { name: 'loaded', problem: problem('hook-disabled', `Our ${entry.event} entry in ${path} is switched off.`) },
    ];
  }
  if (!['untrusted', 'modified'].includes(listed.trustStatus)) return [{ name: 'loaded' }, { name: 'trusted' }];
  const message = `Hook entries in ${path} are not trusted, and \`codex exec\` skips them without a word.`;
  return [{ name: 'loaded' }, { name: 'trusted', problem: problem('hook-untrusted', message) }];
}

function isEntry(hook: ListedHook, { event, group }: HookEntryOutput): boolean {
  const isSame = (name: 'command' | 'server' | 'tool'): boolean => (hook[name] ?? undefined) === group.hooks[0]?.[name];
  return (
    hook.eventName.toLowerCase() === event.toLowerCase() && isSame('command') && isSame('server') && isSame('tool')
  );
}

function hasSameTable({ converted, layout }: Scene, mainCheckout: string): boolean {
  const table = converted.outputs.find(({ path }) => path === layout.table);
  const theirs = textAt(join(mainCheckout, layout.table)) ?? '';
  return table?.type !== 'file' || contentHash(table.content) === contentHash(theirs);
}
