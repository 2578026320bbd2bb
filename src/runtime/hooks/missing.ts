// What to say, and whether to refuse, when a hook could not run at all.
import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { applying, unique } from '../../base/collections.ts';
import { conflictedFiles } from '../../base/git.ts';
import { shownSource } from '../../base/paths.ts';
import { type HookResult, isStopEvent } from '../../claude/rules/hooks/answers.ts';
import { scriptMentions } from '../../claude/rules/hooks/names.ts';
import { verdictOf, type Verdict } from '../../claude/rules/hooks/verdict.ts';
import { scriptPath } from '../../claude/rules/settings/rows.ts';
import { isGuardHook } from '../../model/hooks.ts';
import { layoutOf } from '../../model/layout.ts';
import { isFromSettings, SHARED_SETTINGS } from '../../model/table/follows.ts';
import type { TableHook } from '../../model/table/guards.ts';
import type { Table } from '../../model/table/table.ts';
import type { Invocation } from '../open/invocation.ts';
import { isEjectedAt } from '../open/tables.ts';
import { lossOf, type Loss, noteScriptSeen } from './lost-script.ts';
import type { Selected } from './select.ts';
import { isWayBack } from './way-back.ts';

/** Python and dash exit with 2, which means "block", when the script itself is not there. Node exits with 1. */
const SCRIPT_NOT_FOUND =
  /^\S+: (?:can't open file |0: (?:cannot|Can't) open )|^Error: Cannot find module '(?:\/|\w:\\)/m;
const NAMED_AS_MISSING = /^\S+: (?:can't open file '(.+?)': |0: (?:cannot|Can't) open (.+?)(?:: No such file)?$)/m;
const LACKS_A_FILE = /no such file|not found|(?:can't|cannot) (?:open|find|cd)|no rule to make/i;

/** A script of the hook that is not there. */
interface LostScript {
  name: string;
  loss: Loss;
}

/** The verdict of a hook that could not run at all, with the fix. Any other stays as it is. */
export function withMissingScript(
  invocation: Invocation,
  { hook, table }: Selected,
  result: HookResult & { label: string },
  verdict: Verdict,
): Verdict {
  const { id, event } = hook;
  const { label, code, stderr, missingShell } = result;
  const didNotStart = missingShell !== undefined || code === 126 || code === 127;
  const lost = lostScript(invocation, hook, stderr, didNotStart);
  // A hook that outlasts its settings may need any other file of their branch.
  const isLeftOver = code !== 0 && outlastsItsSettings(invocation, hook, table);
  const taken = lost ? lost.loss === 'git' && lost.name : isLeftOver && LACKS_A_FILE.test(stderr) && 'its files';
  const byGit = taken
    ? `git has taken ${taken} out of this checkout`
    : code !== 0 && conflictBehind(invocation, stderr);
  if (byGit) {
    if (invocation.state.read(`away:${id}`)) return verdictOf();
    invocation.state.write(`away:${id}`, true);
    const sentence = `cc2codex: the ${event} hook [${label}] does not run while ${byGit}. Work goes on without it until that ends.`;
    return verdictOf({ messages: [sentence], contexts: isStopEvent(event) ? [] : [`${sentence} Tell the user.`] });
  }
  // The next absence is news again.
  if (invocation.state.read(`away:${id}`)) invocation.state.write(`away:${id}`, false);
  if (isLeftOver && event === 'PreToolUse' && isWayBack(invocation, true)) return verdictOf();
  const gone = lost?.name;
  if (gone === undefined && !didNotStart && (code === 0 || !SCRIPT_NOT_FOUND.test(stderr))) return verdict;

  const complaint = stderr.split('\n').find((line) => SCRIPT_NOT_FOUND.test(line)) ?? stderr.trim().split('\n').at(-1);
  const sentence =
    missingShell === undefined
      ? `cc2codex: the ${event} hook [${label}] could not run (${gone === undefined ? complaint : `${gone} is gone`}). ` +
        `Restore its script or program, or ${wayToRemove(invocation, table)}.`
      : `cc2codex: the ${event} hook [${label}] could not run. ${missingShell}`;
  const told = { ...verdict, messages: [sentence] };
  // No further turn can bring the script back.
  if (isStopEvent(event)) return { ...told, blocks: [] };
  // `codex exec` prints no hook's message, so the model is told as well.
  const forModel = `${sentence} Tell the user.`;
  if (event === 'PreToolUse' && ((gone ?? missingShell) !== undefined || verdict.blocks.length > 0)) {
    if (gone !== undefined && isWayBack(invocation, true)) return verdictOf();
    const wayBack = gone === undefined ? '' : ' If git has the file, `git restore` with its path alone is let through.';
    return { ...verdict, messages: [], blocks: [forModel + wayBack] };
  }
  const isNews = (event === 'PreToolUse' || gone !== undefined) && invocation.state.claim(`gone:${id}`);
  return isNews ? { ...told, contexts: [...verdict.contexts, forModel] } : told;
}

function lostScript(
  invocation: Invocation,
  hook: TableHook,
  stderr: string,
  didNotStart: boolean,
): LostScript | undefined {
  const { scripts = [], handler } = hook;
  // A script that was on another branch at conversion has no place in the table.
  const named = stderr === '' ? [] : scriptMentions(handler).flatMap(scriptPath);
  const [, ofPython, ofDash] = NAMED_AS_MISSING.exec(stderr) ?? [];
  const lost = unique(applying(...scripts, ...named, ofPython ?? ofDash)).flatMap((name): LostScript[] => {
    // A linked worktree falls back on the main checkout's file, but a command may name only its own.
    const found = invocation.resolve(name);
    const path = name.startsWith('~/') ? found : resolve(invocation.projectDir, name);
    const complaints = stderr.split('\n').filter((line) => line.includes(basename(name)));
    if (existsSync(path)) {
      if (isGuardHook(hook)) noteScriptSeen(invocation, path);
      return [];
    }
    // A command that first tests for its script, and says nothing, means it to be optional.
    const isMissed = existsSync(found)
      ? complaints.some((line) => LACKS_A_FILE.test(line) && !line.includes(found))
      : didNotStart || complaints.length > 0;
    if (!isMissed) return [];
    const loss = lossOf(invocation, path);
    const shown = shownSource(path, invocation.home, invocation.projectDir);
    if (loss === 'unknown' && existsSync(found)) return [{ name: shown, loss: 'git' }];
    return loss !== 'unknown' || scripts.includes(name) ? [{ name: shown, loss }] : [];
  });
  return lost.find(({ loss }) => loss !== 'git') ?? lost[0];
}

function outlastsItsSettings(invocation: Invocation, hook: TableHook, { scope }: Table): boolean {
  const { projectDir } = invocation;
  const settings = resolve(projectDir, SHARED_SETTINGS);
  if (scope !== 'project' || !isFromSettings(hook) || existsSync(settings)) return false;
  return !isEjectedAt(invocation, scope, projectDir) && lossOf(invocation, settings) === 'git';
}

/** A shell exits with 2, which means "block", at the markers of a merge conflict. */
function conflictBehind({ checkout }: Invocation, stderr: string): string | undefined {
  if (!checkout || !/syntax ?error/i.test(stderr)) return undefined;
  const file = conflictedFiles(checkout).find((path) => stderr.includes(basename(path)));
  return file && `${file} has a merge conflict`;
}

function wayToRemove(invocation: Invocation, { scope, bundle }: Table): string {
  if (bundle) return `install the plugin ${bundle.name} again`;
  const { projectDir } = invocation;
  const path = invocation.resolve(layoutOf(scope, projectDir).table);
  return isEjectedAt(invocation, scope, projectDir)
    ? `remove the hook from ${path}`
    : 'remove the hook from the Claude setup and run `cc2codex apply`';
}
