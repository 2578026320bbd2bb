import { isAbsolute, join } from 'node:path';
import { isWithin } from '../../host/source-paths.ts';
import { note, type Note } from '../../model/notes/index.ts';
import type { HookScript } from '../../model/setup.ts';
import { contentOf, decode } from '../source/files.ts';
import { LIMITS } from '../source/limits.ts';
import { find, shown, type Found } from '../source/origin.ts';
import { ROOTS, type ScriptMention } from './mentions.ts';

const SOMEBODYS_FOLDER = /^(?:\/(?:Users|home|root|mnt|Volumes|workspaces?)\/|[A-Za-z]:[\\/])/;
/** Installed by a package manager, so no repository holds it. */
const INSTALLED = /(?:^|\/)(?:node_modules|\.?venv|vendor)\//;

/** Finds a hook's scripts. For a committed hook only committed files count, so every machine gets the same answer. */
export function locateScripts(
  file: Found,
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
    const content = script && contentOf(script, LIMITS.textFileBytes);
    const name = shown(file, path);
    if (script?.type !== 'file')
      notes.set(name, note(isShared ? 'hook-script-uncommitted' : 'hook-script-missing', name));
    const readable = content && 'bytes' in content ? content : undefined;
    if (isProgram && readable?.isExecutable === false && (!isShared || file.origin.repository?.tracksModes() !== false))
      notes.set(name, note('hook-script-not-executable', name));
    const text = readable && !readable.bytes.includes(0) ? decode(readable.bytes) : undefined;
    scripts.set(name, { path: name, text: typeof text === 'string' ? text : undefined });
  }
  return { scripts: [...scripts.values()], notes: [...notes.values()] };
}

/** Undefined where the place depends on something that the hook's scope does not know. */
function resolveScript({ origin, scope }: Found, written: string, pluginRoot: string | undefined): string | undefined {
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
