// PostToolUse: the hooks for what a call has done, and the instructions for the files that it touched.
import { uniqueBy, unique } from '../../base/collections.ts';
import { isJsonObject, type Json, contentText } from '../../base/json.ts';
import { mergeVerdicts, verdictOf, type Verdict } from '../../claude/rules/hooks/verdict.ts';
import { toolFields, collectMail, fire } from '../hooks/fire.ts';
import { hasHooksFor } from '../hooks/select.ts';
import { instructionContext, searchedFiles } from '../instructions/context.ts';
import { fireInstructionsLoaded } from '../instructions/loaded.ts';
import type { Invocation, ToolCall } from '../open/invocation.ts';
import { wholeTexts } from '../prompt/whole-texts.ts';
import { isCallOfItsOwn, actionOf, type Action } from '../tools/action.ts';
import { toolResponse, errorOfCall, shellOutcome } from '../tools/responses.ts';
import { rememberTodos } from '../tools/twins.ts';
import { recordCallEnd } from '../transcript/claude.ts';
import { withRealChanges, isFileChange } from './changes.ts';
import { withHalt } from './stop.ts';

export async function postToolUse(invocation: Invocation): Promise<Verdict> {
  const { payload } = invocation;
  const action = withRealChanges(invocation, actionOf(invocation));
  const { calls } = action;
  const own = calls.filter(isCallOfItsOwn);
  const { tool_response: response } = payload;
  const output = contentText(isJsonObject(response) ? response.content : response);
  recordCallEnd(invocation, action);

  const hasHooks = hasHooksFor(invocation, 'PostToolUse', 'PostToolUseFailure');
  const verdicts = hasHooks ? await askHooks(invocation, action) : [];
  const changes = hasHooksFor(invocation, 'FileChanged') ? calls.filter(isFileChange) : [];
  for (const { name, input, before } of uniqueBy(changes, (call) => call.input.file_path)) {
    const event = name === 'Write' && before === undefined ? 'add' : 'change';
    verdicts.push(await fire(invocation, 'FileChanged', { file_path: input.file_path, event }));
  }
  if (hasHooksFor(invocation, 'PostToolBatch') && own.length > 0) {
    const batch = own.map(toolFields(invocation, calls)).map((fields) => ({ ...fields, tool_response: output }));
    const verdict = await fire(invocation, 'PostToolBatch', { tool_calls: batch });
    verdicts.push({ ...verdict, blocks: [], halt: verdict.halt ?? verdict.blocks[0] });
  }

  rememberTodos(invocation);
  const withSearched = [...calls, ...searchedFiles(action)];
  verdicts.push(await fireInstructionsLoaded(invocation, withSearched));

  const { blocks, contexts, updatedOutput, messages, halt } = mergeVerdicts(verdicts);
  // To Codex a block replaces the result. Claude keeps the result and adds the reason, unless a hook gives a new one.
  const feedback = unique(blocks).map((reason) => `PostToolUse hook feedback:\n${reason}`);
  const instructions = instructionContext(invocation, withSearched);
  const whole = updatedOutput === undefined ? wholeTexts(invocation, calls) : [];
  const told = [...whole, ...instructions, ...unique(contexts), ...feedback, ...collectMail(invocation)];
  const replacement = updatedOutput === undefined ? [] : [resultText(updatedOutput).trim() || '(no output)'];
  return withHalt(invocation, verdictOf({ blocks: replacement, contexts: told, messages, halt }));
}

async function askHooks(invocation: Invocation, action: Action): Promise<Verdict[]> {
  const { calls } = action;
  const outcome = shellOutcome(invocation, action);
  const { output: printed, duration } = outcome;
  const fieldsOf = toolFields(invocation, calls);
  const verdicts: Verdict[] = [];
  for (const call of calls) {
    const fields = fieldsOf(call);
    const error = errorOfCall(outcome, action, call);
    if (error !== undefined) {
      const failure = { ...fields, error, is_interrupt: false, duration_ms: duration };
      verdicts.push(await fire(invocation, 'PostToolUseFailure', failure, call));
      continue;
    }
    const response = toolResponse(invocation, call, printed);
    const result = { ...fields, tool_response: response, duration_ms: duration };
    const verdict = await fire(invocation, 'PostToolUse', result, call);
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

/** A hook's new output, which has the shape of `tool_response`, as the text that the model would have seen. */
function resultText(output: Json): string {
  if (!isJsonObject(output))
    return typeof output === 'string' || contentText(output) ? contentText(output) : JSON.stringify(output);
  if (typeof output.stdout === 'string') return `${output.stdout}\n${contentText(output.stderr)}`;
  const content = isJsonObject(output.file) ? output.file.content : output.content;
  return content === undefined ? JSON.stringify(output) : contentText(content);
}
