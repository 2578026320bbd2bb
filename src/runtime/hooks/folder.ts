// Claude's hooks follow its `cd`. Codex gives each command a folder instead.
import { isAbsolute, join } from 'node:path';
import { realPathOf, statOf } from '../../base/disk.ts';
import { slashed, isWithin } from '../../base/paths.ts';
import { parseShell } from '../../claude/rules/shell/bash.ts';
import { quoteForShell, unwrapped } from '../../claude/rules/shell/words.ts';
import { PROGRAM_FILE } from '../../model/table/guards.ts';
import type { Invocation } from '../open/invocation.ts';
import type { Selected } from './select.ts';

/**
 * The hook as it runs for a command with a folder of its own. Its scripts are still taken from its usual folder: it
 * would fail without them, and a file of the same name in the other folder could be the model's.
 */
export function inCommandFolder({ payload, projectDir, startDir }: Invocation, selected: Selected): Selected {
  const { hook, cwd: usual } = selected;
  const { handler } = hook;
  if (payload.tool_name !== 'Bash' || handler.type !== 'command') return selected;
  const cwd = realPathOf(payload.cwd);
  // Claude's shell goes back to the project when a command leaves it.
  const isInProject = isWithin(cwd, projectDir);
  if (cwd === startDir || cwd === usual || !isInProject || !statOf(cwd)?.isDirectory()) return selected;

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
    ? selected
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
