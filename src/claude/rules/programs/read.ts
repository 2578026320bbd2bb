// What an inline program says that it does to files.
import { unique } from '../../../base/collections.ts';
import { byNames, pathFrom } from '../shell/words.ts';
import { commonSpans, gapsBetween, joinedSpans, type Span } from '../spans.ts';
import { couldBePath, noteRead, noteWrite } from './file-access.ts';
import { followBlock } from './follow.ts';
import type { InlineProgram } from './launch.ts';
import { scanProgram, type ScannedProgram } from './tokens.ts';
import {
  concatenated,
  knownJson,
  knownText,
  listValue,
  textValue,
  unknownValue,
  type FileWrite,
  type ProgramRun,
  type Replacement,
  type ListValue,
  type Surroundings,
  type Value,
} from './values.ts';

/** All paths start from the folder that the program starts in. */
export interface ProgramEffects {
  changes: ProgramChange[];
  /** The files that it opens by name. */
  read: string[];
  removed: string[];
  /** Where it does more than can be followed: all that it names and that may be a file. */
  mentioned: string[];
  /** Its strings and comments that name none of its files, in order. None unless all that it does is to edit. */
  dataSpans: Span[];
  /** The dots of its method calls, by which `json.dump(` reads as a file's name. None if it also removes a file. */
  callDots: Span[];
}

/** One writing of a file. */
export interface ProgramChange {
  path: string;
  isAppended: boolean;
  /** A search of the disk gave the path. */
  isFound: boolean;
  /** All that is written, where the program spells it out. */
  text?: string;
  /** Otherwise the parts that it spells out. Text that is only added replaces nothing. */
  replacements: Replacement[];
  /** The text is that of this file, with those replacements and no other change. */
  copyOf?: string;
  /** The program has read the file, so it expects one to be there. */
  isRead: boolean;
}

/** Enough for a loop over some thousand files. */
const MAX_STEPS = 300_000;
const CONSTANTS = { True: true, true: true, False: false, false: false, None: null, null: null, nil: null };

export function readProgram(program: InlineProgram, surroundings: Surroundings = {}): ProgramEffects {
  const { language, source } = program;
  const run: ProgramRun = {
    ...surroundings,
    language,
    globals: new Map(),
    folder: '.',
    writes: new Map(),
    read: new Set(),
    removed: new Set(),
    named: new Set(),
    found: new Set(),
    // Ruby and Perl have too many ways to start a command.
    isUnderstood: language === 'python' || language === 'javascript',
    doubts: [],
    steps: MAX_STEPS,
  };
  let prose: ScannedProgram['prose'] = [];
  try {
    const scanned = scanProgram(source, language);
    prose = scanned.prose;
    setGlobals(run, program);
    followBlock({ run, variables: new Map(), call: {} }, scanned.tokens);
  } catch (error) {
    // It takes too many steps, or thousands of nested brackets overflow the stack.
    if (!(error instanceof RangeError)) throw error;
    run.isUnderstood = false;
  }

  const isUnderstood = run.isUnderstood && run.steps >= 0;
  run.steps = MAX_STEPS;
  const changes = [...run.writes].flatMap(([path, writes]) => {
    const seen = new Set<Value>();
    return writes.map((write) => changeOfWrite(run, path, write, seen));
  });
  const texts = [
    ...prose.flatMap(({ text, isComment }) => (isComment ? [] : text)),
    ...program.args.map(({ value }) => value),
  ];
  const spelt = texts.filter(couldBePath).map((text) => pathFrom(run.folder, text));
  const isEdit = isUnderstood && changes.length > 0;
  return {
    changes,
    read: [...run.read].filter((path) => !run.found.has(path)),
    removed: [...run.removed],
    mentioned: isUnderstood ? [] : unique([...run.named, ...spelt, ...run.found]),
    dataSpans: isEdit ? spansOfData(prose, run.named) : [],
    callDots: isEdit && run.removed.size === 0 ? dotsOfCalls(source, prose) : [],
  };
}

function setGlobals(run: ProgramRun, { args, environment, editsInPlace }: InlineProgram): void {
  const given = args.flatMap(({ value, isDynamic, isPattern }) => {
    if (isDynamic) return unknownValue();
    return (isPattern ? (run.find?.('.', value) ?? [value]) : [value]).map(textValue);
  });
  const settings = environment.flatMap(({ value, isDynamic }) => (isDynamic ? [] : [/^(\w+)=(.*)/s.exec(value) ?? []]));
  const variables = [['', 'HOME', run.home], ['', 'PWD', '.'], ...settings].filter(
    ([, , value]) => value !== undefined,
  );
  const keys = variables.map(([, name = '']) => textValue(name));
  const values: Record<string, Value> = {
    'sys.argv process.argv Bun.argv ARGV $ARGV': listValue(run, given),
    'os.environ process.env ENV': listValue(
      run,
      variables.map(([, , value = '']) => textValue(value)),
      { keys, isPartial: true },
    ),
    '__dirname import.meta.dirname': textValue('.'),
    __file__: textValue('<stdin>'),
    'os.sep path.sep': textValue('/'),
  };
  run.globals = byNames(values);
  for (const [name, value] of Object.entries(CONSTANTS)) run.globals.set(name, { kind: 'constant', value });
  for (const file of editsInPlace ? given : []) noteWrite(run, file, unknownValue(noteRead(run, file)), false);
}

function changeOfWrite(
  run: ProgramRun,
  path: string,
  { isAppended, parts }: FileWrite,
  seen: Set<Value>,
): ProgramChange {
  const whole = parts.length === 1 && parts[0] ? parts[0] : concatenated(parts);
  const text = knownText(whole);
  return {
    path,
    isAppended,
    isFound: run.found.has(path),
    text,
    replacements: text === undefined ? statedIn(run, whole, seen) : [],
    copyOf: whole.kind === 'unknown' ? whole.file : undefined,
    isRead: run.read.has(path),
  };
}

/** The replacements that went into a text, in their order, and then all the pieces that were added to it. */
function statedIn(run: ProgramRun, whole: Value, seen: Set<Value>): Replacement[] {
  const replacements: Replacement[] = [];
  const pieces: string[] = [];
  const pending = [whole];
  // From the last step back to the first.
  for (let value = pending.pop(); value && run.steps-- > 0; value = pending.pop()) {
    if (seen.has(value)) continue;
    seen.add(value);
    if (value.kind === 'text' && /\w/.test(value.text)) pieces.push(value.text);
    if (value.kind === 'unknown' && value.replacement) replacements.push(value.replacement);
    const inner = value.kind === 'unknown' ? value.from : value.kind === 'list' ? entriesAsText(run, value) : [];
    for (const one of inner) pending.push(one);
  }
  const added = pieces
    .reverse()
    .reduce((all, piece) => (/^\n?$/.test(all.slice(-1)) ? all + piece : `${all}\n${piece}`), '');
  return [...replacements.reverse(), ...(added ? [{ from: '', to: added }] : [])];
}

/** A guard that looks for secrets needs the key beside its value. */
function entriesAsText(run: ProgramRun, { items, keys }: ListValue): Value[] {
  return items.map((item, index) => {
    const key = knownText(keys?.[index]);
    const known = key === undefined ? undefined : knownJson(run, item);
    return known === undefined ? item : textValue(`${JSON.stringify(key)}: ${JSON.stringify(known)}`);
  });
}

function spansOfData(prose: ScannedProgram['prose'], paths: Set<string>): Span[] {
  const namesIn = (text: string): string[] => text.match(/[^\s/\\%{}*]+/g) ?? [];
  const used = new Set(
    [...paths].flatMap(namesIn).flatMap((name) => [name, ...name.split(/(?=\.)/), ...name.split(/[._-]/)]),
  );
  const namesFile = (text: string): boolean =>
    namesIn(text)[/\s/.test(text) ? 'every' : 'some']((name) => used.has(name));
  return prose
    .filter(({ text, isComment }) => text.trim() !== '' && (isComment || !namesFile(text)))
    .map(({ start, end }) => ({ start, end }));
}

function dotsOfCalls(source: string, prose: Span[]): Span[] {
  const dots = [...source.matchAll(/\.(?=\w+\()/g)].map(({ index }) => ({ start: index, end: index + 1 }));
  return commonSpans(dots, gapsBetween(joinedSpans(prose)));
}
