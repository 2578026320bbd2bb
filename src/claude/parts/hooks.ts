// Turns declared hooks into items, and finds the scripts that they run.
import { isAbsolute, join } from 'node:path';
import { cached } from '../../base/collections.ts';
import { isJsonObject } from '../../base/json.ts';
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
import type { Markdown } from '../source/frontmatter.ts';
import { addItem, recordRejected, isRepeated, qualified, recordUnloaded } from '../source/items.ts';
import { LIMITS } from '../source/limits.ts';
import { displayPath, type SourceFile, find } from '../source/reading.ts';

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
    const { scripts, notes } = locateScripts(file, mentions, file.origin.plugin?.root ?? owner?.folder);
    const invented = inventedVariables(handler);
    if (invented.length > 0) notes.push(note('hook-unset-variable', invented.join(', ')));
    if (unknownFields.length > 0) notes.push(note('hook-unknown-field', unknownFields.join(', ')));
    const placedOwner = owner && { ...owner, folder: owner.folder && displayPath(file, owner.folder) };
    addItem(file, 'hooks', subject, { notes, event, matcher, handler, owner: placedOwner, scripts });
  }
  for (const { event, cause, line } of rejected) {
    recordRejected(file, { kind: 'hook', slug: `${event}/${named('invalid')}`, label: cause, line }, cause);
  }
}

/** A bad guard costs a command, skill or agent all its hooks. */
export function addFrontmatterHooks(file: SourceFile, { frontmatter, hooksLine: line }: Markdown, owner: Owner): void {
  const { hooks } = frontmatter;
  if (hooks === undefined || hooks === null) return;
  const declared = parseHooks(hooks, () => line);
  const cause = isJsonObject(hooks) ? fatalProblem(declared)?.cause : '"hooks" must map events to matcher groups';
  if (cause === undefined) return addHooks(file, declared, owner);
  recordRejected(
    file,
    { kind: 'hook', slug: `${owner.name}:invalid`, label: `the hooks of ${owner.name}`, line },
    cause,
  );
}

/** Finds a hook's scripts. For a committed hook only committed files count, so every machine gets the same answer. */
function locateScripts(
  file: SourceFile,
  mentions: ScriptMention[],
  pluginRoot?: string,
): Pick<Hook, 'scripts' | 'notes'> {
  const scripts = new Map<string, HookScript>();
  const notes = new Map<string, Note>();
  const isShared = file.scope === 'project';
  for (const { path: written, isProgram, isOptional } of mentions) {
    if (INSTALLED.test(written)) continue;
    if (isShared && (SOMEBODYS_FOLDER.test(written) || written.startsWith(`${ROOTS.home}/`))) {
      notes.set(written, note('hook-script-elsewhere', written));
      continue;
    }
    const path = resolveScript(file, written, pluginRoot);
    if (path === undefined) continue;
    const script = find({ ...file.origin, isCommittedOnly: isShared }, path);
    if (script?.type === 'folder') continue;
    const { text, isExecutable } = script ? readScript(script) : {};
    const name = displayPath(file, path);
    const isEncrypted = isShared && file.origin.repository?.isEncrypted(path);
    if (script?.type !== 'file' && !isEncrypted && !isOptional)
      notes.set(name, note(isShared ? 'hook-script-uncommitted' : 'hook-script-missing', name));
    if (isProgram && isExecutable === false) notes.set(name, note('hook-script-not-executable', name));
    scripts.set(name, { path: name, text });
  }
  return { scripts: [...scripts.values()], notes: [...notes.values()] };
}

function readScript(file: SourceFile): { text?: string; isExecutable?: boolean } {
  return cached(file.origin.reading.scripts, `${file.scope}:${file.real}`, () => {
    const content = contentOf(file, LIMITS.textFileBytes);
    if ('cause' in content) return {};
    const text = content.bytes.includes(0) ? undefined : keptText(file, content.bytes);
    return { text: typeof text === 'string' ? text : undefined, isExecutable: content.isExecutable };
  });
}

/** Undefined where the place depends on something that the hook's scope does not know. */
function resolveScript({ origin, scope }: SourceFile, written: string, pluginRoot?: string): string | undefined {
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
