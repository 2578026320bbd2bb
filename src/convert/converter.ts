// What a converter is handed, and what all of them use. A converter asks the target about its traits, and never a
// scope about its name.
import { cached, unique } from '../base/collections.ts';
import { type Json, scalarText } from '../base/json.ts';
import { keyId, valueAt } from '../codex/toml.ts';
import type { Neighbour, ConfigKey, Values, ConvertedScope } from '../model/converted.ts';
import type { Existing } from '../model/existing.ts';
import { type Notes, type SourceItem, itemOf } from '../model/item.ts';
import { note, type NoteCode, type Note } from '../model/notes/index.ts';
import type { Options } from '../model/options.ts';
import type { TomlValue } from '../model/output.ts';
import type { Places } from '../model/places.ts';
import type { ScopeSetup } from '../model/setup.ts';
import type { TargetTraits } from '../model/target.ts';

export type Converted = Partial<Values>;

export interface Context extends Circumstances {
  /** The items to convert: without those that are excluded, or that another project of a monorepo converts. */
  setup: ScopeSetup;
}

export interface Circumstances {
  target: TargetTraits;
  existing: Existing;
  /** This scope's, with the flags of this run. */
  options: Options;
  /** The scopes converted before this one, whose names it must not take. Shared output is handed none. */
  before: EarlierScopes;
  /** The ids of the items that gave up their name to some other project. */
  yieldedElsewhere: string[];
  /** In a monorepo: the projects around this one, outermost first, and the packages below it. */
  outer: Neighbour[];
  packages: Neighbour[];
  /** Absent for shared output, which depends on committed input alone. */
  person?: Person;
}

/** In the order of conversion. */
export interface EarlierScopes {
  project?: ConvertedScope;
  user?: ConvertedScope;
}

interface Person extends Places {
  /** The source paths of the project's files that this person has changed where git does not look. */
  hiddenEdits: string[];
}

/** Those of a scope that is converted by itself. */
export function standingAlone(target: TargetTraits, existing: Existing, options: Options = {}): Circumstances {
  return { target, existing, options, before: {}, yieldedElsewhere: [], outer: [], packages: [] };
}

export function earlierScopes({ before }: Context): ConvertedScope[] {
  return [before.project, before.user].filter((one) => one !== undefined);
}

/** The other scopes that hold wherever this output does. Output for every project can count on no one project. */
export function alongside({ target, before }: Context): EarlierScopes {
  return target.isEverywhere ? {} : before;
}

/** The same as a list, weakest first. */
export function scopesAlongside(context: Context): ConvertedScope[] {
  const { user, project } = alongside(context);
  return [user, project].filter((one) => one !== undefined);
}

/** The setups whose settings hold wherever this output does, weakest first. */
export function setupsFor(context: Context): ScopeSetup[] {
  return [...scopesAlongside(context).map((one) => one.setup), context.setup];
}

/** For what each item of a conversion needs, and takes a pass over the whole setup to find. */
export function oncePerContext<T>(find: (context: Context) => T): (context: Context) => T {
  const found = new WeakMap<Context, T>();
  return (context) => cached(found, context, () => find(context));
}

/** The words by which the skills of these setups can be called. */
export function skillWordsOf(setups: ScopeSetup[]): Set<string> {
  return new Set(setups.flatMap(({ skills }) => skills.map(({ name }) => name.slice(name.lastIndexOf(':') + 1))));
}

export const skillWordsFor = oncePerContext((context) => skillWordsOf(setupsFor(context)));

/** Output for one person in one project knows all that it meets. Any other serves many people or many projects. */
export function seesAll({ target }: Context): boolean {
  return !target.isShared && !target.isEverywhere;
}

/** What the user has set for a key of the config. A value that we wrote for another scope is not theirs. */
export function usersChoice(key: string[], { existing: { config, sharedKeys = [] } }: Context): Json | undefined {
  return sharedKeys.map(keyId).includes(keyId(key)) ? undefined : valueAt(config, key);
}

export function unlessChosen(key: string[], value: TomlValue, reason: string, context: Context): ConfigKey[] {
  return usersChoice(key, context) === undefined ? [{ key, value, reason }] : [];
}

/** An item that is not converted. Its notes say whether that is a loss. */
export function leftOut(source: SourceItem, ...notes: Notes): Converted {
  return { items: [itemOf(source, { outcome: 'manual', notes })] };
}

/** A note that lists these names, if there are any. */
export function listNote(code: NoteCode, names: string[]): Note | false {
  return names.length > 0 && note(code, names.join(', '));
}

/** A row of the table has no empty lists. */
export function unlessEmpty<T>(values: T[]): T[] | undefined {
  return values.length > 0 ? values : undefined;
}

export function sortedList(texts: string[]): string[] | undefined {
  return unlessEmpty(unique(texts).sort());
}

/** A switch in frontmatter, in each spelling that Claude accepts. */
export function flagOf(value: Json | undefined): boolean | undefined {
  const word = scalarText(value)?.toLowerCase() ?? '';
  if (['true', 'yes', 'on', '1'].includes(word)) return true;
  return ['false', 'no', 'off', '0'].includes(word) ? false : undefined;
}

/** A list in frontmatter, or a string split at the commas and spaces outside brackets: `Bash(git add:*), Read`. */
export function listField(value: Json | undefined): string[] {
  if (Array.isArray(value)) return value.flatMap(listField);
  const entries = [''];
  let depth = 0;
  for (const char of scalarText(value) ?? '') {
    if (char === '(' || char === '{') depth++;
    if (char === ')' || char === '}') depth = Math.max(0, depth - 1);
    if (depth === 0 && /[\s,]/.test(char)) entries.push('');
    else entries.push(entries.pop() + char);
  }
  return entries.filter(Boolean);
}
