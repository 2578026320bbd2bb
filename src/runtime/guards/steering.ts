// Some guards refuse one of Claude's tools only to send it to another. In Codex both are the shell, so they must be told
// apart by what the script does.
import type { Verdict } from '../../claude/rules/hooks/verdict.ts';
import { textChangesOf, type FileUse, filesNamedBy } from '../../claude/rules/shell/files.ts';
import { plainLooks, onlyLooks, readsOrSearches } from '../../claude/rules/shell/looking.ts';
import {
  appliesPatch,
  readingsOf,
  type ShellScript,
  knownInput,
  type ShellCommand,
} from '../../claude/rules/shell/script.ts';
import { programAndArgs } from '../../claude/rules/shell/words.ts';
import type { ToolCall } from '../open/invocation.ts';
import type { Action } from '../tools/action.ts';
import { parsePatch } from '../tools/patch.ts';

/** The tool's name, as in "Use Read instead" and in other languages, and not the verb of "Read access denied". */
const NAMES_A_READING_TOOL =
  /\b(?:Read|Grep|Glob)\b(?![-:]|\([./~*]| +(?!(?:tools?|instead|or|and|with|for|rather)\b)[\w./~])|\b(?:read|grep|glob|dedicated|built-in) tool/;
const ASKS_FOR_RIPGREP = /\b(?:use|prefer|try)\W+(?:\w+\W+){0,2}(?:rg|ripgrep)\b/i;
const PROTECTS_A_FILE = /secret|sensitive|credential|protected|private/i;

/** The hooks' answer without the refusals that Claude, doing this job with the right tool, would never have met. */
export function withoutSteering(verdict: Verdict, call: ToolCall, action: Action): Verdict {
  const blocks = verdict.blocks.filter((reason) => !readingsOf(action).every((one) => onlySteers(reason, call, one)));
  return { ...verdict, blocks };
}

function onlySteers(reason: string, { name }: ToolCall, action: Action): boolean {
  const script = action.shell?.script;
  if (!script) return false;
  const isCommand = name === 'Bash' || name === 'PowerShell';
  if (isCommand && onlyLoadsSkills(action, script)) return true;
  // A reason starts with the hook's own command, which may hold all its messages.
  const said = reason.replace(/^\[.*\]: /s, '');
  if (PROTECTS_A_FILE.test(said)) return false;
  if (isCommand) return NAMES_A_READING_TOOL.test(said) && onlyViewsFiles(script);
  const usesRipgrep = script.commands.some((command) => programAndArgs(command).program === 'rg');
  return (name === 'Grep' || name === 'Glob') && usesRipgrep && ASKS_FOR_RIPGREP.test(said);
}

/** Otherwise a hook that holds all commands until a skill is loaded would also hold the loading. */
function onlyLoadsSkills({ calls, files }: Action, script: ShellScript): boolean {
  const parts = calls.slice(1).filter(({ name }) => name !== 'PowerShell');
  const isAllKnown = plainLooks(script).size === script.commands.length;
  return parts.length > 0 && parts.every(({ name }) => name === 'Skill') && files.length === 0 && isAllKnown;
}

/** Whether a script changes nothing, but through patches, which are judged as the Write and Edit calls that they are. */
export function changesNothing(script: ShellScript): boolean {
  const rest = script.commands.map((command) => (onlyEdits(command) ? { ...command, words: [] } : command));
  return script.isValid && rest.every((command) => onlyLooks(command, script));
}

/** To delete or move a file, Claude needs its shell. */
function onlyEdits(command: ShellCommand): boolean {
  const patch = appliesPatch(command) && command.words.length === 1 ? knownInput(command) : undefined;
  return (
    patch !== undefined && parsePatch(patch).every((section) => section.type !== 'delete' && !('movesTo' in section))
  );
}

/** Whether a script does only what Claude's Read, Grep and Glob tools do. */
export function onlyViewsFiles(script: ShellScript): boolean {
  return changesNothing(script) && script.commands.some(readsOrSearches);
}

/** Whether a script changes files only with text that it spells out, as Claude's Write and Edit tools do. */
export function onlyWritesText(script: ShellScript): boolean {
  const rest = script.commands.map((command) => {
    const written = textChangesOf(command).flatMap(({ type, path }) => (type === 'replace' ? [] : [path]));
    const isWritten = ({ path, access }: FileUse): boolean => access === 'write' && written.includes(path);
    if (command.words[0]?.value === 'mkdir') return { ...command, words: [] };
    if (written.length === 0 || !filesNamedBy(command).every(isWritten)) return command;
    return { ...command, outputFiles: [], words: command.words[0]?.value === 'tee' ? [] : command.words };
  });
  return changesNothing({ ...script, commands: rest }) && script.commands.some((one) => textChangesOf(one).length > 0);
}
