// Which commands only look at files, and so do the work of Claude's Read, Grep and Glob tools.
import { filesOf } from './files.ts';
import { hasOption, programOf, splitArguments } from './options.ts';
import { isReadOnly } from './read-only.ts';
import { literalWord, valuesOf, type ShellCommand, type ShellScript, type ShellWord } from './script.ts';
import { searchOf } from './searches.ts';
import { awkLineCondition } from './sed-and-awk.ts';
import { layersOf, SHELLS, unwrapped } from './wrappers.ts';

const READERS = 'cat tac nl head tail sed awk gawk less more bat batcat grep egrep fgrep rg find fd fdfind ls tree';
/** The programs that Claude's own tools replace. */
export const READING_PROGRAMS = new Set(READERS.split(' '));
/** What these print still holds the lines that they were given. */
const FILTERS = new Set(`${READERS} cut sort uniq tr rev fold fmt column pr expand jq tee base64 xxd od`.split(' '));
const HARMLESS_WRAPPERS = new Set(['timeout', 'nice', 'command', 'xargs']);
/** What `xargs` will add to a command. */
const UNKNOWN_WORD = { ...literalWord(''), isDynamic: true };

/** A command, and those that its output passes through. */
export function pipelineFrom(command: ShellCommand): ShellCommand[] {
  const pipeline = [command];
  for (let next = command.pipedTo; next; next = next.pipedTo) pipeline.push(next);
  return pipeline;
}

/** False where the lines go into a file, a count or another program, as they would in Claude's Bash tool. */
export function showsLines(command: ShellCommand): boolean {
  const pipeline = pipelineFrom(command);
  return !pipeline.at(-1)?.stdout && pipeline.slice(1).every(({ words }) => FILTERS.has(programOf(unwrapped(words))));
}

/** Claude's own list of read-only commands, and the readers that it has no need of. */
export function changesNoFile(words: ShellWord[]): boolean {
  const [program = '', ...values] = valuesOf(words);
  const args = words.slice(1);
  if (isReadOnly(words)) return true;
  if (args.some(({ isDynamic }) => isDynamic)) return false;
  if (program === 'awk' || program === 'gawk') return awkLineCondition(args) !== undefined;
  if (program === 'fd' || program === 'fdfind') return !hasOption(splitArguments(args), '-x -X --exec --exec-batch');
  if (['less', 'more', 'bat', 'batcat'].includes(program)) return values.every((value) => !/^[-+]/.test(value));
  if (program === 'set') return values.every((value) => /^(-[euo]+|pipefail)$/.test(value));
  // The inner script's commands are judged by themselves.
  return SHELLS.has(program.replace(/^(\/usr)?\/bin\//, '')) && /^(-l )?-l?c$/.test(values.slice(0, -1).join(' '));
}

/** Whether one command of a script changes nothing. */
export function onlyLooks({ assignments, words, outputFiles }: ShellCommand, script: ShellScript): boolean {
  if (outputFiles.some(({ value }) => value !== '/dev/null')) return false;
  const isHarmless = (assignment: ShellWord): boolean =>
    /^(LC_ALL|LANG)=[\w.-]+$/.test(assignment.text) || (words.length === 0 && isOwnConstant(assignment, script));
  if (!assignments.every(isHarmless)) return false;
  const wrappers = layersOf(words).map(([program]) => program?.value ?? '');
  if (wrappers.pop() === undefined) return true;
  const added = wrappers.includes('xargs') ? [UNKNOWN_WORD] : [];
  return wrappers.every((name) => HARMLESS_WRAPPERS.has(name)) && changesNoFile([...unwrapped(words), ...added]);
}

/** A variable such as PATH decides which program runs, and one that is set twice may hold either value. */
function isOwnConstant({ text }: ShellWord, { commands }: ShellScript): boolean {
  const [start] = /^(?!path=)([a-z]\w*|[A-Z]|FILES?|DIR|ROOT)=/.exec(text) ?? [];
  const all = commands.flatMap(({ assignments }) => assignments);
  return start !== undefined && all.every((other) => other.text === text || !other.text.startsWith(start));
}

/** The commands of a script that print known files or search results for the model, and do nothing else. */
export function plainLooks(script: ShellScript): Set<ShellCommand> {
  const isPlain = (command: ShellCommand): boolean => {
    const words = unwrapped(command.words);
    const isEndless = programOf(words) === 'tail' && hasOption(splitArguments(words), '-f -F --follow');
    const hidesFiles = words.some(({ isDynamic }) => isDynamic) || valuesOf(command.words).includes('xargs');
    return onlyLooks(command, script) && !isEndless && !hidesFiles && !command.isCaptured;
  };
  const pipelines = script.isValid ? script.commands.filter(readsOrSearches).map(pipelineFrom) : [];
  const isShown = (pipeline: ShellCommand[]): boolean => pipeline.every(isPlain) && !pipeline.at(-1)?.stdout;
  return new Set(pipelines.filter(isShown).flat());
}

export function readsOrSearches(command: ShellCommand): boolean {
  const isListing = ['ls', 'tree'].includes(programOf(unwrapped(command.words)));
  return isListing || searchOf(command) !== undefined || filesOf(command).some(({ access }) => access === 'show');
}
