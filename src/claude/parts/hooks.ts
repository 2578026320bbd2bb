// Turns declared hooks into items, and finds the scripts that they run.
import { isAbsolute, join } from 'node:path';
import { isJsonObject, type JsonObject } from '../../base/json.ts';
import { isWithin } from '../../base/paths.ts';
import { note, type Note } from '../../model/notes/index.ts';
import type { Hook, HookScript } from '../../model/setup.ts';
import { fatalProblem, parseHooks, type DeclaredHooks } from '../rules/hooks/declared.ts';
import {
  hookLabel,
  hookSlug,
  inventedVariables,
  scriptMentions,
  ROOTS,
  type ScriptMention,
} from '../rules/hooks/names.ts';
import { contentOf, keptText } from '../source/files.ts';
import { recordRejected, isRepeated, qualified, recordUnloaded, setupOf, sourceItem } from '../source/items.ts';
import { LIMITS } from '../source/limits.ts';
import { displayPath, type SourceFile, find, type Script } from '../source/reading.ts';

const REPLACED = note('source-not-loaded', "The marketplace's hooks for this event take its place.");

const SOMEBODYS_FOLDER = /^(?:\/(?:Users|home|root|mnt|Volumes|workspaces?)\/|[A-Za-z]:[\\/])/;

/** Installed by a package manager, so no repository holds it. */
const INSTALLED = /(?:^|\/)(?:node_modules|\.?venv|vendor)\//;

/** The command, skill or agent that declares hooks. `folder` is absolute. */
type Owner = Omit<NonNullable<Hook['owner']>, 'folder'> & { folder?: string };

export function addHooks(file: SourceFile, { hooks, rejected }: DeclaredHooks, owner?: Owner): void {
  const named = (slug: string): string => (owner ? `${owner.name}:${slug}` : qualified(file, slug));
  for (const { event, matcher, handler, unknownFields, line, isReplaced } of hooks) {
    const mentions = scriptMentions(handler);
    const slug = `${event}/${named(hookSlug(handler, mentions))}`;
    const subject = { kind: 'hook' as const, slug, label: hookLabel(handler), line };
    if (isReplaced || isRepeated(file, [slug, matcher, handler, owner?.id])) {
      recordUnloaded(file, subject, isReplaced ? REPLACED : note('source-repeated'));
      continue;
    }
    const { scripts, notes } = locateScripts(file, mentions, owner?.folder);
    const invented = inventedVariables(handler);
    if (invented.length > 0) notes.push(note('hook-unset-variable', invented.join(', ')));
    if (unknownFields.length > 0) notes.push(note('hook-unknown-field', unknownFields.join(', ')));
    const placedOwner = owner && { ...owner, folder: owner.folder && displayPath(file, owner.folder) };
    setupOf(file).hooks.push(
      sourceItem(file, subject, { notes, event, matcher, handler, owner: placedOwner, scripts }),
    );
  }
  for (const { event, cause, line } of rejected) {
    const subject = { kind: 'hook' as const, slug: `${event}/${named('invalid')}`, label: cause, line };
    recordRejected(file, subject, cause);
  }
}

/** A bad guard costs a command, skill or agent all its hooks. */
export function addFrontmatterHooks(
  file: SourceFile,
  { hooks }: JsonObject,
  line: number | undefined,
  owner: Owner,
): void {
  if (hooks === undefined || hooks === null) return;
  const declared = parseHooks(hooks, () => line);
  const cause = isJsonObject(hooks) ? fatalProblem(declared)?.cause : '"hooks" must map events to matcher groups';
  if (cause === undefined) return addHooks(file, declared, owner);
  const subject = { kind: 'hook' as const, slug: `${owner.name}:invalid`, label: `the hooks of ${owner.name}`, line };
  recordRejected(file, subject, cause);
}

/** Finds a hook's scripts. For a committed hook only committed files count, so every machine gets the same answer. */
function locateScripts(
  file: SourceFile,
  mentions: ScriptMention[],
  ownerFolder: string | undefined,
): { scripts: HookScript[]; notes: Note[] } {
  const scripts = new Map<string, HookScript>();
  const notes = new Map<string, Note>();
  const isShared = file.scope === 'project';
  for (const { path: written, isProgram } of mentions) {
    if (INSTALLED.test(written)) continue;
    if (isShared && (SOMEBODYS_FOLDER.test(written) || written.startsWith(`${ROOTS.home}/`))) {
      notes.set(written, note('hook-script-elsewhere', written));
      continue;
    }
    const path = resolveScript(file, written, file.origin.plugin?.root ?? ownerFolder);
    if (path === undefined) continue;
    const script = find({ ...file.origin, isCommittedOnly: isShared }, path);
    if (script?.type === 'folder') continue;
    const { text, isExecutable } = script ? readScript(script) : {};
    const name = displayPath(file, path);
    const isEncrypted = isShared && file.origin.repository?.isEncrypted(path);
    if (script?.type !== 'file' && !isEncrypted)
      notes.set(name, note(isShared ? 'hook-script-uncommitted' : 'hook-script-missing', name));
    if (isProgram && isExecutable === false) notes.set(name, note('hook-script-not-executable', name));
    scripts.set(name, { path: name, text });
  }
  return { scripts: [...scripts.values()], notes: [...notes.values()] };
}

function readScript(file: SourceFile): Script {
  const { scripts } = file.origin.reading;
  const key = `${file.scope}:${file.real}`;
  const known = scripts.get(key);
  if (known) return known;
  const content = contentOf(file, LIMITS.textFileBytes);
  if ('cause' in content) return {};
  const { bytes, isExecutable } = content;
  const text = bytes.includes(0) ? undefined : keptText(file, bytes);
  const script = { text: typeof text === 'string' ? text : undefined, isExecutable };
  scripts.set(key, script);
  return script;
}

/** Undefined where the place depends on something that the hook's scope does not know. */
function resolveScript(
  { origin, scope }: SourceFile,
  written: string,
  pluginRoot: string | undefined,
): string | undefined {
  const { home, project } = origin.reading.places;
  // A plugin's hook, like the user's, may run in any project.
  const here = scope === 'user' || origin.plugin ? undefined : project;
  const starts = new Map([
    [ROOTS.plugin, pluginRoot],
    [ROOTS.project, here?.root],
    [ROOTS.git, here?.gitRoot],
    [ROOTS.home, home],
  ]);
  const [first = ''] = written.split('/', 1);
  const [base, rest] = starts.has(first) ? [starts.get(first), written.slice(first.length)] : [here?.root, written];
  if (/[$`]/.test(rest)) return undefined;
  if (isAbsolute(written)) {
    const isPersonal = SOMEBODYS_FOLDER.test(written) || isWithin(written, home);
    return scope !== 'project' && isPersonal ? written : undefined;
  }
  const path = base && join(base, rest);
  const top = project?.gitRoot ?? project?.root;
  return scope === 'project' && !(path && top && isWithin(path, top)) ? undefined : path;
}
