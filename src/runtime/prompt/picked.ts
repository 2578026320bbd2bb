// Claude's Skill tool gives the whole text. Under Codex the model prints the file, and long output loses its middle.
// So the runtime hands over the text of a skill that may have been cut, or that was read in its unconverted form.
import { unique } from '../../base/collections.ts';
import { realPathOf, textAt } from '../../base/disk.ts';
import { contentText } from '../../base/json.ts';
import { splitFrontmatter } from '../../claude/rules/instruction-text.ts';
import { WHOLE_OUTPUT_BYTES } from '../../model/protocol.ts';
import { heldByModel } from '../instructions/context.ts';
import { lastRecord } from '../open/codex-transcript.ts';
import type { Invocation } from '../open/invocation.ts';
import { listingsIn } from '../open/skills.ts';
import type { Action } from '../tools/action.ts';

/** A call that prints more skills than this, or less of one, looks through them and takes up none. */
const MOST_SKILLS = 5;
const LEAST_BYTES = 2000;
const CUT_MARK = /…\d+ (?:tokens|chars) truncated…/;

/** For PostToolUse. */
export function wholeSkills(invocation: Invocation, { calls }: Action): string[] {
  const reads = calls.flatMap(({ file, original }) => (file ? { file: realPathOf(file), original } : []));
  if (reads.length === 0 || !invocation.claimForEvent('whole-skills')) return [];
  // Any other `SKILL.md` may be a stranger's, whose text must not come with the weight of a hook's.
  const listed = listingsIn(invocation).map(({ skill }) => invocation.resolve(skill.file));
  const converted = new Set(listed.map(realPathOf));
  const picked = reads.filter(({ file }) => converted.has(file));
  const files = unique(picked.map(({ file }) => file));
  const output = contentText(invocation.payload.tool_response);
  const inScript = printedByScript(invocation, files, output);
  if (inScript.files.length > MOST_SKILLS) return [];

  const isCut = CUT_MARK.test(output) || inScript.bytes > WHOLE_OUTPUT_BYTES;
  const partly = picked.filter(({ file, original }) => {
    const [body, source] = [bodyOf(file), original && bodyOf(original)];
    if (output.length < Math.min(LEAST_BYTES, (source ?? body).length) * files.length) return false;
    return Buffer.byteLength(body) > WHOLE_OUTPUT_BYTES || (source !== undefined && source !== body);
  });
  const due = isCut ? inScript.files : unique(partly.map(({ file }) => file));
  return due.filter((file) => isNews(invocation, file)).map(wholeText);
}

function bodyOf(file: string): string {
  return splitFrontmatter(textAt(file) ?? '').body.trim();
}

function wholeText(file: string): string {
  return `cc2codex: this is the whole text of the skill ${file}. Go by it and not by what you printed, and print no more of it.\n\n${bodyOf(file)}`;
}

/** In code mode one script may run several commands, and their output is cut as a whole. */
function printedByScript(invocation: Invocation, files: string[], output: string): { files: string[]; bytes: number } {
  const { payload, state } = invocation;
  // A script often prints a result as JSON.
  const bytes = Buffer.byteLength(JSON.stringify(output));
  const isInCode = payload.tool_use_id?.startsWith('exec-');
  const script = isInCode && contentText(lastRecord(payload, 'response_item', 'custom_tool_call')?.call_id);
  if (!script) return { files, bytes };
  const name = `printed-${`${payload.agent_id}-${payload.turn_id}-${script}`.replace(/\W/g, '-')}`;
  state.addLine(name, JSON.stringify([bytes, files]));
  const prints = state.lines(name).map((line) => JSON.parse(line) as [number, string[]]);
  return {
    files: unique([...files, ...prints.flatMap(([, ofPrint]) => ofPrint)]),
    bytes: Math.max(
      bytes,
      prints.reduce((sum, [size]) => sum + size, 0),
    ),
  };
}

/** The transcript lags behind parallel calls, and an ephemeral conversation has none. */
function isNews({ payload, state }: Invocation, file: string): boolean {
  const body = bodyOf(file);
  const { injected, typedSkills } = heldByModel(payload.transcript_path);
  if (injected.includes(body) || typedSkills.includes(body)) return false;
  const compacted = lastRecord(payload, 'compacted') ?? {};
  return state.claim(`whole:${payload.agent_id}:${payload.turn_id}:${file}:${JSON.stringify(compacted)}`);
}
