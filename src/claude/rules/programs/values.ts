// What is known of a program's values without running it, and the record of what it does to files.
import type { Json } from '../../../base/json.ts';
import type { Language } from './tokens.ts';

export type Value =
  /** A path is a text too. `flags` are those of a regular expression. */
  | { kind: 'text'; text: string; flags?: string }
  /** Only the outcome of a test decides a branch: a flag may be changed in a round that is not followed. */
  | { kind: 'constant'; value: number | boolean | null; isTested?: boolean }
  | ListValue
  | UnknownValue
  | { kind: 'handle'; path: Value; writes?: FileWrite[]; doubts: number }
  | { kind: 'function'; call(args: Value[], named?: Map<string, Value>): Value; wasCalled?: boolean }
  /** What the program does not define, by its dotted name: `os.path.join`. */
  | { kind: 'outside'; name: string };

/** With `keys` it is a dictionary. */
export interface ListValue {
  kind: 'list';
  items: Value[];
  keys?: Value[];
  /** The real one may have other items. */
  isPartial?: boolean;
  doubts: number;
}

interface UnknownValue {
  kind: 'unknown';
  /** What went into it. */
  from: Value[];
  /** It is one of `from`. */
  isChoice?: boolean;
  /** It is the text of this file, with nothing but the plain replacements that went into it. */
  file?: string;
  replacement?: Replacement;
  /** It is the parts of `from` between this text. */
  splitBy?: string;
  /** It is a part of this value, which changes with it. */
  owner?: UnknownValue;
}

export interface Replacement {
  from: string;
  to: string;
  isOnce?: boolean;
}

export interface FileWrite {
  isAppended: boolean;
  parts: Value[];
}

export interface Variable {
  value: Value;
}

export interface Surroundings {
  home?: string;
  /** The paths below a folder that fit a glob, from that folder. */
  find?(folder: string, glob: string): string[];
}

/** One reading of a program. */
export interface ProgramRun extends Surroundings {
  language: Language;
  /** What the interpreter gives it, such as `sys.argv`. */
  globals: Map<string, Value>;
  /** Where its `chdir`s lead. */
  folder: string;
  /** By path, in their order. */
  writes: Map<string, FileWrite[]>;
  read: Set<string>;
  removed: Set<string>;
  /** The paths that it looks at or makes up, whatever it then does with them. */
  named: Set<string>;
  /** The paths that a search of the disk gave it. */
  found: Set<string>;
  /** False once it does what is not followed here, or uses a file whose name is not known. */
  isUnderstood: boolean;
  /** For each open branch that may or may not be taken: what the variables held before it. */
  doubts: Map<Variable, Value>[];
  /** The work that is left for loops and calls, which multiply a program's length. */
  steps: number;
  /** A `continue` or a `return` skips what follows. */
  isLeaving?: boolean;
}

/** A program can double a text with every line. */
const MAX_TEXT_LENGTH = 1 << 22;
const MAX_CHOICES = 16;

/** A reading ends this far past its steps, even in a program without loops. */
const MAX_OVERRUN = 1_000_000;

export function spendSteps(run: ProgramRun, steps: number): void {
  run.steps -= steps;
  if (run.steps < -MAX_OVERRUN) throw new RangeError('The program takes too many steps to read.');
}

export function textValue(text: string): Value {
  return text.length > MAX_TEXT_LENGTH ? unknownValue() : { kind: 'text', text };
}

export function unknownValue(...from: (Value | undefined)[]): UnknownValue {
  return { kind: 'unknown', from: from.filter((value) => value !== undefined) };
}

export function choiceOf(...options: Value[]): Value {
  return { kind: 'unknown', from: options, isChoice: true };
}

export function listValue(run: ProgramRun, items: Value[], more?: Partial<ListValue>): ListValue {
  spendSteps(run, items.length);
  return { kind: 'list', items, doubts: run.doubts.length, ...more };
}

export function testedValue(value: boolean | undefined): Value {
  return value === undefined ? unknownValue() : { kind: 'constant', value, isTested: true };
}

export function truthOf(value: Value): boolean | undefined {
  return value.kind === 'constant' && value.isTested ? value.value === true : undefined;
}

export function knownText(value: Value | undefined): string | undefined {
  return value?.kind === 'text' ? value.text : undefined;
}

/** Each value that it may be. */
export function choicesIn(value: Value): Value[] {
  const found = [value];
  for (const one of found)
    if (one.kind === 'unknown' && one.isChoice && found.length < MAX_CHOICES) found.push(...one.from);
  return found.filter((one) => one.kind !== 'unknown' || !one.isChoice);
}

/** What `make` gives for the texts of these values, where all are known. */
export function fromTexts(values: Value[], make: (texts: string[]) => string): Value {
  const texts = values.map((one) =>
    one.kind === 'constant' && typeof one.value === 'number' ? `${one.value}` : knownText(one),
  );
  const length = texts.reduce((sum, text) => sum + (text?.length ?? Infinity), 0);
  return length <= MAX_TEXT_LENGTH ? textValue(make(texts as string[])) : { kind: 'unknown', from: values };
}

export function concatenated(values: Value[]): Value {
  // `+` shares the texts, where `join` would copy them.
  return fromTexts(values, (texts) => texts.reduce((all, text) => all + text, ''));
}

export function unknownPart(value: Value): UnknownValue {
  return { ...unknownValue(value), owner: value.kind === 'unknown' ? (value.owner ?? value) : undefined };
}

/** The item at a known place or key. */
export function itemAt(value: Value, key: Value): Value {
  if (value.kind === 'text') return unknownValue();
  if (value.kind !== 'list') return unknownPart(value);
  const { items, keys } = value;
  if (keys && key.kind === 'text')
    return items[keys.findLastIndex((one) => knownText(one) === key.text)] ?? unknownValue();
  if (key.kind === 'unknown' && items.length > 0 && items.length <= MAX_CHOICES) return choiceOf(...items);
  const isPlace = !keys && key.kind === 'constant' && typeof key.value === 'number';
  return (isPlace ? items.at(Number(key.value)) : undefined) ?? unknownValue(value);
}

/** Puts items into a list, a dictionary, or what was read from a file. */
export function addTo(run: ProgramRun, target: Value, added: ListValue): void {
  if (target.kind === 'unknown') {
    const whole = target.owner ?? target;
    whole.from.push(added);
    whole.file = undefined;
  }
  if (target.kind !== 'list' || run.steps < 0) return;
  target.isPartial ||= added.isPartial || run.doubts.length > target.doubts || !target.keys !== !added.keys;
  for (const [index, item] of added.items.slice().entries()) {
    target.items.push(item);
    target.keys?.push(added.keys?.[index] ?? unknownValue());
  }
}

export function setItem(run: ProgramRun, target: Value, key: Value, item: Value): void {
  const place =
    target.kind === 'list' && key.kind === 'text'
      ? (target.keys?.findIndex((one) => knownText(one) === key.text) ?? -1)
      : -1;
  if (target.kind !== 'list' || place < 0) return addTo(run, target, listValue(run, [item], { keys: [key] }));
  target.items[place] = run.doubts.length > target.doubts ? choiceOf(itemAt(target, key), item) : item;
}

/** Runs what may or may not happen. Afterwards a variable holds its earlier value or its new one. */
export function inDoubt(run: ProgramRun, work: () => void): void {
  const earlier = new Map<Variable, Value>();
  run.doubts.push(earlier);
  work();
  run.doubts.pop();
  run.isLeaving = false;
  for (const [variable, value] of earlier) {
    const now = variable.value;
    variable.value = value;
    setValue(run, variable, /^(text|constant|unknown)$/.test(now.kind) ? choiceOf(value, now) : now);
  }
}

export function setValue({ doubts }: ProgramRun, variable: Variable, value: Value): void {
  const earlier = doubts.at(-1);
  if (earlier && !earlier.has(variable)) earlier.set(variable, variable.value);
  variable.value = value;
}

/** Runs `work` for each item, or once for all that are not known. */
export function forEachItem(run: ProgramRun, all: Value, work: (item: Value, key: Value) => void): void {
  if (all.kind !== 'list') return inDoubt(run, () => work(unknownPart(all), unknownValue()));
  for (const [index, item] of all.items.slice().entries()) {
    if (run.steps-- < 0) return;
    const round = (): void => work(item, all.keys?.[index] ?? { kind: 'constant', value: index });
    if (all.isPartial) inDoubt(run, round);
    else round();
    run.isLeaving = false;
  }
}

/** Undefined unless all of it is known. */
export function knownJson(run: ProgramRun, value: Value, depth: number = 0): Json | undefined {
  if (value.kind === 'text') return value.text;
  if (value.kind === 'constant') return value.value;
  if (value.kind !== 'list' || value.isPartial || depth > 20 || (run.steps -= value.items.length) < 0) return undefined;
  const items = value.items.map((item) => knownJson(run, item, depth + 1));
  const keys = value.keys?.map(knownText);
  if ([...items, ...(keys ?? [])].includes(undefined)) return undefined;
  return keys ? Object.fromEntries(keys.map((key, index) => [key, items[index]])) : (items as Json[]);
}
