import type { ShellWord } from '../script.ts';

/** One argument of a cmdlet. A list such as `a,b` has several values. */
export interface Argument {
  values: ShellWord[];
  /** The name, if it is written as `-Name`. */
  parameter?: string;
}

/** The values of a cmdlet's parameters, by their names in lower case. A switch has none. */
export type Bound = Map<string, ShellWord[]>;

const SWITCHES =
  'recurse force raw append nonewline list quiet wait casesensitive simplematch allmatches notmatch noclobber passthru file directory name hidden whatif confirm verbose asbytestream';
const VALUED =
  'path literalpath pspath lp filepath destination newname value inputobject totalcount head first last tail skip pattern filter include exclude context depth encoding itemtype type delimiter readcount childpath property expandproperty attributes width erroraction ea warningaction outvariable';
const SYNONYMS: Record<string, string> = {
  literalpath: 'path',
  pspath: 'path',
  lp: 'path',
  filepath: 'path',
  inputobject: 'value',
  totalcount: 'first',
  head: 'first',
  tail: 'last',
  type: 'itemtype',
};

/**
 * Binds arguments as PowerShell does: by any start of a name, and the rest to `positional` in order. `own` lists the
 * parameters that take a value in this cmdlet alone.
 */
export function bindParameters(args: Argument[], positional: string[], own: string[] = []): Bound {
  const valued = [...positional, ...own, ...VALUED.split(' ')];
  const names = [...own, ...SWITCHES.split(' '), ...valued];
  const bound: Bound = new Map();
  const unnamed: ShellWord[][] = [];
  const rest = args.values();
  for (const { parameter, values } of rest) {
    if (parameter === undefined) {
      unnamed.push(values);
      continue;
    }
    const written = parameter.toLowerCase();
    const starts = (name: string): boolean => name.startsWith(written);
    const name = names.includes(written) ? written : (positional.find(starts) ?? names.find(starts) ?? written);
    const given = values.length === 0 && valued.includes(name) ? (rest.next().value?.values ?? []) : values;
    if (given[0]?.text.toLowerCase().endsWith('$false')) continue;
    bound.set(SYNONYMS[name] ?? name, given);
  }
  const open = positional.filter((name) => !bound.has(name));
  // What is left over goes to the last, as the words of `echo a b` and the files of a POSIX `rm a b` do.
  for (const [index, name] of open.entries()) {
    const values = unnamed.slice(index, index === open.length - 1 ? undefined : index + 1).flat();
    if (values.length > 0) bound.set(name, values);
  }
  return bound;
}
