// Runs hooks as Claude Code does, with its input, its environment and its limits on output.
import { attempt } from '../../base/errors.ts';
import { shortHash } from '../../base/hash.ts';
import { readAnswer, type HookResult, announcesAsync } from '../../claude/rules/hooks/answers.ts';
import { hookLabel } from '../../claude/rules/hooks/names.ts';
import type { Verdict } from '../../claude/rules/hooks/verdict.ts';
import { HOOK_EVENTS, isJudged } from '../../model/hooks.ts';
import type { TableHook } from '../../model/table/guards.ts';
import { confinedVerdict, runHookProgram, withAcceptedRules } from './confine.ts';
import { debug, pluginVariables, type Environment } from '../open/environment.ts';
import type { Invocation } from '../open/invocation.ts';
import type { SessionState } from '../open/state.ts';
import { shellFor, standInResult, type ShellProgram } from '../system/shells.ts';
import { envFileOf, passEnvFileOn } from './env-file.ts';
import { postHook } from './http.ts';
import { hookInput } from './input.ts';
import { runJudge } from './judge.ts';
import { withMissingScript } from './missing.ts';
import { withNotice } from './notices.ts';
import { withMissingPackages } from './packages.ts';
import { isOnce, onceKey, type Firing, type Selected } from './select.ts';
import { sessionEnvironment } from './variables.ts';

const DEFAULT_SECONDS = 600;

const MAX_CONTEXT = 10_000;
const CONTEXT_PREVIEW = 2000;
const MAX_REASON = 50_000;

/** Starts the hooks together, and calls `take` for each as it finishes. */
export async function runHooks(
  invocation: Invocation,
  firing: Firing,
  selected: Selected[],
  take: (verdict: Verdict, hook: TableHook, result: HookResult) => void,
): Promise<void> {
  if (selected.length === 0) return;
  const inputIn = hookInput(invocation, firing);
  const runs = selected.flatMap((one) => withAcceptedRules(invocation, one));
  await Promise.all(
    runs.map(async (one) => {
      const { hook } = one;
      const input = inputIn(one.inputCwd ?? one.cwd);
      const result = await execute(invocation, one, input);
      if (isOnce(hook) && result.code === 0) invocation.state.write(onceKey(hook), true);
      const verdict = hookVerdict(invocation, one, result);
      debug(invocation, { hook: hook.id, handler: hook.handler, input: JSON.parse(input), ...result, verdict });
      take(verdict, hook, result);
    }),
  );
}

async function execute(invocation: Invocation, { hook, table, cwd }: Selected, input: string): Promise<HookResult> {
  const { handler, event, plugin, owner } = hook;
  if (isJudged(handler)) return runJudge(invocation, event, handler, input);
  const timeoutMs = 1000 * (handler.timeout || (HOOK_EVENTS[event].timeoutSeconds ?? DEFAULT_SECONDS));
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
  const envFile = event === 'SessionStart' ? envFileOf(invocation, hook) : undefined;
  env.CLAUDE_ENV_FILE = envFile;
  const program: ShellProgram | string = handler.args
    ? { file: fill(handler.command), args: handler.args.map(fill), env }
    : shellFor(handler.command, handler.shell, env);
  if (typeof program === 'string') return { code: 127, stdout: '', stderr: '', missingShell: program };

  const result = await runHookProgram(invocation, hook, {
    ...program,
    cwd,
    input,
    timeoutMs,
    detachesWith: announcesAsync,
  });
  if (envFile) passEnvFileOn(invocation, envFile);
  return program.isStandIn ? standInResult(result) : result;
}

function hookVerdict(invocation: Invocation, selected: Selected, result: HookResult): Verdict {
  const { hook } = selected;
  const { event, handler } = hook;
  const label = handler.type === 'http' ? handler.url : hookLabel(handler);
  const verdict = readAnswer({ event, label, blocksOnFailure: handler.onFailure === 'block' }, result);
  const explain = (one: Verdict): Verdict =>
    withMissingPackages(
      invocation,
      selected,
      result,
      withMissingScript(invocation, selected, { ...result, label }, one),
    );
  const counted = withinLimits(invocation.state, confinedVerdict(invocation, selected, result, verdict, explain));
  const steersSummary = event === 'PreCompact' && result.code === 0 && /^\s*[^\s{]/.test(result.stdout);
  return steersSummary ? withNotice(invocation, 'summary', counted) : counted;
}

/** Of a long output the model gets a part, and the path of a file with all of it, as in Claude Code. */
function withinLimits(state: SessionState, verdict: Verdict): Verdict {
  const context = (text: string): string =>
    text.length <= MAX_CONTEXT ? text : `${saved(state, text)}\n\nPreview:\n${text.slice(0, CONTEXT_PREVIEW)}`;
  const reason = (text: string): string =>
    text.length <= MAX_REASON ? text : `${bothEnds(text)}\n\n${saved(state, text)}`;
  return {
    ...verdict,
    contexts: verdict.contexts.map(context),
    blocks: verdict.blocks.map(reason),
    messages: verdict.messages.map(reason),
  };
}

function bothEnds(text: string): string {
  const half = MAX_REASON / 2;
  return `${text.slice(0, half)}\n\n... [${text.length - MAX_REASON} characters truncated] ...\n\n${text.slice(-half)}`;
}

function saved(state: SessionState, text: string): string {
  const file = attempt(() => state.save(`output-${shortHash(text)}.txt`, text));
  return `Output too large (${text.length} characters). ${file ? `Full output saved to: ${file}` : 'It could not be saved.'}`;
}
