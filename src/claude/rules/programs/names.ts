// The names in a program: where each is kept, and what an assignment, a parameter list or an import gives it.
import { noteRead } from './file-access.ts';
import { outsideValue, propertyOf, STANDARD_MODULE } from './library.ts';
import { cutTokens, itemsOfGroup, spellingOf, splitTokens, type ProgramToken } from './tokens.ts';
import { itemAt, setValue, textValue, unknownValue, type ProgramRun, type Value, type Variable } from './values.ts';

/** The names of one function call or block. */
export interface NameScope {
  run: ProgramRun;
  variables: Map<string, Variable>;
  outer?: NameScope;
  /** The call that it belongs to, and what that returns. */
  call: { result?: Value };
}

export function innerScope(outer: NameScope, call: NameScope['call'] = outer.call): NameScope {
  return { run: outer.run, variables: new Map(), outer, call };
}

export function variableIn(scope: NameScope | undefined, name: string): Variable | undefined {
  return scope && (scope.variables.get(name) ?? variableIn(scope.outer, name));
}

export function valueOfName(scope: NameScope, name: string): Value {
  if (/^\d/.test(name)) return { kind: 'constant', value: Number(name) };
  return variableIn(scope, name)?.value ?? scope.run.globals.get(name) ?? outsideValue(name);
}

/** Python assigns to a name of its function's own. The others reach outwards, unless they declare it. */
export function assignName(scope: NameScope, name: string, value: Value, isDeclared: boolean): void {
  const isOwn = isDeclared || scope.run.language === 'python';
  const variable = isOwn ? scope.variables.get(name) : variableIn(scope, name);
  if (variable) setValue(scope.run, variable, value);
  else if (isOwn || !scope.outer) scope.variables.set(name, { value });
  else assignName(scope.outer, name, value, false);
}

/** For a name, and for `a, (b, c)`, `[a, b]` and `{ a, b: c }`. */
export function assignPattern(scope: NameScope, pattern: ProgramToken[], value: Value, isDeclared: boolean): void {
  const [head] = pattern;
  const isList = pattern.some(({ text }) => text === ',');
  if (!isList && head?.type !== 'group') {
    const name = pattern.find(({ type }) => type === 'name');
    return name && assignName(scope, spellingOf(name), name === head ? value : unknownValue(value), isDeclared);
  }
  for (const [index, part] of splitTokens(isList ? pattern : itemsOfGroup(head), ',').entries()) {
    const isByKey = !isList && head?.text === '{';
    const [key, renamed = key] = isByKey ? cutTokens(part, ':', 'as') : [part];
    const item = isByKey
      ? propertyOf(scope.run, value, spellingOf(key[0]))
      : itemAt(value, { kind: 'constant', value: index });
    assignPattern(scope, renamed, item, isDeclared);
  }
}

export function importedModule(run: ProgramRun, name: string): Value {
  if (run.language === 'javascript' && name.endsWith('.json')) return unknownValue(noteRead(run, textValue(name)));
  const module = outsideValue(name);
  run.isUnderstood &&= module.kind === 'outside' && STANDARD_MODULE.test(module.name);
  return module;
}

/** `import a.b as c`, `from a import b`, and `import a, { b as c } from 'd'`. */
export function followImport(scope: NameScope, tokens: ProgramToken[]): void {
  const { run } = scope;
  const spelt = (words: ProgramToken[]): string => words.map(spellingOf).join('');
  const source = tokens.find((token) => token.type === 'string');
  if (source) {
    const module = importedModule(run, source.parts.find((part) => typeof part === 'string') ?? '');
    for (const token of tokens.slice(1, -2))
      if (token.type === 'name' || token.type === 'group') assignPattern(scope, [token], module, true);
    return;
  }
  const [from, names = []] = cutTokens(tokens, 'import');
  const module = from.length > 0 ? importedModule(run, spelt(from.slice(1))) : undefined;
  for (const part of splitTokens(names[0]?.text === '(' ? itemsOfGroup(names[0]) : names, ',')) {
    const [name, alias] = cutTokens(part, 'as');
    const value = module ? propertyOf(run, module, spelt(name)) : importedModule(run, spelt(name));
    if (module ?? alias) assignName(scope, spelt(alias ?? name), value, true);
  }
}
