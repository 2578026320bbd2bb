// Starts a hook's program: as it is, or inside Codex's sandbox while its files hold a change that nobody has accepted.
import { unique } from '../../base/collections.ts';
import { IS_WINDOWS, removeQuietly, statOf } from '../../base/disk.ts';
import { messageOf } from '../../base/errors.ts';
import type { HookResult } from '../../claude/rules/hooks/answers.ts';
import { verdictOf, type Verdict } from '../../claude/rules/hooks/verdict.ts';
import { quoteForShell, isShellVariable } from '../../claude/rules/shell/words.ts';
import { isGuardHook } from '../../model/hooks.ts';
import type { TableHook } from '../../model/table/guards.ts';
import { acceptedRulesFolder } from '../hook-files/ledger.ts';
import { beginHook } from '../hook-files/spans.ts';
import { acceptanceOffer, confinementNews, doubtedPlaces } from '../hook-files/watch.ts';
import type { Invocation } from '../open/invocation.ts';
import { inSandbox } from '../sandbox/command.ts';
import { failedRun, runProcess, type ProcessRequest } from '../system/process.ts';
import type { Selected } from './select.ts';
import { isWayBack } from './way-back.ts';

/** The first line of stderr, which tells the hook's own failure from the sandbox's. */
const CONFINED = 'cc2codex-confined\n';
/** The sandbox's start is not taken from the hook's own time. */
const SANDBOX_START_MS = 2000;
/** What the model's shell reads counts outside the sandbox too, and a cache would be one more change. */
const WHILE_CONFINED = { CLAUDE_ENV_FILE: '/dev/null', PYTHONDONTWRITEBYTECODE: '1' };

export async function runHookProgram(
  invocation: Invocation,
  hook: TableHook,
  request: ProcessRequest,
): Promise<HookResult> {
  const roots = unique((invocation.hookPlaces ?? []).map(({ root }) => root));
  const kind = doubtedPlaces(invocation, hook).length > 0 ? 'confined' : 'hook';
  const run = async (one: ProcessRequest): Promise<HookResult> => {
    const from = Date.now();
    let end = (): void => {};
    const result = await runProcess({
      ...one,
      abandoned: invocation.abandoned,
      onStart: (group) => (end = beginHook(invocation, roots, { kind, from, group })),
    });
    end();
    return result;
  };
  if (kind === 'hook') return run(request);
  return runInSandbox(invocation, request, run).catch((error: unknown) =>
    failedRun(`did not start: ${messageOf(error)}`),
  );
}

async function runInSandbox(
  { state, projectDir }: Invocation,
  request: ProcessRequest,
  run: (request: ProcessRequest) => Promise<HookResult>,
): Promise<HookResult> {
  if (IS_WINDOWS) return failedRun('cannot be run inside the sandbox on Windows');
  // Codex may filter the environment, and every account can read a program's arguments. So a file brings it in.
  const variables = Object.entries({ ...request.env, ...WHILE_CONFINED })
    .filter(([name, value]) => isShellVariable(name) && (value !== process.env[name] || name.startsWith('CLAUDE')))
    .map(([name, value]) => (value === undefined ? `unset ${name}` : `export ${name}=${quoteForShell(value)}`));
  const lines = [...variables, `cd ${quoteForShell(request.cwd)} || exit`, `printf '${CONFINED}' >&2`, 'exec "$@"'];
  const starter = state.save(`confined-${process.pid}-${process.hrtime.bigint()}.sh`, lines.join('\n'));
  const result = await run({
    ...request,
    // The sandbox lets it write where it starts, so that is never a folder of the model's choice.
    ...inSandbox(['/bin/sh', starter, request.file, ...request.args], projectDir),
    env: process.env,
    timeoutMs: request.timeoutMs + SANDBOX_START_MS,
  });
  removeQuietly(starter);
  const start = result.stderr.indexOf(CONFINED);
  if (start !== -1) return { ...result, stderr: result.stderr.slice(start + CONFINED.length) };
  if (result.code === 0 || result.failure !== undefined) return result;
  return failedRun(`did not start, since Codex's sandbox does not: ${result.stderr.trim().split('\n', 1).join()}`);
}

/**
 * No sandbox brings back a rule that was switched off. So a plugin's guard runs a second time, in a folder that has
 * its rule files as they were last accepted.
 */
export function withAcceptedRules(invocation: Invocation, selected: Selected): Selected[] {
  const place = doubtedPlaces(invocation, selected.hook).find(({ plugin }) => plugin !== undefined);
  const cwd = place && acceptedRulesFolder(invocation, place);
  return cwd && statOf(cwd) ? [selected, { ...selected, cwd, hasAcceptedRules: true }] : [selected];
}

/**
 * What counts of a confined hook's answer. An `allow` does not, nor a rewrite, which would get past the other guards
 * and take their `allow` along. `explain` may find that the hook's failure has another cause.
 */
export function confinedVerdict(
  invocation: Invocation,
  { hook, hasAcceptedRules }: Selected,
  { code, stderr, failure }: HookResult,
  answer: Verdict,
  explain: (verdict: Verdict) => Verdict,
): Verdict {
  const places = doubtedPlaces(invocation, hook);
  if (places.length === 0) return explain(answer);
  const counted = hasAcceptedRules ? verdictOf() : { ...answer, isAllowed: false, updatedInput: undefined };
  const hasFailed = !hasAcceptedRules && code !== 0 && answer.blocks.length === 0;
  if (!isGuardHook(hook) || (!hasFailed && answer.blocks.length === 0)) return explain(counted);
  if (isWayBack(invocation, hasFailed)) return verdictOf();

  const news = `${confinementNews(invocation, places)} \`git restore\` with only those files is not refused.`;
  if (!hasFailed && !hasAcceptedRules) return explain({ ...counted, blocks: [...counted.blocks, news] });
  const reason = hasAcceptedRules
    ? `The rules of ${hook.plugin} refused this before that change: ${answer.blocks.join('\n')}`
    : `The guard ${hook.id} fails inside the sandbox (${failure ?? (stderr.trim().split('\n').at(-1) || `exit ${code}`)}).`;
  const verdict = explain({ ...counted, messages: [], blocks: [reason] });
  if (hook.event !== 'PreToolUse' || !verdict.blocks.includes(reason)) return verdict;
  // A person can end it here. With nobody there, a question is a refusal.
  return { ...verdict, blocks: [], ask: [acceptanceOffer(invocation), reason, news].join('\n') };
}
