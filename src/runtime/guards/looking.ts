import { textChangesOf, type FileUse, filesNamedBy } from '../../claude/rules/shell/files.ts';
import { onlyLooks, readsOrSearches } from '../../claude/rules/shell/looking.ts';
import { knownInput, type ShellCommand, type ShellScript } from '../../claude/rules/shell/script.ts';
import { parsePatch } from '../tools/patch.ts';
import { appliesPatch } from '../tools/shell.ts';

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
