import {
  filesOf,
  isReadOnly,
  knownInput,
  layersOf,
  programOf,
  unwrapped,
  type ShellCommand,
  type ShellScript,
} from '../../semantics/shell/index.ts';
import { appliesPatch } from '../tools/shell.ts';

const HARMLESS_WRAPPERS = new Set(['timeout', 'nice', 'command', 'xargs']);
const SEARCHES = new Set(['ls', 'rg', 'grep', 'find', 'tree']);
/** What `xargs` will add to a command. */
const UNKNOWN_WORD = { text: '', value: '', isDynamic: true, isPattern: false };

function onlyLooks({ assignments, words, outputFiles }: ShellCommand): boolean {
  if (outputFiles.some(({ value }) => value !== '/dev/null')) return false;
  // A variable such as PATH or GIT_PAGER decides which program runs.
  if (assignments.some(({ text }) => !/^(LC_ALL|LANG)=[\w.-]+$/.test(text))) return false;
  const wrappers = layersOf(words).map(([program]) => program?.value ?? '');
  if (wrappers.pop() === undefined) return true;
  const added = wrappers.includes('xargs') ? [UNKNOWN_WORD] : [];
  return wrappers.every((name) => HARMLESS_WRAPPERS.has(name)) && isReadOnly([...unwrapped(words), ...added]);
}

/** Whether a script changes nothing, but through patches, which are judged as the Write and Edit calls that they are. */
export function changesNothing({ commands, isValid }: ShellScript): boolean {
  const isKnownPatch = (command: ShellCommand): boolean =>
    appliesPatch(command) && command.words.length === 1 && knownInput(command) !== undefined;
  return isValid && commands.every((command) => onlyLooks(isKnownPatch(command) ? { ...command, words: [] } : command));
}

/** Whether a script does only what Claude's Read, Grep and Glob tools do. */
export function onlyViewsFiles(script: ShellScript): boolean {
  const viewsFiles = (command: ShellCommand): boolean => {
    const program = programOf(unwrapped(command.words));
    return SEARCHES.has(program) || (program !== 'cd' && filesOf(command).length > 0);
  };
  return changesNothing(script) && script.commands.some(viewsFiles);
}
