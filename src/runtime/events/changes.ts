// What a call has really changed: the files that it may write are kept before it runs, and compared afterwards.
import { mkdirSync, readFileSync } from 'node:fs';
import { groupBy, unique } from '../../base/collections.ts';
import { jsonAt, removeQuietly, stampOf, statOf } from '../../base/disk.ts';
import { attempt } from '../../base/errors.ts';
import { shortHash } from '../../base/hash.ts';
import { textField } from '../../base/json.ts';
import { inlineProgramOf } from '../../claude/rules/programs/launch.ts';
import { hasHooksFor } from '../hooks/select.ts';
import type { Invocation, ToolCall } from '../open/invocation.ts';
import type { SessionState } from '../open/state.ts';
import type { Action } from '../tools/action.ts';
import {
  isPatchCall,
  withPlainLineEnds,
  editCall,
  edited,
  editsBetween,
  isRepeatedIn,
  NO_CHANGE,
  UNKNOWN_CONTENT,
  writeCall,
} from '../tools/patch-calls.ts';

/** A file at one moment. One that is not there has only its path. */
type FileState = {
  path: string;
  stamp?: string;
  /** Not for a large or binary file. */
  text?: string;
  hash?: string;
};

const BEFORE_FOLDER = 'before';
const MAX_COMPARED_BYTES = 2 << 20;
const MAX_KEPT_BYTES = 16 << 20;

export function keepFiles(invocation: Invocation, { calls, shell, mentioned = [] }: Action): void {
  const { own, state } = invocation;
  const hasListeners =
    hasHooksFor(invocation, 'PostToolUse', 'FileChanged') ||
    own.some(({ instructions }) => instructions?.some(({ folder, paths }) => folder ?? paths));
  if (!hasListeners) return;
  // A patch says what it changes, but not what its Write replaces.
  const written = calls.filter((call) => call.name === 'Write' || isShellWrite(call)).map(fileOfCall);
  let room = MAX_KEPT_BYTES;
  const files = unique([...written, ...mentioned]).map((path) => {
    const file = stateOfFile(path, room);
    room -= file.text?.length ?? (file.hash ? MAX_COMPARED_BYTES : 0);
    return file;
  });
  if (files.length === 0 && !shell?.script.commands.some(inlineProgramOf)) return;
  // Where the disk takes no write, hooks get the changes as the command states them.
  attempt(() => {
    mkdirSync(state.path(BEFORE_FOLDER), { recursive: true, mode: 0o700 });
    state.save(keptName(invocation), JSON.stringify(files));
  });
}

/** The action with the changes that its command line has made, in place of those that it stated. */
export function withRealChanges(invocation: Invocation, action: Action): Action {
  const place = `${invocation.state.folder}/${keptName(invocation)}`;
  const kept = jsonAt(place) as FileState[] | undefined;
  if (!kept) return action;
  const keptAt = statOf(place)?.ctimeMs ?? 0;
  removeQuietly(place);

  const before = new Map(kept.map((file) => [file.path, file]));
  // A glob may find other files now: one that the command has made keeps its stated call.
  const wasThere = (path: string): boolean => (statOf(path)?.birthtimeMs ?? 0) < keptAt;
  const isReplaced = (call: ToolCall): boolean =>
    isShellWrite(call) && (before.has(fileOfCall(call)) || wasThere(fileOfCall(call)));
  const others = action.calls
    .filter((call) => !isReplaced(call))
    .map((call) => (call.name === 'Write' ? { ...call, before: before.get(fileOfCall(call))?.text } : call));
  const patched = new Set(others.filter(isFileChange).map(fileOfCall));
  const stated = groupBy(action.calls.filter(isReplaced), fileOfCall);
  const real = kept
    .filter(({ path }) => action.shell && (stated.has(path) || !patched.has(path)))
    .flatMap((file) => realCalls(file, stated.get(file.path) ?? []))
    .map((call) => ({ ...call, isPartOfShell: true }));
  // In the order of the stated calls, so that as a rule a call has the same id before and after it runs.
  return { ...action, calls: [...others.filter((call) => !isPatchCall(call)), ...real, ...others.filter(isPatchCall)] };
}

/** A copy is left when its call never ends, as when another entry refuses it. */
export function dropKeptFiles({ folder }: SessionState): void {
  removeQuietly(`${folder}/${BEFORE_FOLDER}`);
}

/** Codex reports the end of a shell patch under an id of its own. */
function keptName({ entry, payload }: Invocation): string {
  const parent = payload.tool_name === 'apply_patch' && textField(payload, 'parent_tool_use_id');
  return `${BEFORE_FOLDER}/${shortHash(`${entry} ${parent || payload.tool_use_id}`)}.json`;
}

export function isFileChange({ name, isForHooksOnly }: ToolCall): boolean {
  return (name === 'Write' || name === 'Edit') && !isForHooksOnly;
}

function isShellWrite(call: ToolCall): boolean {
  return isFileChange(call) && call.isPartOfShell === true;
}

function fileOfCall({ input }: ToolCall): string {
  return textField(input, 'file_path');
}

function stateOfFile(path: string, room: number): FileState {
  const stats = statOf(path);
  if (!stats?.isFile()) return { path };
  const stamp = stampOf([path]);
  const bytes = stats.size <= Math.min(room, MAX_COMPARED_BYTES) ? attempt(() => readFileSync(path)) : undefined;
  if (!bytes) return { path, stamp };
  return bytes.includes(0)
    ? { path, stamp, hash: shortHash(bytes.toString('latin1')) }
    : { path, stamp, text: bytes.toString() };
}

/** None for a file that is gone, since Claude never shows a formatter a missing file. */
function realCalls(before: FileState, stated: ToolCall[]): ToolCall[] {
  const { path } = before;
  if (stampOf([path]) === before.stamp) return [];
  const after = stateOfFile(path, Infinity);
  const content = after.text ?? after.hash;
  if (!after.stamp || (content !== undefined && content === (before.text ?? before.hash))) return [];
  const whole = stated.findLast(({ name }) => name === 'Write');
  if (whole || !before.stamp || before.text === '') {
    const text = after.text ?? (whole ? textField(whole.input, 'content') : UNKNOWN_CONTENT);
    return [{ ...writeCall(path, text), before: before.text }];
  }
  if (before.text === undefined || after.text === undefined)
    return stated.length > 0 ? stated : [editCall(path, NO_CHANGE)];
  const [from, to] = [withPlainLineEnds(before.text), withPlainLineEnds(after.text)];
  return confirmedEdits(stated, from, to) ?? editsBetween(from, to).map((edit) => editCall(path, edit));
}

/** The Edits that the command stated, if they are valid and account for the whole change. */
function confirmedEdits(stated: ToolCall[], before: string, after: string): ToolCall[] | undefined {
  const calls: ToolCall[] = [];
  let text = before;
  for (const call of stated) {
    const old = textField(call.input, 'old_string');
    const input = { ...call.input, replace_all: isRepeatedIn(text, old) };
    const next = old === '' ? text : (edited(text, input) ?? text);
    if (next !== text) calls.push({ ...call, input, before: text });
    text = next;
  }
  return text === after && calls.length > 0 ? calls : undefined;
}
