// Operations on texts and lists. Where a part is not known, the result keeps what went into it.
import { attempt } from '../../../base/errors.ts';
import { pathFrom } from '../shell/words.ts';
import { madePath } from './file-access.ts';
import {
  type Replacement,
  choiceOf,
  concatenated,
  forEachItem,
  fromTexts,
  itemAt,
  knownJson,
  knownText,
  listValue,
  unknownPart,
  testedValue,
  textValue,
  truthOf,
  unknownValue,
  type ProgramRun,
  type Value,
} from './values.ts';

/** A regular expression that is a plain text, but for its escapes. */
const PLAIN_REGEX = /^(?:[^\\^$.*+?()[\]{}|]|\\\W)*$/;
const MAX_COUNTED = 100;
const MAX_TESTED_LENGTH = 200;
const MAX_REPLACED_LENGTH = 1 << 24;

export function applied(work: Value, args: Value[]): Value {
  return work.kind === 'function' ? work.call(args) : unknownValue();
}

export function isOne(count: Value | undefined): boolean {
  return count?.kind === 'constant' && count.value === 1;
}

export function replacedIn(text: string, { from, to, isOnce }: Replacement): string {
  return isOnce ? text.replace(from, () => to) : text.replaceAll(from, () => to);
}

export function replaced(run: ProgramRun, text: Value, from: Value, given: Value, isOnce: boolean): Value {
  const to = given.kind === 'function' ? given.call([]) : given;
  if (from.kind !== 'text' || to.kind !== 'text') return unknownValue(text, to);
  const isPlain = from.flags === undefined || (PLAIN_REGEX.test(from.text) && !from.flags.includes('i'));
  const old = isPlain && from.flags !== undefined ? from.text.replace(/\\(\W)/g, '$1') : from.text;
  if (
    isPlain &&
    text.kind === 'text' &&
    (text.text.length / (old.length || 1)) * to.text.length < MAX_REPLACED_LENGTH
  ) {
    return textValue(replacedIn(text.text, { from: old, to: to.text, isOnce }));
  }
  const file = isPlain && text.kind === 'unknown' ? text.file : undefined;
  return { ...unknownValue(text), file, replacement: { from: old, to: to.text, isOnce } };
}

/** Python's `re.sub`. */
export function substituted(
  run: ProgramRun,
  text: Value,
  pattern: Value,
  to: Value | undefined,
  named: Map<string, Value>,
): Value {
  const regex =
    pattern.kind === 'text' ? { ...pattern, flags: named.has('flags') ? 'i' : (pattern.flags ?? '') } : pattern;
  const next = to?.kind === 'text' ? textValue(to.text.replaceAll('\\n', '\n')) : to;
  return replaced(run, text, regex, next ?? unknownValue(), isOne(named.get('count')));
}

/** `placeholder` has one group, for a name or a place. */
export function formatted(template: Value, placeholder: RegExp, args: Value[], named?: Map<string, Value>): Value {
  if (template.kind !== 'text') return unknownValue(template, ...args);
  const filled = (part: string, index: number): Value =>
    index % 2 === 0
      ? textValue(part)
      : (named?.get(part) ?? args[part ? Number(part) : (index - 1) / 2] ?? unknownValue());
  return concatenated(template.text.split(placeholder).map(filled));
}

export function dedented(text: string): string {
  const indents = text.match(/^[ \t]*(?=\S)/gm) ?? [];
  const least = indents.reduce((shortest, { length }) => Math.min(shortest, length), text.length);
  return text.replace(/^[ \t]+/gm, (indent) => indent.slice(least));
}

export function splitText(run: ProgramRun, text: Value, separator: Value | undefined): Value {
  const isPlain = !separator || (separator.kind === 'text' && separator.flags === undefined);
  if (text.kind !== 'text' || !isPlain || run.steps < 0)
    return { ...unknownValue(text), splitBy: isPlain ? knownText(separator) : undefined };
  const parts = separator?.kind === 'text' ? text.text.split(separator.text) : (text.text.match(/\S+/g) ?? []);
  return listValue(run, parts.map(textValue));
}

export function joinedItems(run: ProgramRun, list: Value, separator: Value): Value {
  const between = knownText(separator);
  // `split(a).join(b)` is a way to replace.
  const [whole, added] = list.kind === 'unknown' ? list.from : [];
  if (list.kind === 'unknown' && list.splitBy && list.splitBy !== between && whole && !added)
    return replaced(run, whole, textValue(list.splitBy), separator, false);
  if (list.kind !== 'list' || list.isPartial || between === undefined) return unknownValue(list);
  const joined = fromTexts(list.items.flatMap((item) => [separator, item]).slice(1), (texts) => texts.join(''));
  return joined.kind === 'text' ? joined : unknownValue(list);
}

export function dumpedJson(run: ProgramRun, data: Value, indent: Value | undefined): Value {
  const known = knownJson(run, data);
  const spaces = indent?.kind === 'constant' ? Number(indent.value) : undefined;
  return known === undefined ? unknownValue(data) : textValue(JSON.stringify(known, undefined, spaces));
}

export function itemsFrom(run: ProgramRun, all: Value, start: Value | undefined): Value {
  if (all.kind === 'list' && start?.kind === 'constant')
    return listValue(run, all.items.slice(Number(start.value)), { isPartial: all.isPartial });
  return all.kind === 'text' ? unknownValue() : unknownPart(all);
}

/** What `work` gives for each item, but for those that surely fail `test`. */
export function mapped(
  run: ProgramRun,
  all: Value,
  work: (item: Value, key: Value) => Value,
  test: (item: Value, key: Value) => Value = () => testedValue(true),
): Value {
  const result = listValue(run, [], { isPartial: all.kind !== 'list' || all.isPartial });
  forEachItem(run, all, (item, key) => {
    const passes = truthOf(test(item, key));
    result.isPartial ||= passes === undefined;
    if (passes !== false) result.items.push(work(item, key));
  });
  return result;
}

export function countedList(run: ProgramRun, bounds: Value[]): Value {
  const numbers = bounds.map((bound) => (bound.kind === 'constant' ? Number(bound.value) : NaN));
  const [start = 0, end = NaN] = numbers.length === 1 ? [0, ...numbers] : numbers;
  if (numbers.length > 2 || !(end - start <= MAX_COUNTED)) return unknownValue();
  return listValue(
    run,
    Array.from({ length: end - start }, (_, index) => ({ kind: 'constant', value: start + index })),
  );
}

/** A dictionary's `get`. */
export function itemOr(all: Value, key: Value, usual: Value | undefined): Value {
  const item = itemAt(all, key);
  return usual && all.kind === 'list' && item.kind === 'unknown' ? choiceOf(item, usual) : item;
}

export function anyHolds(outcomes: Value): Value {
  const truths = outcomes.kind === 'list' && !outcomes.isPartial ? outcomes.items.map(truthOf) : [undefined];
  return testedValue(truths.includes(true) || (truths.includes(undefined) ? undefined : false));
}

export function negated(outcome: Value): Value {
  const truth = truthOf(outcome);
  return testedValue(truth === undefined ? undefined : !truth);
}

function areEqual(one: Value, other: Value): Value {
  return testedValue(one.kind === 'text' && other.kind === 'text' ? one.text === other.text : undefined);
}

export function contains(run: ProgramRun, all: Value, part: Value): Value {
  if (all.kind === 'text' && part.kind === 'text') return testedValue(all.text.includes(part.text));
  if (all.kind !== 'list' || run.steps < 0) return unknownValue();
  return anyHolds(
    listValue(
      run,
      (all.keys ?? all.items).map((item) => areEqual(item, part)),
      { isPartial: all.isPartial },
    ),
  );
}

/** Only a pattern that cannot take long is tried, such as `\.tsx?$` on a file's name. */
export function fitsSimpleRegex(pattern: Value, text: string | undefined): boolean | undefined {
  if (pattern.kind !== 'text' || text === undefined || text.length + pattern.text.length > MAX_TESTED_LENGTH)
    return undefined;
  const isSimple =
    !/\)[*+{]/.test(pattern.text) && pattern.text.split(/[*+{]/).length <= 3 && pattern.text.split(/[?(]/).length <= 8;
  return isSimple ? attempt(() => new RegExp(pattern.text, pattern.flags).test(text)) : undefined;
}

/** What a sign between two values gives. */
export function operationResult(run: ProgramRun, sign: string, left: Value, right: Value): Value {
  switch (sign) {
    case '+':
    case '.':
      if (left.kind === 'list' && right.kind === 'list' && run.steps > 0)
        return listValue(run, left.items.concat(right.items), { isPartial: left.isPartial || right.isPartial });
      return left.kind === 'constant' && right.kind === 'constant' ? unknownValue() : concatenated([left, right]);
    case '/':
      return madePath(run, [left, right], (parts) => parts.reduce(pathFrom));
    case '%':
      return formatted(left, /%()[sd]/, right.kind === 'list' ? right.items : [right]);
    case '==':
    case '===':
    case 'eq':
      return areEqual(left, right);
    case '!=':
    case '!==':
    case 'ne':
      return negated(areEqual(left, right));
    case 'in':
      return contains(run, right, left);
    case 'and':
    case '&&':
      return negated(anyHolds(listValue(run, [negated(left), negated(right)])));
    case 'or':
    case '||':
    case '??':
      if (left.kind === 'text' && left.text !== '') return left;
      return left.kind === 'unknown' && right.kind !== 'constant'
        ? choiceOf(left, right)
        : anyHolds(listValue(run, [left, right]));
    case '=~': {
      const [from, to] = right.kind === 'list' ? right.items : [];
      return from?.kind === 'text' && to ? replaced(run, left, from, to, !from.flags?.includes('g')) : left;
    }
    default:
      return unknownValue(left, right);
  }
}
