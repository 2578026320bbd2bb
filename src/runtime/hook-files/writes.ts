// The writes under `.claude/` that a call shows. Claude Code asks about them whatever a rule, a skill or a hook allows.
import { basename, join } from 'node:path';
import { inBrief, unique } from '../../base/collections.ts';
import { realPathOf, statOf, textAt } from '../../base/disk.ts';
import { fromHome, isWithin, pathWithin } from '../../base/paths.ts';
import { inlineProgramOf } from '../../claude/rules/programs/launch.ts';
import { isChanged } from '../../claude/rules/shell/files.ts';
import { isGuardHook } from '../../model/hooks.ts';
import { REMOTE_SETTINGS } from '../../model/places.ts';
import { needsToAsk, type TableHook } from '../../model/table/guards.ts';
import { claudeHomeOf, trustedTables } from '../guards/rules.ts';
import type { Invocation } from '../open/invocation.ts';
import type { Action } from '../tools/action.ts';
import type { ShellRun } from '../tools/shell.ts';
import { permissionMode } from '../transcript/turn.ts';
import { inClaudeFolder, isRuleFileOf, placesOf, scriptsOf } from './places.ts';
import { acceptanceOffer, doubtedPlaces } from './watch.ts';

interface ClaudeWrites {
  /** All that the call has leave to change once it goes ahead. */
  paths: string[];
  /** Why a person must approve it. */
  question?: string;
}

/** `rest` is its path from the `.claude`. */
type ClaudePath = { path: string; rest: string };

const SETTINGS_FILES = ['settings.json', 'settings.local.json', REMOTE_SETTINGS];
/** Claude's model writes its memories unasked. */
const MEMORY = /^(?:agent-memory(?:-local)?|projects\/[^/]+\/memory|worktrees)(?:\/|$)/i;
/** What Claude Code itself runs or obeys. */
const SETUP =
  /^(?:(?:hooks|commands|agents|rules|output-styles|plugins)(?:\/|$)|skills(?:\/[^/]+(?:\/SKILL\.md)?)?$|CLAUDE\b)/i;
/** A file or a folder, or the start of a name that a placeholder follows. Of `skills` only a single file. */
const NAMED_PATH = /\.claude\/(?:([\w.-]+)[{<$*[]|(skills\/[\w./-]+\.\w+|(?!skills\b)[\w.-]*\w))/g;
/** Text and data, or a folder. A skill names its programs too. */
const HOLDS_NOTES = /(?:\.(?:md|txt|log|jsonl?|ya?ml|toml|csv)|(?:^|\/)\.?[^/.]+)$/i;
const SKILLS_IN_USE = 'skills-in-use';
const MOST_NAMED_PATHS = 3;

/** From now on the model may keep the files that these `SKILL.md` name. */
export function noteSkillFiles({ state }: Invocation, files: string[]): void {
  for (const file of files) state.addLine(SKILLS_IN_USE, file);
}

export function claudeWrites(invocation: Invocation, { files, shell }: Action): ClaudeWrites {
  if (shell && hidesItsPaths(shell)) return { paths: [] };
  const written = files
    // `mkdir -p` and `cp` name folders that are there already.
    .filter((file) => isChanged(file) && !(file.access === 'write' && statOf(file.path)?.isDirectory()))
    .flatMap(({ path }) => claudePaths(invocation, path));
  const paths = unique(written.map(({ path }) => path));
  if (paths.length === 0 || permissionMode(invocation) === 'bypassPermissions') return { paths };

  // A setup that cannot ask has no hook whose files could lie here.
  const canAsk = trustedTables(invocation).some(({ hasAskRelay, hooks }) => hasAskRelay ?? hooks?.some(needsToAsk));
  const asked = written.filter(
    (one) => isSettings(one) || (canAsk && !MEMORY.test(one.rest) && !isNote(invocation, one)),
  );
  if (asked.length === 0) return { paths };
  const { projectDir, home } = invocation;
  const names = unique(asked.map(({ path }) => pathWithin(projectDir, path) ?? fromHome(path, home)));
  const isInDoubt = doubtedPlaces(invocation).some(({ folder }) => asked.some(({ path }) => isWithin(path, folder)));
  const sentences = [
    isInDoubt && acceptanceOffer(invocation),
    `Claude Code asks before a change to ${inBrief(names, MOST_NAMED_PATHS)}, since hooks run outside the sandbox.`,
    asked.some(isSettings) && 'A yes puts all of that settings file in force.',
  ];
  return { paths, question: sentences.filter(Boolean).join(' ') };
}

/** Claude lets any program run, and a person could not see from its text where this one writes. Its change is an unseen one. */
function hidesItsPaths({ cwd, script }: ShellRun): boolean {
  return !/\.claude/i.test(`${cwd} ${script.source}`) && script.commands.some(inlineProgramOf);
}

function isSettings({ rest }: ClaudePath): boolean {
  return SETTINGS_FILES.includes(rest.toLowerCase());
}

/** The path as it lies under a `.claude`: as it is spelt, where it leads, or through a `.claude` that is a link. */
function claudePaths(invocation: Invocation, spelt: string): ClaudePath[] {
  const { projectDir } = invocation;
  const real = realPathOf(spelt);
  const ofOwn = [join(projectDir, '.claude'), claudeHomeOf(invocation)].flatMap((folder) => {
    const rest = pathWithin(realPathOf(folder), real);
    return rest === undefined ? [] : [{ path: join(folder, rest), rest }];
  });
  const ofAny = unique([spelt, real]).flatMap((path) => {
    const found = inClaudeFolder(path);
    return found ? [{ path, rest: found.rest }] : [];
  });
  // The project may itself lie in such a folder, as a plugin does that somebody is writing.
  const isAroundProject = ({ path, rest }: ClaudePath): boolean =>
    rest !== '' && isWithin(path, projectDir) && rest.length > (pathWithin(projectDir, path) ?? '').length;
  return [...ofOwn, ...ofAny].filter((one) => !isAroundProject(one));
}

/**
 * A file that a skill in use tells the model to keep, such as its notes or a loop's state. Claude would ask, but then
 * no such skill could work under `codex exec`. Nothing that a hook may run, or a guard obey, is among them.
 */
function isNote(invocation: Invocation, { path, rest }: ClaudePath): boolean {
  if (SETUP.test(rest) || !HOLDS_NOTES.test(rest) || textAt(path)?.startsWith('#!')) return false;
  const isNamed = invocation.state
    .lines(SKILLS_IN_USE)
    .flatMap((file) => [...(textAt(file) ?? '').matchAll(NAMED_PATH)])
    .some(([, start, whole = '']) => (start ? rest.startsWith(start) : isWithin(rest, whole)));
  if (!isNamed) return false;
  return !invocation.all.some(({ hooks = [] }) => hooks.some((hook) => mayUse(invocation, hook, { path, rest })));
}

function mayUse(invocation: Invocation, hook: TableHook, { path, rest }: ClaudePath): boolean {
  const scripts = scriptsOf(invocation, hook);
  const isInFolder = placesOf(invocation, hook).some(({ folder, plugin }) =>
    plugin === undefined ? basename(folder) !== '.claude' && isWithin(path, folder) : isRuleFileOf(plugin, path),
  );
  if (isInFolder || scripts.includes(path)) return true;
  if (!isGuardHook(hook)) return false;
  const [stem = ''] = rest.split(/[./]/, 1);
  const command = JSON.stringify(hook.handler);
  const code = [command, ...scripts.map((script) => textAt(script) ?? '')].join('\n');
  return (
    hook.plugin === stem ||
    command.includes(`"${stem}`) ||
    [`.claude/${stem}`, basename(path)].some((name) => code.includes(name))
  );
}
