import { writeFileSync } from 'node:fs';
import type { ClaudeEvent } from '../../model/hook-events.ts';
import { shortHash } from '../../model/layout.ts';
import type { TableHook } from '../../model/table/hooks.ts';
import { readAnswer, type HookResult } from '../../semantics/hook-answer.ts';
import type { Verdict } from '../../semantics/hook-verdict.ts';
import { debug } from '../debug.ts';
import { sessionEnvironment } from '../environment.ts';
import type { Invocation } from '../invocation.ts';
import { pluginVariables } from '../plugins/index.ts';
import { runProcess, type Environment } from '../process.ts';
import { OWNER_ONLY } from '../state.ts';
import { envFileOf, passEnvFileOn } from './env-file.ts';
import { postHook } from './http.ts';
import { hookInput } from './input.ts';
import { isOnce, onceKey, type Firing, type Selected } from './select.ts';

const DEFAULT_SECONDS = 600;
const SHORTER_DEFAULTS: Partial<Record<ClaudeEvent, number>> = { UserPromptSubmit: 30, SessionEnd: 60 };
const MAX_CONTEXT = 10_000;
const PREVIEW = 2000;
/** Python and dash exit with 2, which means "block", when the script itself is not there. Node exits with 1. */
const SCRIPT_NOT_FOUND = /^\S+: (?:can't open file |0: (?:cannot|Can't) open )|^Error: Cannot find module '\//m;

/** Starts the hooks together, and calls `take` for each as it finishes. */
export async function runHooks(
  invocation: Invocation,
  firing: Firing,
  selected: Selected[],
  take: (verdict: Verdict, hook: TableHook, result: HookResult) => void,
): Promise<void> {
  if (selected.length === 0) return;
  const inputIn = hookInput(invocation, firing);
  await Promise.all(
    selected.map(async (one) => {
      const { hook } = one;
      const input = inputIn(one.cwd);
      const result = await execute(invocation, one, input);
      if (isOnce(hook) && result.code === 0) invocation.state.write(onceKey(hook), true);
      const verdict = judge(invocation, hook, result);
      debug(invocation, { hook: hook.id, handler: hook.handler, input: JSON.parse(input), ...result, verdict });
      take(verdict, hook, result);
    }),
  );
}

async function execute(invocation: Invocation, { hook, table, cwd }: Selected, input: string): Promise<HookResult> {
  const { handler, event, plugin, owner } = hook;
  const timeoutMs = 1000 * (handler.timeout || (SHORTER_DEFAULTS[event] ?? DEFAULT_SECONDS));
  const variables = plugin === undefined ? undefined : pluginVariables(invocation, table, plugin);
  const skill = owner?.folder ? { CLAUDE_PLUGIN_ROOT: invocation.resolve(owner.folder) } : {};
  const env: Environment = { ...sessionEnvironment(invocation), ...skill, ...variables?.env, PWD: cwd };
  if (handler.type === 'http') return postHook(invocation, handler, { input, env, timeoutMs });

  const placeholders = new Map([
    ['CLAUDE_PROJECT_DIR', invocation.projectDir],
    ...Object.entries(skill),
    ...(variables?.placeholders ?? []),
  ]);
  const fill = (text: string): string =>
    text.replace(/\$\{([\w.-]+)\}/g, (whole, name: string) => placeholders.get(name) ?? whole);
  const program = handler.args
    ? { file: fill(handler.command), args: handler.args.map(fill) }
    : { file: '/bin/sh', args: ['-c', handler.command] };

  const envFile = event === 'SessionStart' ? envFileOf(invocation, hook) : undefined;
  const result = await runProcess({ ...program, cwd, env: { ...env, CLAUDE_ENV_FILE: envFile }, input, timeoutMs });
  if (envFile) passEnvFileOn(invocation, envFile);
  return result;
}

function judge(invocation: Invocation, hook: TableHook, result: HookResult): Verdict {
  const { event, handler } = hook;
  const label = handler.type === 'http' ? handler.url : [handler.command, ...(handler.args ?? [])].join(' ');
  const verdict = readAnswer({ event, label, blocksOnFailure: handler.onFailure === 'block' }, result);
  verdict.contexts = verdict.contexts.map((context) => shortened(invocation, context));

  const { code, stderr } = result;
  if (!(code === 126 || code === 127 || (code !== 0 && SCRIPT_NOT_FOUND.test(stderr)))) return verdict;
  const cause = stderr.split('\n').find((line) => SCRIPT_NOT_FOUND.test(line)) ?? stderr.trim().split('\n').at(-1);
  const sentence =
    `cc2codex: the ${event} hook [${label}] could not run (${cause}). ` +
    'Restore its script or program, or remove the hook from the Claude setup and run `cc2codex apply`.';
  verdict.messages = [sentence];
  // No further turn can bring the script back.
  if (event === 'Stop' || event === 'SubagentStop') verdict.blocks = [];
  // `codex exec` prints no hook's message, so the model is told as well.
  if (event === 'PreToolUse' && (verdict.blocks.length > 0 || invocation.state.claim(`gone:${hook.id}`))) {
    verdict.contexts.push(`${sentence} Tell the user.`);
  }
  return verdict;
}

/** As in Claude, a long context is saved to a file and the model gets its beginning. */
function shortened({ state }: Invocation, context: string): string {
  if (context.length <= MAX_CONTEXT) return context;
  const preview = context.slice(0, PREVIEW);
  const file = state.path(`context-${shortHash(`${preview}${context.length}${Date.now()}`)}.txt`);
  try {
    writeFileSync(file, context, OWNER_ONLY);
    return `Output too large (${context.length} characters). Full output saved to: ${file}\n\nPreview:\n${preview}`;
  } catch {
    return context;
  }
}
