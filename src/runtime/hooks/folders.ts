// Where a hook runs when Codex gives a command a `workdir`. For that, Claude either starts the command with `cd`, and its
// hooks stay where their rules are, or has changed folder before, and they follow. A guard must pass both ways.
import { basename, isAbsolute, join, relative } from 'node:path';
import { findCheckout } from '../../base/checkout.ts';
import { applying } from '../../base/collections.ts';
import { realPathOf, statOf, textAt } from '../../base/disk.ts';
import { isWithin, slashed } from '../../base/paths.ts';
import { matchesEvent } from '../../claude/rules/hooks/declared.ts';
import { parseShell } from '../../claude/rules/shell/bash.ts';
import { readingsOf, type ShellScript, type ShellCommand, withoutData } from '../../claude/rules/shell/script.ts';
import { programAndArgs, quoteForShell, SHELLS, unwrapped, wordValues } from '../../claude/rules/shell/words.ts';
import { isGuardHook } from '../../model/hooks.ts';
import { PROGRAM_FILE, type TableHook } from '../../model/table/guards.ts';
import { onlyViewsFiles, onlyWritesText } from '../guards/steering.ts';
import type { Invocation } from '../open/invocation.ts';
import type { Firing, Selected } from './select.ts';

/** Commands that decide nothing, and programs that decide nothing unless they print an answer. */
const SILENT_COMMAND = /^(exit 0|set( -\w+| pipefail)+|mkdir .*|touch .*|true|)$/;
const RECORDING_PROGRAM = /^(basename|cat|cut|date|dirname|echo|head|jq|printf|pwd|tee|tr)$/;
const PARENT_FOLDER = /(^|[\s'"=/\\])\.\.($|[\s'"/\\;&|)])/;

/** The hook in each folder that it runs in, in that order. */
export function inItsFolders(invocation: Invocation, { event, call }: Firing, selected: Selected): Selected[] {
  const { payload, startDir } = invocation;
  const { hook, cwd: usual } = selected;
  const isCommand = call?.name === 'Bash' || call?.name === 'PowerShell';
  if (!isCommand || payload.hook_event_name === 'UserPromptSubmit') return [selected];
  const folder = realPathOf(payload.cwd);
  if (folder === usual) return [selected];
  // The paths in a command count from the input's `cwd`.
  const told = { ...selected, inputCwd: payload.cwd };
  if (folder === startDir || !statOf(folder)?.isDirectory()) return [told];

  const abroad = otherCheckoutOf(invocation, folder, usual);
  const leavesFolder = call.script && PARENT_FOLDER.test(withoutData(call.script).source);
  const atHome = abroad || leavesFolder || !isWithin(folder, usual) ? told : selected;
  if (!isGuardHook(hook) || onlyRecords(invocation, hook)) return [atHome];
  const there = event === 'PreToolUse' && payload.tool_name === 'Bash' && movedTo(folder, selected);
  if (!there) return [told];
  if (abroad === undefined) return call.script && getsAllAsFileCalls(hook, call.script) ? [atHome] : [atHome, there];
  return applying(abroad !== folder && { ...there, cwd: abroad, inputCwd: leavesFolder ? payload.cwd : abroad }, there);
}

/** What stands for the usual folder in a linked worktree, a submodule or another repository. */
function otherCheckoutOf({ home }: Invocation, folder: string, usual: string): string | undefined {
  const [own, other] = [findCheckout(usual), findCheckout(folder)];
  // A repository of dotfiles holds every folder of the home.
  if (!other || other.root === own?.root || other.root === realPathOf(home)) return undefined;
  const twin = join(other.root, relative(own?.root ?? usual, usual));
  return isWithin(folder, twin) ? twin : other.root;
}

/** A hook that matches the file tools too judges a mere read or write by its absolute paths, as it does in Claude. */
function getsAllAsFileCalls({ event, matcher, handler }: TableHook, script: ShellScript): boolean {
  const takesAll = ['Read', 'Grep', 'Glob', 'Write', 'Edit'].every((name) =>
    matchesEvent(event, matcher, { tool_name: name }),
  );
  return (
    takesAll &&
    handler.if === undefined &&
    readingsOf(script).every((one) => onlyViewsFiles(one) || onlyWritesText(one))
  );
}

/** A logger is no guard, and a second run would only leave a second log. Shell is all that can be read for this. */
function onlyRecords({ resolve }: Invocation, { handler, scripts = [] }: TableHook): boolean {
  if (handler.type !== 'command' || handler.args || handler.shell === 'powershell') return false;
  const isQuiet = (source: string | undefined, startsScript?: (command: ShellCommand) => boolean): boolean => {
    const script = source === undefined ? undefined : parseShell(source);
    return script?.isValid === true && script.commands.every((command) => startsScript?.(command) || records(command));
  };
  const startsOwnScript = (command: ShellCommand): boolean => {
    const { program, args } = programAndArgs(command);
    const name = SHELLS.has(program) ? basename(args[0]?.value ?? '') : program;
    const own = scripts.filter((path) => basename(path) === name && /\.(ba)?sh$/.test(name));
    return own.length > 0 && own.every((path) => isQuiet(textAt(resolve(path))));
  };
  return handler.onFailure !== 'block' && isQuiet(handler.command, startsOwnScript);
}

function records(command: ShellCommand): boolean {
  const { program } = programAndArgs(command);
  const line = wordValues(command.words).join(' ');
  if (SILENT_COMMAND.test(line)) return true;
  const printsNothing = (command.stdout ?? command.pipedTo ?? command.isCaptured) !== undefined;
  return printsNothing && RECORDING_PROGRAM.test(program) && !/halt_error/.test(line);
}

/**
 * The hook as it runs in another folder, if it can. Its scripts are still taken from its usual folder: it would fail
 * without them, and a file of the same name in the other folder could be the model's.
 */
function movedTo(cwd: string, selected: Selected): Selected | undefined {
  const { hook, cwd: usual } = selected;
  const { handler } = hook;
  if (handler.type !== 'command') return undefined;
  const isOwnFile = (path: string, isProgram: boolean): boolean =>
    !isAbsolute(path) &&
    (/^(\.\/)?\.claude\//.test(path) ||
      (statOf(join(usual, path)) !== undefined &&
        (isProgram
          ? path.includes('/')
          : PROGRAM_FILE.test(path) || (hook.scripts ?? []).includes(path.replace(/^\.\//, '')))));
  const anchored = (path: string, isProgram: boolean): string =>
    isOwnFile(path, isProgram) ? join(usual, path) : path;
  const args = handler.args?.map((arg) => anchored(arg, false));
  const command = args ? anchored(handler.command, true) : withAnchoredFiles(handler.command, usual, isOwnFile);
  return command === undefined
    ? undefined
    : { ...selected, cwd, hook: { ...hook, handler: { ...handler, command, args } } };
}

/** Undefined where the command line finds such a file in a way that cannot be changed, as inside `bash -c`. */
function withAnchoredFiles(
  source: string,
  folder: string,
  isOwnFile: (path: string, isProgram: boolean) => boolean,
): string | undefined {
  const { commands, isValid } = parseShell(source);
  const starts = new Set<number>();
  // After `cd "$CLAUDE_PROJECT_DIR"` the folder no longer matters.
  for (const command of commands.filter((one) => !/^[/$~]/.test(one.folder))) {
    const [program] = unwrapped(command.words);
    const isMoved = command.folder !== '.';
    for (const word of [...command.words, ...command.inputFiles, ...command.outputFiles, ...command.assignments]) {
      const path = word.value.replace(/^(\w+=)?((\$\{?PWD\}?|\$\(pwd\))\/)?/, '');
      if (!isMoved && !isOwnFile(path, word === program)) continue;
      if (isMoved || path !== word.value || command.isIndirect) return undefined;
      if (word.start === undefined || !source.startsWith(word.text, word.start)) return undefined;
      starts.add(word.start);
    }
  }
  const prefix = quoteForShell(`${slashed(folder)}/`);
  const lastFirst = [...starts].sort((a, b) => b - a);
  return isValid
    ? lastFirst.reduce((text, start) => text.slice(0, start) + prefix + text.slice(start), source)
    : undefined;
}
