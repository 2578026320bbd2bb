// What a deny or ask rule, or a hook's `if`, says about a command.
import { unique } from '../../../base/collections.ts';
import { changesNoFile, READING_PROGRAMS } from '../shell/looking.ts';
import { cmdletName } from '../shell/powershell-cmdlets.ts';
import { directCommands, type ShellCommand, type ShellScript } from '../shell/script.ts';
import { asWritten, wordValues, layersOf, literalWord, programOf } from '../shell/words.ts';
import { matchesParts } from '../wildcards.ts';
import type { Rule } from './rule.ts';

function singleSpaced(text: string): string {
  return text.replace(/[ \t]{2,}|\t/g, ' ');
}

/** The literal text around the wildcards of a Bash specifier. A command matches if it fits any one of them. */
function formsOf(written: string): string[][] {
  const specifier = singleSpaced(written);
  // Before a closing `:*`, another `*` is an ordinary character.
  if (specifier.endsWith(':*')) return [[specifier.slice(0, -2)], [`${specifier.slice(0, -2)} `, '']];
  const parts = specifier.trim().split(/(?<!\\)\*/);
  if (parts.length === 1) return [[specifier]];
  const literal = parts.map((part) => part.replaceAll('\\*', '*'));
  const [first = '', rest] = literal;
  return literal.length === 2 && rest === '' && first.endsWith(' ') ? [[first.slice(0, -1)], literal] : [literal];
}

export function matchesCommandText(specifier: string, text: string): boolean {
  return formsOf(specifier).some((parts) => matchesParts(parts, singleSpaced(text)));
}

/** The words with which every command matches, whatever follows them; undefined when there are none. */
export function prefixOf(specifier: string): string[] | undefined {
  const [, prefix] = /^([^*]*[^*\s:\\])[: ]?\*$/.exec(specifier) ?? [];
  const words = prefix?.split(' ') ?? [];
  const isPlain = words.length > 0 && words.every((word) => /^[\w@%+=:,./-]+$/.test(word)) && !words[0]?.includes('=');
  return isPlain ? words : undefined;
}

/** A command as written, with and without its variables, and each layer inside its wrappers, also without quotes. */
function commandSpellings({ assignments, words, hereString, powerShellTexts = [] }: ShellCommand): string[] {
  const layers = layersOf(words).flatMap((layer) => [asWritten(layer), wordValues(layer).join(' ')]);
  const fed = hereString === undefined ? [] : [`${asWritten(words)} <<< ${hereString}`];
  return [asWritten([...assignments, ...words]), ...fed, ...layers, ...powerShellTexts];
}

/** `/usr/bin/git push` is also `git push`. */
function spellingsByProgram({ words }: ShellCommand): string[] {
  return layersOf(words).map((layer) => [programOf(layer), ...wordValues(layer.slice(1))].join(' '));
}

/** Claude also tries a script that is one pipeline as a whole, so `curl * sh` covers `curl x | sh`. */
function wholePipeline(script: ShellScript): string[] {
  const direct = directCommands(script);
  const isPipeline = direct.every(({ pipedFrom }, index) => pipedFrom === direct[index - 1]);
  return isPipeline ? [direct.map(({ words }) => asWritten(words)).join(' | ')] : [];
}

const OPERATOR = /\s*(&&|\|\|?|;)\s*/g;

/** A specifier such as `curl * | sh` describes several commands together. */
function matchesSequence(specifier: string, { source, commands }: ShellScript): boolean {
  const spaced = (text: string): string =>
    text.replace(/\s+/g, ' ').replaceAll('|&', '|').replace(OPERATOR, ' $1 ').trim();
  const pipes = commands.flatMap(({ pipedFrom, words }) => (pipedFrom ? [[pipedFrom.words, words]] : []));
  const texts = [source, ...pipes.map((pipe) => pipe.map(asWritten).join(' | '))];
  return texts.some((text) => matchesCommandText(spaced(specifier), spaced(text)));
}

/** What Claude would see of a script with a syntax error, and more: the text between any two operators. */
function fragmentsOf(source: string): string[] {
  return source.split(/[\n;&|()`]/).map((part) => part.trim().replace(/^(\w+=\S*\s+)+/, ''));
}

/** Returns a function that tells whether a deny or ask specifier covers any command of a script. */
export function commandMatcher(script: ShellScript): (specifier: string) => boolean {
  const spellings = script.commands.flatMap((command) => [
    ...commandSpellings(command),
    ...spellingsByProgram(command),
  ]);
  const texts = unique(
    [...spellings, ...wholePipeline(script), ...(script.isValid ? [] : fragmentsOf(script.source))].map(singleSpaced),
  );
  return (specifier) =>
    formsOf(specifier).some((parts) => texts.some((text) => matchesParts(parts, text))) ||
    (/[|;]|&&/.test(specifier) && matchesSequence(specifier, script));
}

/**
 * A hook's `if`. Where it cannot tell, Claude runs the hook: when the program is not known, or when an argument is not
 * and the specifier says more than the program's name.
 */
export function meetsCommandCondition(specifier: string, script: ShellScript): boolean {
  const namesArguments = prefixOf(specifier)?.length !== 1;
  const isUnknown = ({ words }: ShellCommand): boolean =>
    words.some(({ isDynamic }, index) => isDynamic && (index === 0 || namesArguments));
  const fits = (command: ShellCommand): boolean =>
    commandSpellings(command).some((text) => matchesCommandText(specifier, text));
  return !script.isValid || directCommands(script).some((each) => isUnknown(each) || fits(each));
}

/**
 * Whether a specifier takes a reading program away whatever the file, as `cat:*` and `sed -n *` do. That only steers
 * Claude to its own Read, Grep and Glob tools. `cat .env` names a file, and `sed -i:*` covers no reading.
 * Only in PowerShell does a short name such as `sls` stand for a cmdlet.
 */
export function isSteering({ tool, specifier = '' }: Rule): boolean {
  const words = specifier.replace(/:?\*$/, '').trim().split(/ +/);
  const [program = '', ...rest] = words;
  const cmdlet = tool === 'PowerShell' || program.includes('-') ? cmdletName(program) : undefined;
  const isCmdlet = /^(Get-Content|Select-String|Get-ChildItem)$/.test(cmdlet ?? '');
  const isBlanket = specifier.endsWith('*') && rest.every((word) => /^(-[\w*-]*|\*|\.)$/.test(word));
  const isEndless = program === 'tail' && rest.some((word) => /^-(f|F|-follow)/.test(word));
  const reads = program.endsWith('awk') || changesNoFile(words.map(literalWord));
  return isBlanket && (isCmdlet || (READING_PROGRAMS.has(program) && reads && !isEndless));
}

/** Whether a `PowerShell(…)` specifier covers any of these commands. Letter case and aliases make no difference. */
export function matchesPowerShell(specifier: string, commands: ShellCommand[]): boolean {
  const pipelineTo = (command: ShellCommand, index: number): string =>
    (command.pipedFrom ? `${pipelineTo(command.pipedFrom, index)} | ` : '') + command.powerShellTexts?.[index];
  const texts = commands.flatMap(
    (command) => command.powerShellTexts?.flatMap((text, index) => [text, pipelineTo(command, index)]) ?? [],
  );
  const inFull = specifier.replace(/(?<=^|\| *)[\w%?-]+(?=$| |:\*)/g, (name) => cmdletName(name) ?? name);
  const plain = (text: string): string => text.toLowerCase().replaceAll('\\', '/');
  return texts.some((text) => [specifier, inFull].some((form) => matchesCommandText(plain(form), plain(text))));
}
