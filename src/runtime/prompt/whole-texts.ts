// Claude's Skill tool gives a whole skill, and its Read tool a whole workflow. Under Codex the model prints the file, and
// long output loses its middle. So the runtime hands over a text that may have been cut, or was read unconverted.
import { dirname, join } from 'node:path';
import { unique } from '../../base/collections.ts';
import { realPathOf, textAt } from '../../base/disk.ts';
import { contentText, textField } from '../../base/json.ts';
import { isWithin } from '../../base/paths.ts';
import { splitFrontmatter } from '../../claude/rules/instruction-text.ts';
import { WHOLE_OUTPUT_BYTES } from '../../model/protocol.ts';
import { claudeHomeOf } from '../guards/rules.ts';
import { heldByModel } from '../instructions/context.ts';
import { isInScript, lastModelCall, lastRecord } from '../open/codex-transcript.ts';
import type { Invocation, ToolCall } from '../open/invocation.ts';
import { listingsIn } from '../open/skills.ts';

interface Handover {
  /** What the text is, for the model. */
  lead: string;
  text: string;
}

/** A call that prints more files than this, or less of one, looks through them and takes up none. */
const MOST_FILES = 5;
const LEAST_BYTES = 2000;
/** Claude's Read tool refuses a file of over 25,000 tokens. */
const MOST_READ_BYTES = 100_000;
const SAMPLE_LENGTH = 500;
const CUT_MARK = /…\d+ (?:tokens|chars) truncated…/;

/** For PostToolUse. Only for the setup's own files: a stranger's text must not come with the weight of a hook's. */
export function wholeTexts(invocation: Invocation, calls: ToolCall[]): string[] {
  if (!calls.some((call) => call.file ?? markdownReadBy(call)) || !invocation.claimForEvent('whole-texts')) return [];
  const listed = listingsIn(invocation).map(({ skill }) => realPathOf(invocation.resolve(skill.file)));
  const skills = calls
    .flatMap(({ file, original }) => (file ? { file: realPathOf(file), original } : []))
    .filter(({ file }) => listed.includes(file));
  const output = contentText(invocation.payload.tool_response);
  const files = unique([...skills.map(({ file }) => file), ...workflowsRead(invocation, calls, listed, output)]);
  const inScript = printedByScript(invocation, files, output);
  if (inScript.files.length > MOST_FILES) return [];

  const isCut = CUT_MARK.test(output) || inScript.bytes > WHOLE_OUTPUT_BYTES;
  const due = isCut
    ? inScript.files.map((file) => wholeText(file, bodyOf(file)))
    : skills.flatMap((skill) => lackingOf(skill, output.length / files.length) ?? []);
  return newsAmong(invocation, due).map(({ lead, text }) => `${lead}\n\n${text}`);
}

/** What the model lacks of a skill whose print was not cut. `shown` is that print's share of the output. */
function lackingOf({ file, original }: { file: string; original?: string }, shown: number): Handover | undefined {
  const body = bodyOf(file);
  const printed = original === undefined ? body : bodyOf(original);
  if (shown < Math.min(LEAST_BYTES, printed.length)) return undefined;
  if (Buffer.byteLength(body) > WHOLE_OUTPUT_BYTES || !body.endsWith(printed)) return wholeText(file, body);
  const preface = body.slice(0, body.length - printed.length).trim();
  return preface ? { lead: `cc2codex: this note belongs above the text of ${original}.`, text: preface } : undefined;
}

function wholeText(file: string, text: string): Handover {
  const lead = `cc2codex: this is the whole text of ${file}. Go by it and not by what you printed, and print no more of it.`;
  return { lead, text };
}

function bodyOf(file: string): string {
  const text = textAt(file) ?? '';
  return (file.endsWith('SKILL.md') ? splitFrontmatter(text).body : text).trim();
}

function markdownReadBy({ name, input }: ToolCall): string | undefined {
  const path = textField(input, 'file_path');
  return name === 'Read' && path.endsWith('.md') ? path : undefined;
}

/** The Markdown files of the setup that the call prints from first line to last. `skills` are the `SKILL.md` files. */
function workflowsRead(invocation: Invocation, calls: ToolCall[], skills: string[], output: string): string[] {
  const { all, projectDir, resolve } = invocation;
  const plugins = all.flatMap((table) => table.plugins ?? []).map(({ root }) => resolve(root));
  const ofClaude = [claudeHomeOf(invocation), join(projectDir, '.claude'), ...plugins].map(realPathOf);
  const folders = [...ofClaude, ...skills.map((file) => dirname(file))];
  return calls.flatMap((call) => {
    const path = markdownReadBy(call);
    const file = path && realPathOf(path);
    if (!file || !folders.some((folder) => isWithin(file, folder))) return [];
    const text = textAt(file, MOST_READ_BYTES)?.trim() ?? '';
    const { offset = 1, limit = Infinity } = call.input;
    const isWhole = text !== '' && offset === 1 && Number(limit) >= text.split('\n').length;
    // The runtime is outside the sandbox, so the output must show that the command could read the file too.
    const wasShown = [text.slice(0, SAMPLE_LENGTH), text.slice(-SAMPLE_LENGTH)].some((part) => output.includes(part));
    return isWhole && wasShown ? file : [];
  });
}

/** In code mode one script may run several commands, and their output is cut as a whole. */
function printedByScript(invocation: Invocation, files: string[], output: string): { files: string[]; bytes: number } {
  const { payload, state } = invocation;
  // A script often prints a result as JSON.
  const bytes = Buffer.byteLength(JSON.stringify(output));
  const script = isInScript(payload) && contentText(lastModelCall(payload).call_id);
  if (!script) return { files, bytes };
  const name = `printed-${`${payload.agent_id}-${payload.turn_id}-${script}`.replace(/\W/g, '-')}`;
  state.addLine(name, JSON.stringify([bytes, files]));
  const prints = state.lines(name).map((line) => JSON.parse(line) as [number, string[]]);
  const total = prints.reduce((sum, [size]) => sum + size, 0);
  return { files: unique([...files, ...prints.flatMap(([, ofPrint]) => ofPrint)]), bytes: Math.max(bytes, total) };
}

/** The transcript lags behind parallel calls, and an ephemeral conversation has none. */
function newsAmong({ payload, state }: Invocation, due: Handover[]): Handover[] {
  if (due.length === 0) return [];
  const { injected, typedSkills } = heldByModel(payload.transcript_path);
  const unheld = due.filter(({ text }) => !injected.includes(text) && !typedSkills.includes(text));
  if (unheld.length === 0) return [];
  const compaction = JSON.stringify(lastRecord(payload, 'compacted'));
  return unheld.filter(({ text }) => state.claim(`whole:${payload.agent_id}:${payload.turn_id}:${text}:${compaction}`));
}
