import { layersOf, programOf, type ShellCommand, type ShellScript, type ShellWord } from '../shell/index.ts';
import { matchesParts } from './rule.ts';

/** The literal text around the wildcards of a Bash specifier. A command matches if it fits any one of them. */
function formsOf(specifier: string): string[][] {
  // Before a closing `:*`, another `*` is an ordinary character.
  if (specifier.endsWith(':*')) return [[specifier.slice(0, -2)], [`${specifier.slice(0, -2)} `, '']];
  const parts = specifier.trim().split(/(?<!\\)\*/);
  if (parts.length === 1) return [[specifier]];
  const literal = parts.map((part) => part.replaceAll('\\*', '*'));
  const [first = '', rest] = literal;
  return literal.length === 2 && rest === '' && first.endsWith(' ') ? [[first.slice(0, -1)], literal] : [literal];
}

export function matchesCommandText(specifier: string, text: string): boolean {
  return formsOf(specifier).some((parts) => matchesParts(parts, text));
}

/** The words with which every command matches, whatever follows them; undefined when there are none. */
export function prefixOf(specifier: string): { words: string[]; isWholeRule: boolean } | undefined {
  const [, prefix, ending] = /^([^*]*[^*\s:\\])(:\*| \*|\*)$/.exec(specifier) ?? [];
  const words = prefix?.split(' ') ?? [];
  const isPlain = words.length > 0 && words.every((word) => /^[\w@%+=:,./-]+$/.test(word)) && !words[0]?.includes('=');
  return isPlain ? { words, isWholeRule: ending !== '*' } : undefined;
}

export function textOf(words: ShellWord[]): string {
  return words.map(({ text }) => text).join(' ');
}

/** A command as written, with and without its variables, and each layer inside its wrappers, also without quotes. */
export function spellingsOf({ assignments, words }: ShellCommand): string[] {
  const layers = layersOf(words).flatMap((layer) => [textOf(layer), layer.map(({ value }) => value).join(' ')]);
  return [textOf([...assignments, ...words]), ...layers];
}

/** `/usr/bin/git push` is also `git push`. */
function spellingsByProgram({ words }: ShellCommand): string[] {
  return layersOf(words).map((layer) => [programOf(layer), ...layer.slice(1).map(({ value }) => value)].join(' '));
}

const OPERATOR = /\s*(&&|\|\||[|;])\s*/g;

/** A specifier such as `curl * | sh` describes several commands together. */
function matchesSequence(specifier: string, source: string, { commands }: ShellScript): boolean {
  const spaced = (text: string): string => text.replace(/\s+/g, ' ').replace(OPERATOR, ' $1 ').trim();
  const pipes = commands.flatMap(({ pipedFrom, words }) => (pipedFrom ? [[pipedFrom.words, words]] : []));
  const texts = [source, ...pipes.map((pipe) => pipe.map(textOf).join(' | '))];
  return texts.some((text) => matchesCommandText(spaced(specifier), spaced(text)));
}

/** What Claude would see of a script with a syntax error, and more: the text between any two operators. */
function fragmentsOf(source: string): string[] {
  return source.split(/[\n;&|()`]/).map((part) =>
    part
      .trim()
      .replace(/^(\w+=\S*\s+)+/, '')
      .replace(/\s+/g, ' '),
  );
}

/** Returns a function that gives the commands of a script that a deny or ask specifier covers, or undefined for none. */
export function commandMatcher(source: string, script: ShellScript): (specifier: string) => ShellCommand[] | undefined {
  const spelled = script.commands.map((command) => ({
    command,
    texts: [...new Set([...spellingsOf(command), ...spellingsByProgram(command)])],
  }));
  const fragments = script.isValid ? [] : fragmentsOf(source);
  return (specifier) => {
    const forms = formsOf(specifier);
    const fits = (text: string): boolean => forms.some((parts) => matchesParts(parts, text));
    const found = spelled.filter(({ texts }) => texts.some(fits)).map(({ command }) => command);
    if (found.length > 0) return found;
    const isSequence = /[|;]|&&/.test(specifier) && matchesSequence(specifier, source, script);
    return isSequence || fragments.some(fits) ? [] : undefined;
  };
}

/**
 * A hook's `if`. Where it cannot tell, Claude runs the hook: when the program is not known, or when an argument is not
 * and the specifier says more than the program's name.
 */
export function meetsCommandCondition(specifier: string, script: ShellScript): boolean {
  const namesArguments = prefixOf(specifier)?.words.length !== 1;
  const isUnknown = ({ words }: ShellCommand): boolean =>
    words.some(({ isDynamic }, index) => isDynamic && (index === 0 || namesArguments));
  const fits = (command: ShellCommand): boolean =>
    spellingsOf(command).some((text) => matchesCommandText(specifier, text));
  return !script.isValid || script.commands.some((each) => !each.isIndirect && (isUnknown(each) || fits(each)));
}
