// Follows a program's statements and expressions as far as their values are known. Nothing is run, and what cannot be
// made out gives a value that is not known.
import { noteOpen, noteWrite } from './file-access.ts';
import { callMethod, callValue, noteUse, outsideValue, propertyOf, type CallArguments } from './library.ts';
import {
  assignName,
  assignPattern,
  followImport,
  importedModule,
  innerScope,
  valueOfName,
  variableIn,
  type NameScope,
} from './names.ts';
import { itemsFrom, mapped, negated, operationResult } from './operations.ts';
import { cutTokens, itemsOfGroup, spellingOf, splitTokens, type ProgramToken } from './tokens.ts';
import {
  addTo,
  choiceOf,
  concatenated,
  forEachItem,
  inDoubt,
  itemAt,
  knownText,
  listValue,
  setItem,
  spendSteps,
  testedValue,
  textValue,
  truthOf,
  unknownValue,
  type Value,
} from './values.ts';

const DECLARATION = /^(const|let|var|my|our|local)$/;
const DEFINES_FUNCTION = /^(def|function|sub)$/;
/** These change nothing about what follows them. */
const FILLER = /^(await|async|new|export|assert|raise|throw|del|delete|pass|typeof|void|\*\*?|\.\.\.)$/;
const BRANCH = /^(if|elif|elsif|else|unless|while|try|except|catch|finally|do|begin|switch|case|class)$/;
/** From the loosest to the tightest. */
const OPERATORS = [
  ['or', '||', '??'],
  ['and', '&&'],
  ['not'],
  ['==', '===', '!=', '!==', 'in', 'is', 'eq', 'ne', '<', '>', '<=', '>='],
  ['+', '-'],
  ['/', '%', '*'],
];
const MAX_CALL_DEPTH = 20;

export function followBlock(scope: NameScope, tokens: ProgramToken[]): Value {
  const statements = splitTokens(tokens, ';').map(withoutFillers);
  // JavaScript may call a function above its definition.
  for (const one of statements) if (one[0]?.text === 'function') followStatement(scope, one, undefined);
  let last: Value = unknownValue();
  for (const one of statements)
    if (one.length > 0 && !scope.run.isLeaving) last = followStatement(scope, one, truthOf(last));
  return last;
}

function withoutFillers(tokens: ProgramToken[]): ProgramToken[] {
  return FILLER.test(tokens[0]?.text ?? '') ? withoutFillers(tokens.slice(1)) : tokens;
}

/** A branch gives whether it or one before it was taken, which the next gets as `wasTaken`. */
function followStatement(scope: NameScope, tokens: ProgramToken[], wasTaken: boolean | undefined): Value {
  const { run } = scope;
  const [{ text: keyword } = { text: '' }, ...rest] = tokens;
  if (BRANCH.test(keyword)) return followBranch(scope, keyword, rest, wasTaken);
  if (keyword === 'for' || keyword === 'foreach') followLoop(scope, ...headerAndBody(scope, withoutFillers(rest)));
  else if (DEFINES_FUNCTION.test(keyword)) assignName(scope, spellingOf(rest[0]), functionIn(scope, rest), true);
  else if ((keyword === 'import' && rest[0]?.text !== '(') || keyword === 'from') followImport(scope, tokens);
  else if (keyword === 'global' || keyword === 'nonlocal') {
    for (const name of rest.map(spellingOf))
      scope.variables.set(name, variableIn(scope.outer, name) ?? { value: unknownValue() });
  } else if (keyword === 'with') {
    const [header, body] = headerAndBody(scope, rest);
    for (const [opened, name = []] of splitTokens(header, ',').map((part) => cutTokens(part, 'as')))
      assignPattern(scope, name, valueOfExpression(scope, opened), false);
    followBlock(scope, body);
  } else if (/^(return|continue|break)$/.test(keyword)) {
    if (rest.length > 0) scope.call.result = valueOfTuple(scope, rest);
    run.isLeaving = true;
  } else if (run.language === 'javascript') {
    const isDeclared = DECLARATION.test(keyword);
    for (const part of splitTokens(isDeclared ? rest : tokens, ',')) followAssignment(scope, part, isDeclared);
  } else return followAssignment(scope, DECLARATION.test(keyword) ? rest : tokens, DECLARATION.test(keyword));
  return unknownValue();
}

function headerAndBody({ run }: NameScope, tokens: ProgramToken[]): [ProgramToken[], ProgramToken[]] {
  const [head, last] = [tokens[0], tokens.at(-1)];
  if (run.language === 'javascript' && head?.text === '(')
    return [itemsOfGroup(head), tokens[1]?.text === '{}' ? itemsOfGroup(tokens[1]) : tokens.slice(1)];
  return last?.text === '{}' ? [tokens.slice(0, -1), itemsOfGroup(last)] : [[], tokens];
}

function blockScope(scope: NameScope): NameScope {
  return scope.run.language === 'python' ? scope : innerScope(scope);
}

function followBranch(scope: NameScope, keyword: string, rest: ProgramToken[], wasTaken: boolean | undefined): Value {
  if (keyword === 'else' && rest[0]?.text === 'if') return followBranch(scope, 'elif', rest.slice(1), wasTaken);
  const isReached = keyword.startsWith('el') ? truthOf(negated(testedValue(wasTaken))) : true;
  if (isReached === false) return testedValue(true);
  scope.run.isUnderstood &&= keyword !== 'class';
  const [header, body] = keyword === 'else' && rest[0]?.text !== '{}' ? [[], rest] : headerAndBody(scope, rest);
  const test = /^(except|catch)$/.test(keyword) ? unknownValue() : valueOfExpression(scope, header);
  const holds = keyword === 'else' || (keyword.endsWith('if') ? truthOf(test) : undefined);
  if (holds && isReached) followBlock(blockScope(scope), body);
  else if (holds !== false) inDoubt(scope.run, () => followBlock(blockScope(scope), body));
  return testedValue(holds || (isReached ? holds : undefined));
}

function followLoop(scope: NameScope, header: ProgramToken[], body: ProgramToken[]): void {
  const [names, source, word] = cutTokens(
    header.filter(({ text }) => !DECLARATION.test(text)),
    'in',
    'of',
  );
  const listed = scope.run.language === 'perl' ? names.splice(-1) : source;
  // A loop that counts has no list, and its counter is not known.
  if (!listed) followBlock(scope, names);
  const all = listed ? valueOfTuple(scope, listed) : unknownValue();
  forEachItem(scope.run, all, (item, key) => {
    const inner = blockScope(scope);
    assignPattern(inner, names, word === 'in' && all.kind === 'list' && all.keys ? key : item, true);
    followBlock(inner, body);
  });
}

function followAssignment(scope: NameScope, tokens: ProgramToken[], isDeclared: boolean): Value {
  const { run } = scope;
  const [target, source, sign] = cutTokens(tokens, '=', '+=', '.=', '/=', '|=', '=~', '=>', 'lambda');
  if (isDeclared && !source) assignPattern(scope, tokens, unknownValue(), true);
  if (!source || sign === '=>' || sign === 'lambda') return valueOfTuple(scope, tokens);
  spendSteps(run, tokens.length >> 2);
  const given = followAssignment(scope, source, false);
  const last = target.at(-1);
  const isItem = last?.text === '[' || target.at(-2)?.text === '.';
  if (last && isItem && target.length > 1 && !target.some(({ text }) => text === ',' || text === ':')) {
    const key = last.type === 'group' ? valueOfExpression(scope, last.items) : textValue(spellingOf(last));
    setItem(run, valueOfExpression(scope, target.slice(0, last.type === 'group' ? -1 : -2)), key, given);
  } else {
    const value =
      sign === '='
        ? given
        : operationResult(run, sign === '=~' ? sign : (sign?.[0] ?? ''), valueOfExpression(scope, target), given);
    assignPattern(scope, target, value, isDeclared);
  }
  return given;
}

/** `tokens` hold its parameters in brackets, and then its block. */
function functionIn(scope: NameScope, tokens: ProgramToken[]): Value {
  const body = itemsOfGroup(tokens.find(({ text }) => text === '{}'));
  return functionValue(scope, itemsOfGroup(tokens.find(({ text }) => text === '(')), (inner) =>
    followBlock(inner, body),
  );
}

function functionValue(scope: NameScope, parameters: ProgramToken[], body: (inner: NameScope) => Value): Value {
  const { run } = scope;
  let depth = 0;
  const value: Value & { kind: 'function' } = {
    kind: 'function',
    call(args, named) {
      value.wasCalled = true;
      if (run.steps-- < 0 || depth >= MAX_CALL_DEPTH) return unknownValue();
      const inner = innerScope(scope, {});
      for (const [index, parameter] of splitTokens(parameters, ',').entries()) {
        const [pattern, usual = []] = cutTokens(parameter, '=');
        const isRest = /^(\*|\.\.\.)$/.test(pattern[0]?.text ?? '') && pattern.length > 1;
        const given = isRest ? listValue(run, args.slice(index)) : (named?.get(spellingOf(pattern[0])) ?? args[index]);
        assignPattern(
          inner,
          cutTokens(withoutFillers(pattern), ':')[0],
          given ?? valueOfExpression(inner, usual),
          true,
        );
      }
      depth++;
      const last = body(inner);
      depth--;
      run.isLeaving = false;
      return inner.call.result ?? last;
    },
  };
  return value;
}

function valueOfTuple(scope: NameScope, given: ProgramToken[]): Value {
  const tokens = /^(ruby|perl)$/.test(scope.run.language) ? withBrackets(given) : given;
  const isTuple = tokens[0]?.text !== 'lambda' && tokens.some(({ text }) => text === ',' || text === 'for');
  return isTuple ? valueOfItems(scope, tokens, false) : valueOfExpression(scope, tokens);
}

/** Ruby and Perl may leave out those of a call. */
function withBrackets(tokens: ProgramToken[]): ProgramToken[] {
  const isCalled = ({ type, text }: ProgramToken, next?: ProgramToken): boolean =>
    (type === 'name' || text === 'open' || text === 'print') &&
    (next?.type === 'name' || next?.type === 'string' || next?.text === 'my');
  const start = tokens.findIndex((token, index) => isCalled(token, tokens[index + 1])) + 1;
  if (start === 0) return tokens;
  const [items] = cutTokens(tokens.slice(start), 'or', 'and', 'if', 'unless', '{}');
  return [...tokens.slice(0, start), { type: 'group', text: '(', items }, ...tokens.slice(start + items.length)];
}

/** A list, a dictionary or a comprehension. */
function valueOfItems(scope: NameScope, tokens: ProgramToken[], hasKeys: boolean): Value {
  const { run } = scope;
  const [result, loop] = run.language === 'python' ? cutTokens(tokens, 'for') : [tokens];
  if (loop) return valueOfComprehension(scope, result, loop);
  const list = listValue(run, [], { keys: hasKeys && tokens.length === 0 ? [] : undefined });
  for (const part of splitTokens(tokens, ',').filter(({ length }) => length > 0)) {
    const [key, given] = hasKeys ? cutTokens(part, ':') : [part];
    const value = valueOfExpression(scope, given ?? part);
    const isBare = run.language !== 'python' && key[0]?.type === 'name';
    const keys =
      hasKeys && (given || isBare)
        ? [isBare ? textValue(spellingOf(key[0])) : valueOfExpression(scope, key)]
        : undefined;
    const isSpread = /^(\*\*?|\.\.\.)$/.test(part[0]?.text ?? '');
    const added = isSpread && value.kind === 'list' ? value : { ...list, items: [value], keys, isPartial: isSpread };
    if (added.keys && list.items.length === 0) list.keys = [];
    addTo(run, list, added);
  }
  return list;
}

function valueOfComprehension(outer: NameScope, result: ProgramToken[], loop: ProgramToken[]): Value {
  const scope = innerScope(outer);
  const [own, nested] = cutTokens(loop, 'for');
  const [names, rest = []] = cutTokens(own, 'in');
  const [source, test] = cutTokens(rest, 'if');
  const all = valueOfExpression(scope, source);
  const passes = (item: Value, key: Value): Value => {
    assignPattern(scope, names, all.kind === 'list' && all.keys ? key : item, true);
    return test ? valueOfExpression(scope, test) : testedValue(true);
  };
  const list = mapped(
    scope.run,
    all,
    () => (nested ? valueOfComprehension(scope, result, nested) : valueOfExpression(scope, result)),
    passes,
  );
  if (!nested || list.kind !== 'list') return list;
  return listValue(
    scope.run,
    list.items.flatMap((item) => (item.kind === 'list' ? item.items : item)),
    { isPartial: true },
  );
}

function valueOfExpression(scope: NameScope, given: ProgramToken[]): Value {
  const { run } = scope;
  const tokens = withoutFillers(given);
  const [head, second] = tokens;
  spendSteps(run, tokens.length);
  if (!head) return unknownValue();
  if (head.text === 'function') return functionIn(scope, tokens);
  if (head.text === 'lambda' || second?.text === '=>') {
    const [parameters, body = []] =
      second?.text === '=>'
        ? [head.type === 'group' ? head.items : [head], tokens.slice(2)]
        : cutTokens(tokens.slice(1), ':');
    return functionValue(scope, parameters, (inner) =>
      body[0]?.text === '{}' ? followBlock(inner, itemsOfGroup(body[0])) : followAssignment(inner, body, false),
    );
  }
  const [before, after, word] = cutTokens(tokens, '?', 'if', 'unless');
  if (!after) return valueOfOperators(scope, tokens, 0);
  const [middle, other = []] = cutTokens(after, ':', 'else');
  const [test, one] = word === '?' ? [before, middle] : [middle, before];
  const holds = word === 'unless' ? undefined : truthOf(valueOfExpression(scope, test));
  if (holds !== undefined) return valueOfExpression(scope, holds ? one : other);
  return choiceOf(valueOfExpression(scope, one), valueOfExpression(scope, other));
}

function valueOfOperators(scope: NameScope, tokens: ProgramToken[], level: number): Value {
  const { language } = scope.run;
  const listed = OPERATORS[level];
  if (!listed || tokens.length < 2) return valueOfOperand(scope, tokens);
  const signs = language === 'perl' && listed.includes('+') ? ['.', ...listed] : listed;
  // `a not in b` is the opposite of `a in b`.
  if (signs[0] === 'not' && tokens.some(({ text }) => text === 'not'))
    return negated(
      valueOfOperators(
        scope,
        tokens.filter(({ text }) => text !== 'not'),
        level + 1,
      ),
    );
  const found = tokens.filter(({ text }) => signs.includes(text));
  const operands = splitTokens(tokens, ...signs).map((part) => valueOfOperators(scope, part, level + 1));
  return operands.reduce((left, right, index) => operationResult(scope.run, found[index - 1]?.text ?? '', left, right));
}

/** A name, a string or a group, with the members, calls and indexes that follow it. */
function valueOfOperand(scope: NameScope, given: ProgramToken[]): Value {
  const { run } = scope;
  const tokens = withoutFillers(given);
  const [head] = tokens;
  if (!head) return unknownValue();
  if (head.text === '!') return negated(valueOfOperand(scope, tokens.slice(1)));
  if (head.text === 'open' || head.text === 'print') return followPerlHandle(scope, head.text, itemsOfGroup(tokens[1]));
  let value = valueOfToken(scope, head);
  spendSteps(run, value.kind === 'list' ? value.items.length >> 2 : (knownText(value)?.length ?? 0) >> 9);
  for (let at = 1; at < tokens.length; at++) {
    const member = /^(\??\.|::)$/.test(tokens[at]?.text ?? '') ? spellingOf(tokens[(at += 2) - 1]) : undefined;
    const token = tokens[at];
    if (token?.text === '(' || (run.language === 'ruby' && member !== undefined)) {
      const call = argumentsOfCall(scope, token?.text === '(' ? itemsOfGroup(token) : []);
      if (token?.text !== '(') at--;
      if (tokens[at + 1]?.text === '{}') call.args.push(rubyBlock(scope, itemsOfGroup(tokens[++at])));
      const isImport =
        member === undefined && value.kind === 'outside' && /^(require|import|__import__)$/.test(value.name);
      if (isImport) value = importedModule(run, knownText(call.args[0]) ?? '');
      else value = member === undefined ? callValue(run, value, call) : callMethod(run, value, member, call);
      // Whoever is given a function may call it.
      for (const one of [...call.args, ...call.named.values()])
        if (one.kind === 'function' && !one.wasCalled) inDoubt(run, () => one.call([]));
    } else if (member !== undefined) {
      value = propertyOf(run, value, member);
      at--;
    } else if (token?.text === '[') value = valueOfIndex(scope, value, itemsOfGroup(token));
    else if (token?.type === 'string') value = concatenated([value, valueOfToken(scope, token)]);
    else if (token) value = unknownValue(value.kind === 'unknown' ? value : undefined, valueOfOperand(scope, [token]));
  }
  if (value.kind === 'outside') noteUse(run, value);
  return value;
}

function valueOfIndex(scope: NameScope, all: Value, tokens: ProgramToken[]): Value {
  const [start, end] = cutTokens(tokens, ':');
  const key = valueOfExpression(scope, start);
  if (all.kind === 'outside') return propertyOf(scope.run, all, knownText(key) ?? '?');
  if (end?.length) valueOfExpression(scope, end);
  return end ? itemsFrom(scope.run, all, end.length > 0 ? undefined : key) : itemAt(all, key);
}

function valueOfToken(scope: NameScope, token: ProgramToken): Value {
  if (token.type === 'name') return valueOfName(scope, token.name);
  if (token.text === 'import') return outsideValue('import');
  if (token.type === 'string') {
    const value = concatenated(
      token.parts.map((part) => (typeof part === 'string' ? textValue(part) : valueOfExpression(scope, part))),
    );
    return value.kind === 'text' ? { ...value, flags: token.flags } : value;
  }
  if (token.type !== 'group') return unknownValue();
  if (token.text === '{}') return followBlock(scope, token.items);
  return token.text === '('
    ? followAssignment(scope, token.items, false)
    : valueOfItems(scope, token.items, token.text === '{');
}

function argumentsOfCall(scope: NameScope, tokens: ProgramToken[]): CallArguments {
  const call: CallArguments = { args: [], named: new Map() };
  const isGenerator = tokens.some(({ text }) => text === 'for');
  for (const part of (isGenerator ? [tokens] : splitTokens(tokens, ',')).filter(({ length }) => length > 0)) {
    const isNamed = /^[=:]$/.test(part[1]?.text ?? '');
    const value = valueOfTuple(scope, isNamed ? part.slice(2) : part);
    if (isNamed) call.named.set(spellingOf(part[0]), value);
    else
      call.args.push(...(value.kind === 'list' && /^(\*|\.\.\.)$/.test(part[0]?.text ?? '') ? value.items : [value]));
  }
  return call;
}

/** `{ |a, b| … }` */
function rubyBlock(scope: NameScope, tokens: ProgramToken[]): Value {
  const [parameters, body = []] = tokens[0]?.text === '|' ? cutTokens(tokens.slice(1), '|') : [[], tokens];
  return functionValue(scope, parameters, (inner) => followBlock(inner, body));
}

/** `open(my $file, '>', $path)`, `open FILE, ">$path"` and `print $file $text`. */
function followPerlHandle(scope: NameScope, keyword: string, given: ProgramToken[]): Value {
  const { run } = scope;
  const [name, ...rest] = given.filter(({ text }) => text !== 'my');
  const { args } = argumentsOfCall(scope, rest);
  const handle = variableIn(scope, spellingOf(name))?.value;
  if (keyword === 'open') {
    const [, sign = '', path = ''] = /^(\+?[<>]*) *(.*)/.exec(knownText(args[0]) ?? '') ?? [];
    const mode = { '>': 'w', '>>': 'a', '+>': 'w', '+<': 'r+' }[sign] ?? 'r';
    assignName(scope, spellingOf(name), noteOpen(run, args[1] ?? textValue(path), mode), false);
  } else if (handle?.kind === 'handle') noteWrite(run, handle, concatenated(args), true);
  return unknownValue();
}
