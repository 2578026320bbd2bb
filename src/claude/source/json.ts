// Parses one of Claude's JSON files, and tells the line of each value and of a fault.
import { printParseErrorCode, visit, type JSONPath, type JSONVisitor } from 'jsonc-parser';
import { attempt } from '../../base/errors.ts';
import { type Json, isJsonObject, type JsonObject, type LineFinder } from '../../base/json.ts';
import { overLimit, LIMITS, type ReadProblem } from './limits.ts';

export interface LocatedJson {
  value: JsonObject;
  lineOf: LineFinder;
}

/** A hook's handler, `hooks.Stop.0.hooks.0`, is the deepest value whose line an item shows. */
const LOCATED_DEPTH = 5;

const NOT_JSON = 'it is not valid JSON';
const JSON_CAUSES: Record<string, string> = {
  InvalidCommentToken: 'JSON allows no comments',
  InvalidSymbol: 'a word or sign here is not JSON; names and text need double quotes',
  PropertyNameExpected: 'a name in double quotes is expected here',
  ValueExpected: 'a value is expected here',
  ColonExpected: 'a colon is missing',
  CommaExpected: 'a comma is missing',
  CloseBraceExpected: 'a closing } is missing',
  CloseBracketExpected: 'a closing ] is missing',
  EndOfFileExpected: 'text follows the last closing bracket',
  UnexpectedEndOfString: 'a closing quote is missing',
  InvalidEscapeCharacter: 'a backslash in text must be doubled',
  InvalidCharacter: 'a tab or control character in text must be escaped',
};

/** Strict, as Claude is. No cause quotes the text, which may hold a secret. */
export function parseJsonObject(fileText: string, maxValues: number): LocatedJson | ReadProblem {
  const text = fileText.startsWith('\uFEFF') ? fileText.slice(1) : fileText;
  if (text.trim() === '') return { value: {}, lineOf: () => 1 };
  const excess = excessOf(text, maxValues);
  if (excess) return overLimit(excess);
  const value = attempt(() => JSON.parse(text) as Json);
  if (value === undefined) return syntaxProblem(text);
  if (!isJsonObject(value)) return { cause: 'it must hold one JSON object', line: 1 };
  let lines: Map<string, number> | undefined;
  const lineOf: LineFinder = (...path) => {
    const known = (lines ??= linesByPath(text));
    const candidates = path.map((_, index) => known.get(path.slice(0, index + 1).join('\0')));
    return candidates.findLast((line) => line !== undefined);
  };
  return { value, lineOf };
}

/** Of two equal keys the last counts, as in `JSON.parse`. */
function linesByPath(text: string): Map<string, number> {
  const lines = new Map<string, number>();
  const record = (path: JSONPath, line: number): void => {
    if (path.length <= LOCATED_DEPTH && lines.size <= LIMITS.json.values) lines.set(path.join('\0'), line + 1);
  };
  const recordItem = (path: JSONPath, line: number): void => {
    if (typeof path.at(-1) === 'number') record(path, line);
  };
  visit(text, {
    onObjectProperty: (name, _offset, _length, line, _column, pathOf) => record([...pathOf(), name], line),
    onObjectBegin: (_offset, _length, line, _column, pathOf) => recordItem(pathOf(), line),
    onLiteralValue: (_value, _offset, _length, line, _column, pathOf) => recordItem(pathOf(), line),
  });
  return lines;
}

function excessOf(text: string, maxValues: number): string | undefined {
  let depth = 0;
  let values = 0;
  let isInString = false;
  for (let index = 0; index < text.length; index++) {
    const character = text[index];
    if (isInString) {
      if (character === '\\') index++;
      else isInString = character !== '"' && character !== '\n';
    } else if (character === '"') isInString = true;
    else if (character === '}' || character === ']') depth = Math.max(depth - 1, 0);
    else if (character === '{' || character === '[' || character === ',') {
      if (character !== ',' && ++depth > LIMITS.nesting) return `it nests more than ${LIMITS.nesting} levels`;
      if (++values > maxValues) return `it holds more than ${maxValues} values`;
    }
  }
  return undefined;
}

function syntaxProblem(text: string): ReadProblem {
  let problem: ReadProblem = { cause: NOT_JSON, line: 1 };
  let comma = { end: -1, line: 0 };
  const visitor: JSONVisitor = {
    onSeparator(character, offset, _length, line) {
      if (character === ',') comma = { end: offset + 1, line: line + 1 };
    },
    onError(code, offset, _length, line) {
      const isTrailing = /^\s*[}\]]$/.test(text.slice(comma.end, offset + 1)) && comma.end > 0;
      problem = isTrailing
        ? { cause: 'JSON allows no comma before a closing bracket', line: comma.line }
        : { cause: JSON_CAUSES[printParseErrorCode(code)] ?? NOT_JSON, line: line + 1 };
      // The parser has no other way to stop, and what it does after an error is unbounded.
      throw new SyntaxError(problem.cause);
    },
  };
  attempt(() => visit(text, visitor, { disallowComments: true }));
  return problem;
}
