import { writeFileSync } from 'node:fs';
import type { ClaudeEvent } from '../../model/hook-events.ts';
import { shortHash } from '../../model/layout.ts';
import type { TableHook } from '../../model/table/hooks.ts';
import { readAnswer, type HookResult } from '../../semantics/hook-answer.ts';
import { announcesAsync } from '../../semantics/hook-json.ts';
import type { Verdict } from '../../semantics/hook-verdict.ts';
import { debug } from '../debug.ts';
import { sessionEnvironment } from '../environment.ts';
import type { Invocation } from '../invocation.ts';
import { pluginVariables } from '../plugins/index.ts';
import { runProcess, type Environment } from '../process.ts';
import { OWNER_ONLY } from '../state.ts';
import { envFileNotices, envFileOf, passEnvFileOn } from './env-file.ts';
import { postHook } from './http.ts';
import { hookInput } from './input.ts';
import { withMissingScript } from './missing.ts';
import { isOnce, onceKey, type Firing, type Selected } from './select.ts';

const DEFAULT_SECONDS = 600;
const SHORTER_DEFAULTS: Partial<Record<ClaudeEvent, number>> = { UserPromptSubmit: 30, SessionEnd: 60 };
const MAX_CONTEXT = 10_000;
const PREVIEW = 2000;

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
  const result = await runProcess({
    ...program,
    cwd,
    env: { ...env, CLAUDE_ENV_FILE: envFile },
    input,
    timeoutMs,
    detachesWith: announcesAsync,
  });
  if (envFile) passEnvFileOn(invocation, envFile);
  return result;
}

function judge(invocation: Invocation, hook: TableHook, result: HookResult): Verdict {
  const { event, handler } = hook;
  const label = handler.type === 'http' ? handler.url : [handler.command, ...(handler.args ?? [])].join(' ');
  const verdict = readAnswer({ event, label, blocksOnFailure: handler.onFailure === 'block' }, result);
  verdict.contexts = verdict.contexts.map((context) => shortened(invocation, context));
  verdict.messages.push(...envFileNotices(invocation, hook));
  return withMissingScript(invocation, hook, { ...result, label }, verdict);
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
