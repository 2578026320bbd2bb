import { isJsonObject, type Json } from '../../model/json.ts';
import { mergeVerdicts, verdictOf, type Verdict } from '../../semantics/hook-verdict.ts';
import { programOf, unwrapped } from '../../semantics/shell/index.ts';
import { collectMail } from '../hooks/background.ts';
import { fire } from '../hooks/fire.ts';
import { hasHooksFor } from '../hooks/select.ts';
import { instructionContext } from '../instructions/index.ts';
import { searchedFiles } from '../instructions/searched.ts';
import type { Invocation, ToolCall } from '../invocation.ts';
import { toolCalls, toolResponse } from '../tools/index.ts';
import { shellRun } from '../tools/shell.ts';
import { finishedCall } from '../transcript/finished-call.ts';
import { recordIfEphemeral } from '../transcript/index.ts';
import { textOf, toolMessages } from '../transcript/messages.ts';
import { fireForCall, toolFields } from './tool-fields.ts';
import { withHalt } from './turn.ts';

/** For these and git's twins, exit 1 means "no match" or "they differ", which Claude counts as success. */
const EXIT_1_IS_AN_ANSWER = ['grep', 'egrep', 'fgrep', 'rg', 'diff', 'find', 'test', '['];
/** Where Codex cuts a command's output. */
const MAX_OUTPUT = 40_000;

export async function postToolUse(invocation: Invocation): Promise<Verdict> {
  const { payload } = invocation;
  const calls = toolCalls(invocation);
  const own = calls.filter(({ isPartOfShell }) => !isPartOfShell);
  const output = textOf(isJsonObject(payload.tool_response) ? payload.tool_response.content : payload.tool_response);
  recordIfEphemeral(invocation, () =>
    own.flatMap(({ name, input }, index) =>
      toolMessages(`${payload.tool_use_id}_${index}`, name, input, output, false),
    ),
  );

  const verdicts = hasHooksFor(invocation, 'PostToolUse', 'PostToolUseFailure')
    ? await askHooks(invocation, calls)
    : [];
  for (const { name, input } of hasHooksFor(invocation, 'FileChanged') ? own : []) {
    if (name !== 'Write' && name !== 'Edit') continue;
    const event = name === 'Write' ? 'add' : 'change';
    verdicts.push(await fire(invocation, 'FileChanged', { file_path: input.file_path, event }));
  }
  if (hasHooksFor(invocation, 'PostToolBatch') && own.length > 0) {
    const batch = own.map((call) => ({ ...toolFields(invocation, calls, call), tool_response: output }));
    const verdict = await fire(invocation, 'PostToolBatch', { tool_calls: batch });
    verdicts.push({ ...verdict, blocks: [], halt: verdict.halt ?? verdict.blocks[0] });
  }

  const { blocks, contexts, updatedOutput, messages, halt } = mergeVerdicts(verdicts);
  // To Codex a block replaces the result. Claude keeps the result and adds the reason, unless a hook gives a new one.
  const feedback = blocks.map((reason) => `PostToolUse hook feedback:\n${reason}`);
  const instructions = instructionContext(invocation, [...calls, ...searchedFiles(invocation, calls)]);
  return withHalt(
    invocation,
    verdictOf({
      blocks: updatedOutput === undefined ? [] : [resultText(updatedOutput).trim() || '(no output)'],
      contexts: [...instructions, ...contexts, ...feedback, ...collectMail(invocation)],
      messages,
      halt,
    }),
  );
}

async function askHooks(invocation: Invocation, calls: ToolCall[]): Promise<Verdict[]> {
  const { output: printed, error, duration } = shellOutcome(invocation, calls[0]);
  const verdicts: Verdict[] = [];
  for (const call of calls) {
    // A patch or a read inside a command that failed later on has still happened.
    if (error !== undefined && call.name === 'Bash') {
      const failure = { error, is_interrupt: false, duration_ms: duration };
      verdicts.push(await fireForCall(invocation, 'PostToolUseFailure', { calls, call }, failure));
      continue;
    }
    const response = toolResponse(invocation, call, printed);
    const result = { tool_response: response, duration_ms: duration };
    const verdict = await fireForCall(invocation, 'PostToolUse', { calls, call }, result);
    const { updatedOutput: output } = verdict;
    // Replacing a result ends a code-mode script, so an output that a hook merely echoes is left as it is.
    const isNew = output !== undefined && fitsTool(output, call) && resultText(output) !== resultText(response);
    verdicts.push(isNew ? verdict : { ...verdict, updatedOutput: undefined });
  }
  return verdicts;
}

/** Claude keeps the result of one of its own tools when the new output has another shape. */
function fitsTool(output: Json, { name }: ToolCall): boolean {
  const required = name === 'Bash' ? ['stdout', 'stderr', 'interrupted'] : [];
  return name.startsWith('mcp__') || (isJsonObject(output) && required.every((key) => key in output));
}

function shellOutcome(
  { payload, home }: Invocation,
  call?: ToolCall,
): { output?: string; error?: string; duration?: number } {
  const finished = call?.name === 'Bash' ? finishedCall(payload) : undefined;
  if (!call || !finished) return {};
  const { secs = 0, nanos = 0 } = isJsonObject(finished.duration) ? finished.duration : {};
  const duration = Math.round(Number(secs) * 1000 + Number(nanos) / 1e6);
  // Of a slow command, such as a test run, Codex reports only what came since the model last looked.
  const [reported, whole] = [textOf(payload.tool_response), textOf(finished.aggregated_output).slice(-MAX_OUTPUT)];
  const output = whole.endsWith(reported) ? whole : reported;

  const code = Number(finished.exit_code ?? 0);
  const last = code === 1 ? shellRun(textOf(call.input.command), payload.cwd, home).script.commands.at(-1) : undefined;
  const words = unwrapped(last?.words ?? []);
  const program = programOf(words) === 'git' ? words[1]?.value : programOf(words);
  if (code === 0 || EXIT_1_IS_AN_ANSWER.includes(program ?? '')) return { output, duration };
  return { error: `Exit code ${code}\n${output}`.trimEnd(), duration };
}

/** A hook's new output, which has the shape of `tool_response`, as the text that the model would have seen. */
function resultText(output: Json): string {
  if (!isJsonObject(output))
    return typeof output === 'string' || textOf(output) ? textOf(output) : JSON.stringify(output);
  if (typeof output.stdout === 'string') return `${output.stdout}\n${textOf(output.stderr)}`;
  const content = isJsonObject(output.file) ? output.file.content : output.content;
  return content === undefined ? JSON.stringify(output) : textOf(content);
}
