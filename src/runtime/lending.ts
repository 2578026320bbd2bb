// Codex reads hooks.json afresh for each subagent, so one that starts after git has taken that file away would have no
// guards. The kept file is therefore put back for the moment of the start. It must not stay: git would refuse to
// overwrite it on the way back.
import { existsSync, mkdirSync, rmdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { jsonAt, namesIn, removeQuietly, stampOf, statOf } from '../base/disk.ts';
import { attempt } from '../base/errors.ts';
import { shortHash } from '../base/hash.ts';
import { objectAt } from '../base/json.ts';
import { layoutOf } from '../model/layout.ts';
import { keptFolderOf } from '../model/protocol.ts';
import type { CodexPayload } from './open/invocation.ts';
import { entriesText, keptEntries, type KeptProject } from './open/kept.ts';

/** The tools that start a subagent's thread, or load it again. */
const STARTS_THREAD = /^(?!mcp__).*(spawn_agent|resume_agent|followup_task|send_input|send_message)$/;
/** A call that fails has no PostToolUse. */
const LONGEST_START_MS = 15_000;
const TURN_ENDS = ['Stop', 'Interrupt', 'SessionEnd'];

const UNGUARDED =
  "cc2codex: this subagent runs without the project's Claude hooks and rules, because the checkout's .codex/hooks.json lacks their entries.";

/** Lends the file before a call that starts a thread, and takes it back once no such call is open. Returns a warning. */
export function lendEntries(project: KeptProject, payload: CodexPayload): string | undefined {
  const { hook_event_name: event, tool_name: tool = '', session_id: session } = payload;
  const path = join(project.root, layoutOf('project').hooks);
  const loans = join(project.codexHome, keptFolderOf(project.root), 'loans');
  const record = `${loans}.json`;
  const call = join(loans, `${shortHash(session)}-${shortHash(`${payload.agent_id} ${payload.tool_use_id}`)}`);
  const startsThread = event === 'PreToolUse' && STARTS_THREAD.test(tool);

  if (startsThread && (existsSync(record) || !entriesText(project))) {
    const text = keptEntries(project);
    // Entries with an older text have no mark, and so no copy.
    if (text === undefined) return undefined;
    attempt(() => {
      mkdirSync(loans, { recursive: true });
      writeFileSync(call, '');
      const isFolderNew = mkdirSync(dirname(path), { recursive: true }) !== undefined;
      writeFileSync(path, text, { flag: 'wx' });
      writeFileSync(record, JSON.stringify({ stamp: stampOf([path]), isFolderNew }));
    });
    return entriesText(project) ? undefined : UNGUARDED;
  }
  if (!existsSync(record)) return undefined;

  const isOver = (name: string): boolean =>
    (event === 'PostToolUse' && join(loans, name) === call) ||
    (TURN_ENDS.includes(event) && name.startsWith(shortHash(session))) ||
    Date.now() - (statOf(join(loans, name))?.mtimeMs ?? 0) > LONGEST_START_MS;
  for (const name of namesIn(loans).filter(isOver)) removeQuietly(join(loans, name));
  if (namesIn(loans).length > 0) return undefined;
  const { stamp, isFolderNew } = objectAt(jsonAt(record));
  // Otherwise git or `apply` has written it since.
  if (stamp === stampOf([path])) removeQuietly(path);
  if (isFolderNew) attempt(() => rmdirSync(dirname(path)));
  removeQuietly(record);
  return undefined;
}
