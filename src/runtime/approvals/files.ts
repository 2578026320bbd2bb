// The files about which Claude Code asks, although a rule or a hook allows the call. Each check gives its reason.
import { dirname, join } from 'node:path';
import { realPathOf } from '../../base/disk.ts';
import { isWithin, pathWithin } from '../../base/paths.ts';
import { allowsPath, filesClaudeChecks, FILE_CHANGERS } from '../../claude/rules/permissions/allow.ts';
import type { ScopedRule } from '../../claude/rules/permissions/rule.ts';
import { type FileUse, isChanged } from '../../claude/rules/shell/files.ts';
import { type ShellCommand, directCommands } from '../../claude/rules/shell/script.ts';
import { programOf, programAndArgs, wordValues } from '../../claude/rules/shell/words.ts';
import { anchorsOf, claudeHomeOf } from '../guards/rules.ts';
import type { Invocation } from '../open/invocation.ts';
import { filesOnDisk, foldersOf, type ShellRun, resolveSpelt } from '../tools/shell.ts';

/** What git, a shell, an editor, a package manager or an agent runs or obeys. The last two are Codex's. */
const SENSITIVE_NAMES = String.raw`
  \.git \.gitconfig \.gitmodules \.husky \.?lefthook(-local)?\.(ya?ml|toml|jsonc?) \.lefthook(-local)?
  \.pre-commit-config\.ya?ml \.config/git \.(ba|z)shrc \.bash_(profile|login|logout|aliases) \.z?profile
  \.z(shenv|login|logout) \.envrc \.ripgreprc \.vscode \.idea \.devcontainer(\.json)? pyrightconfig\.json \.npmrc \.yarn
  \.yarnrc(\.yml)? \.pnp\.(c?js|loader\.mjs) \.pnpmfile\.[cm]js \.?bunfig\.toml \.cargo \.mvn
  (gradle|maven)-wrapper\.properties \.bazel(rc|version|iskrc) \.docker/config\.json \.mcp\.json \.claude(\.json|-science)?
  \.codex \.agents`;
const SENSITIVE_PATH = new RegExp(`(^|/)(${SENSITIVE_NAMES.trim().replace(/\s+/g, '|')})(/|$)`, 'i');
/** Spellings by which Windows reaches another file: a short name, a closing dot or space, a device. */
const AMBIGUOUS_PATH = /~\d|[^/][. ](\/|$)|\.(con|prn|aux|nul|com\d|lpt\d)$/i;
/** `a/..` is somewhere else when `a` is a link. */
const BACK_FROM_FOLDER = /(^|\/)(?!\.\.?\/)[\w.-]+\/\.\.(\/|$)/;
/** With these, git takes the folder for a repository of its own, and runs its hooks. */
const REPOSITORY_HEAD = /(^|\/)HEAD$/i;
const REPOSITORY_PART = /(^|\/)(HEAD|objects|refs|hooks)(\/|$)/i;

/** Why a change of this file needs a person, whatever allows the call. */
export function whyChangeAsks(invocation: Invocation, path: string): string | undefined {
  const [spelt, real] = speltAndReal(invocation, path);
  if (isSensitive(invocation, spelt) || isSensitive(invocation, real)) return `${path} is a sensitive file`;
  const leaves = real !== spelt && !isWithin(real, invocation.projectDir);
  return leaves ? `${path} leads through a link to ${real}` : undefined;
}

/** The same for all that a script changes, also in the scripts that it starts. */
export function whyChangesAsk(invocation: Invocation, run: ShellRun): string | undefined {
  return firstReason(run.script.commands, (command) => {
    const changed = filesOnDisk(filesClaudeChecks(command).filter(isChanged), command, run);
    return (
      whyRemovalAsks(invocation, command, run) ?? firstReason(changed, ({ path }) => whyChangeAsks(invocation, path))
    );
  });
}

/** Why a script that Bash rules cover needs a person still: for a file outside `folders`, or one that is in doubt. */
export function whyFilesAsk(
  invocation: Invocation,
  run: ShellRun,
  rules: ScopedRule[],
  folders: string[],
): string | undefined {
  const commands = directCommands(run.script);
  const runs = (program: string): ShellCommand[] =>
    commands.filter((command) => programAndArgs(command).program === program);
  // Claude's model has no `workdir`, and would start the command with a `cd`.
  const isAway = ![invocation.startDir, invocation.projectDir].some(
    (usual) => realPathOf(usual) === realPathOf(run.cwd),
  );
  const cdCount = runs('cd').length + Number(isAway);
  const leadsAway = (folder: string): boolean => folder.includes('..') || resolveSpelt(run.cwd, folder) !== run.cwd;
  const moves = isAway || runs('cd').some(({ words }) => leadsAway(words.at(-1)?.value ?? ''));
  const gits = new Set(runs('git'));
  const runsGit = gits.size > 0;
  if (cdCount > 1) return 'it changes folder more than once';
  if (moves && runsGit) return 'it changes folder and runs git, which may find other hooks there';

  const whyUseAsks = (command: ShellCommand, use: FileUse): string | undefined => {
    const { path } = use;
    const isRedirect = [...command.inputFiles, ...command.outputFiles].some(({ value }) => value === path);
    // The paths of git come with their `..` worked out.
    const spelt = [path, ...(gits.has(command) ? wordValues(command.words) : [])];
    const isInDoubt =
      /[$`]|^~/.test(path) ||
      (isRedirect &&
        (programOf(command.words) === 'xargs' || (isChanged(use) && FILE_CHANGERS.has(programOf(command.words))))) ||
      spelt.some((word) => BACK_FROM_FOLDER.test(word)) ||
      ((isChanged(use) || isRedirect) && (moves || /[*?[]/.test(path)));
    if (isInDoubt) return `${path} cannot be checked before it runs`;
    if (isChanged(use) && (runsGit ? REPOSITORY_PART : REPOSITORY_HEAD).test(path))
      return `with ${path}, git could take the folder for a repository`;
    const tool = isChanged(use) ? 'Edit' : 'Read';
    const isOpen = (file: string): boolean =>
      (folders.some((folder) => isWithin(file, folder)) && !(isRedirect && isChanged(use))) ||
      rules.some((rule) => rule.tool === tool && namesPath(invocation, rule, file));
    // The `cd` may fail, so a path must hold from both folders.
    const files = [run.cwd, ...foldersOf(command, run)].map((folder) => resolveSpelt(folder, path));
    return files.flatMap((file) => speltAndReal(invocation, file)).every(isOpen)
      ? undefined
      : `no rule covers ${isChanged(use) ? 'changing' : 'reading'} ${path}`;
  };
  return firstReason(commands, (command) => firstReason(filesClaudeChecks(command), (use) => whyUseAsks(command, use)));
}

/** Whether a rule covers this call of Write or Edit. A bare rule names one tool, and `Edit(path)` serves both. */
export function coversChange(invocation: Invocation, rules: ScopedRule[], tool: string, path: string): boolean {
  if (rules.some((rule) => rule.tool === tool && rule.specifier === undefined)) return true;
  return speltAndReal(invocation, path).every((file) =>
    rules.some((rule) => rule.tool === 'Edit' && namesPath(invocation, rule, file)),
  );
}

function firstReason<One>(all: One[], reasonOf: (one: One) => string | undefined): string | undefined {
  for (const one of all) {
    const reason = reasonOf(one);
    if (reason !== undefined) return reason;
  }
  return undefined;
}

/** The removal of a folder that much depends on, or of all that it holds, or of what may turn out to be one. */
function whyRemovalAsks({ home, projectDir }: Invocation, command: ShellCommand, run: ShellRun): string | undefined {
  const { program, args } = programAndArgs(command);
  if (program !== 'rm' && program !== 'rmdir') return undefined;
  const isVital = (folder: string): boolean =>
    dirname(dirname(folder)) === dirname(folder) ||
    [home, projectDir, run.cwd].some((kept) => isWithin(realPathOf(kept), realPathOf(folder)));
  const target = args.find(({ value, isDynamic, isPattern }) => {
    if (value.startsWith('-')) return false;
    if (isDynamic) return /\$\(|`|^\$\{?\w+\}?\/([^\w.]|$)/.test(value);
    // After a `cd` through a link, `..` leads somewhere else than it seems to.
    if (command.folder !== '.' && (isPattern || value.split('/').includes('..'))) return true;
    const folder = value.replace(/(^|(?<=\/))\*[*/]*$/, '');
    return foldersOf(command, run).some((start) => isVital(resolveSpelt(start, folder)));
  });
  return target && `removing ${target.text} could destroy far more than is meant`;
}

function isSensitive(invocation: Invocation, path: string): boolean {
  const { projectDir, codexHome } = invocation;
  // A worktree may itself lie in such a folder.
  const isInProject = isWithin(path, projectDir);
  const shown = isInProject ? (pathWithin(projectDir, path) ?? '') : path.replaceAll('\\', '/');
  const homes = [codexHome, claudeHomeOf(invocation)].map((home) => realPathOf(home));
  return (
    SENSITIVE_PATH.test(shown) ||
    AMBIGUOUS_PATH.test(shown) ||
    homes.some((home) => isWithin(path, home) && !(isInProject && isWithin(projectDir, home)))
  );
}

/** As spelt, and with its links resolved. A link on the way to the home or to the current folder is not the model's. */
function speltAndReal({ home, startDir }: Invocation, path: string): [spelt: string, real: string] {
  const root = [startDir, home].find((folder) => isWithin(path, folder));
  return [root === undefined ? path : join(realPathOf(root), pathWithin(root, path) ?? ''), realPathOf(path)];
}

function namesPath(invocation: Invocation, { specifier, scope }: ScopedRule, path: string): boolean {
  const anchors = anchorsOf(invocation, scope);
  // A user's relative rule starts where Claude would, which may lie below the project.
  const cwd = scope === 'user' ? realPathOf(invocation.startDir) : anchors.cwd;
  return specifier !== undefined && allowsPath(specifier, path, { ...anchors, cwd, home: realPathOf(anchors.home) });
}
