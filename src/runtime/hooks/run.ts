// Runs hooks as Claude Code does, with its input, its environment and its limits on output.
import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { textAt } from '../../base/disk.ts';
import { messageOf, attempt } from '../../base/errors.ts';
import { shortHash } from '../../base/hash.ts';
import { readAnswer, type HookResult, announcesAsync, isStopEvent } from '../../claude/rules/hooks/answers.ts';
import { hookLabel } from '../../claude/rules/hooks/names.ts';
import type { Verdict } from '../../claude/rules/hooks/verdict.ts';
import { quoteForShell } from '../../claude/rules/shell/words.ts';
import { matchesWildcard } from '../../claude/rules/wildcards.ts';
import { HOOK_EVENTS, isJudged } from '../../model/hooks.ts';
import { layoutOf } from '../../model/layout.ts';
import { SHELL_ENV_FILE } from '../../model/protocol.ts';
import type { TableHook, RunnableHandler } from '../../model/table/guards.ts';
import type { Table } from '../../model/table/table.ts';
import { runJudge } from './judge.ts';
import { debug, sessionEnvironment, pluginVariables, type Environment } from '../open/environment.ts';
import type { Invocation } from '../open/invocation.ts';
import type { SessionState } from '../open/state.ts';
import { isEjectedAt } from '../open/tables.ts';
import { failedRun, runProcess } from '../system/process.ts';
import { shellFor, standInResult, type ShellProgram } from '../system/shells.ts';
import { claudeTranscript } from '../transcript/claude.ts';
import { agentName, isOnce, onceKey, type Firing, type Selected } from './select.ts';

const DEFAULT_SECONDS = 600;

/** Python and dash exit with 2, which means "block", when the script itself is not there. Node exits with 1. */
const SCRIPT_NOT_FOUND =
  /^\S+: (?:can't open file |0: (?:cannot|Can't) open )|^Error: Cannot find module '(?:\/|\w:\\)/m;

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
  await Promise.all(
    selected.map(async (one) => {
      const { hook } = one;
      const input = inputIn(one.cwd);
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

  const result = await runProcess({ ...program, cwd, input, timeoutMs, detachesWith: announcesAsync });
  if (envFile) passEnvFileOn(invocation, envFile);
  return program.isStandIn ? standInResult(result) : result;
}

function hookVerdict(invocation: Invocation, selected: Selected, result: HookResult): Verdict {
  const { hook } = selected;
  const { event, handler } = hook;
  const label = handler.type === 'http' ? handler.url : hookLabel(handler);
  const verdict = readAnswer({ event, label, blocksOnFailure: handler.onFailure === 'block' }, result);
  verdict.messages.push(...envFileNotices(invocation, hook));
  return withinLimits(invocation.state, withMissingScript(invocation, selected, { ...result, label }, verdict));
}

/** Makes the line that Claude would write to a hook's standard input, given the folder that the hook runs in. */
function hookInput(invocation: Invocation, { event, fields, call }: Firing): (cwd: string) => string {
  const { payload, startDir } = invocation;
  const transcripts = {
    transcript_path: claudeTranscript(invocation),
    agent_transcript_path: event === 'SubagentStop' ? claudeTranscript(invocation, payload.agent_id) : undefined,
  };
  return (cwd) =>
    `${JSON.stringify({
      session_id: payload.session_id,
      ...transcripts,
      // A guard resolves the paths in a command against this, so there it is the command's own folder.
      cwd: call?.name === 'Bash' && payload.hook_event_name !== 'UserPromptSubmit' ? (payload.cwd ?? startDir) : cwd,
      prompt_id: payload.turn_id,
      permission_mode: payload.permission_mode,
      model: payload.model,
      agent_id: payload.agent_id,
      agent_type: agentName(invocation),
      hook_event_name: event,
      ...fields,
    })}\n`;
}

/** Posts the input and takes the reply as the hook's stdout. */
async function postHook(
  invocation: Invocation,
  { url, headers = {}, allowedEnvVars = [] }: Extract<RunnableHandler, { type: 'http' }>,
  { input, env, timeoutMs }: { input: string; env: Environment; timeoutMs: number },
): Promise<HookResult> {
  if (mergedList(invocation, 'allowedHttpHookUrls')?.some((pattern) => matchesWildcard(pattern, url)) === false)
    return failedRun('is not in allowedHttpHookUrls');
  const permitted = mergedList(invocation, 'httpHookAllowedEnvVars') ?? allowedEnvVars;
  const valueOf = (name: string): string =>
    allowedEnvVars.includes(name) && permitted.includes(name) ? (env[name] ?? '') : '';
  const expand = (text: string): string =>
    text
      .replace(/\$(?:\{(\w+)\}|([A-Za-z_]\w*))/g, (_, braced?: string, bare?: string) => valueOf(braced ?? bare ?? ''))
      .replace(/[\r\n\0]/g, '');
  try {
    const sent = new Headers({ 'content-type': 'application/json' });
    for (const [name, value] of Object.entries(headers)) sent.set(name, expand(value));
    const signal = AbortSignal.timeout(Math.ceil(timeoutMs));
    const response = await fetch(url, { method: 'POST', headers: sent, body: input, redirect: 'manual', signal });
    const stdout = await response.text();
    if (!response.ok) return failedRun(`answered with status ${response.status}`);
    return stdout.trim() === '' || stdout.trimStart().startsWith('{')
      ? { code: 0, stdout, stderr: '' }
      : failedRun('did not answer with JSON');
  } catch (error) {
    return failedRun(`failed: ${messageOf(error instanceof Error ? (error.cause ?? error) : error)}`);
  }
}

/** Nothing when no scope sets it, which means no limit. */
function mergedList({ all }: Invocation, key: 'allowedHttpHookUrls' | 'httpHookAllowedEnvVars'): string[] | undefined {
  const lists = all.map(({ settings }) => settings?.[key]).filter((list) => list !== undefined);
  return lists.length > 0 ? lists.flat() : undefined;
}

/** `CLAUDE_ENV_FILE`. Each hook has its own, so that one that writes with `>` erases nothing of another's. */
function envFileOf({ state, entry }: Invocation, hook: TableHook): string {
  return state.path(`env-${shortHash(entry + hook.id)}.sh`);
}

/** Makes the model's shell read this file before each command. */
function passEnvFileOn({ state }: Invocation, file: string): void {
  if (textAt(file)?.trim()) state.addLine(SHELL_ENV_FILE, `. ${quoteForShell(file)}`);
}

/** `apply` sets `BASH_ENV` only where it finds the variable's name, and an installed program may use it unseen. */
function envFileNotices(invocation: Invocation, hook: TableHook): string[] {
  if (hook.event !== 'SessionStart' || !textAt(envFileOf(invocation, hook))?.trim()) return [];
  const configs = (['user', 'project'] as const).map((scope) => invocation.resolve(layoutOf(scope).config));
  if (configs.some((config) => textAt(config)?.includes('BASH_ENV'))) return [];
  return [
    `cc2codex: what ${hook.id} wrote to CLAUDE_ENV_FILE does not reach the model's commands. ` +
      'End its command with `# CLAUDE_ENV_FILE` and run `cc2codex apply`.',
  ];
}

/** Codex has no configuration for one person in one project, so the local `env` takes the same road, as do tokens that were kept out of it. */
export function passLocalEnvOn(invocation: Invocation): void {
  const exports = invocation.own
    .flatMap(({ scope, settings, shellEnv }) =>
      Object.entries(settings?.env ?? {}).filter(([name]) => scope === 'local' || shellEnv?.includes(name)),
    )
    .filter(([name]) => /^[A-Za-z_]\w*$/.test(name))
    .map(([name, value]) => `export ${name}=${quoteForShell(value)}\n`);
  if (exports.length > 0) passEnvFileOn(invocation, invocation.state.save('env-local.sh', exports.join('')));
}

/** The verdict of a hook that could not run at all, with the fix. Any other stays as it is. */
function withMissingScript(
  invocation: Invocation,
  { hook: { id, event, scripts = [] }, table }: Selected,
  { label, code, stderr, missingShell }: HookResult & { label: string },
  verdict: Verdict,
): Verdict {
  const didNotStart = missingShell !== undefined || code === 126 || code === 127;
  // A command that first tests for its script, and says nothing, means it to be optional.
  const gone = scripts.find(
    (script) => (didNotStart || stderr.includes(basename(script))) && !existsSync(invocation.resolve(script)),
  );
  if (gone === undefined && !didNotStart && (code === 0 || !SCRIPT_NOT_FOUND.test(stderr))) return verdict;

  const complaint = stderr.split('\n').find((line) => SCRIPT_NOT_FOUND.test(line)) ?? stderr.trim().split('\n').at(-1);
  const sentence =
    missingShell === undefined
      ? `cc2codex: the ${event} hook [${label}] could not run (${gone === undefined ? complaint : `${gone} is gone`}). ` +
        `Restore its script or program, or ${wayToRemove(invocation, table)}.`
      : `cc2codex: the ${event} hook [${label}] could not run. ${missingShell}`;
  const told = { ...verdict, messages: [sentence] };
  // No further turn can bring the script back.
  if (isStopEvent(event)) return { ...told, blocks: [] };
  // `codex exec` prints no hook's message, so the model is told as well.
  const forModel = `${sentence} Tell the user.`;
  if (event === 'PreToolUse' && ((gone ?? missingShell) !== undefined || verdict.blocks.length > 0))
    return { ...verdict, messages: [], blocks: [forModel] };
  const isNews = (event === 'PreToolUse' || gone !== undefined) && invocation.state.claim(`gone:${id}`);
  return isNews ? { ...told, contexts: [...verdict.contexts, forModel] } : told;
}

function wayToRemove(invocation: Invocation, { scope, bundle }: Table): string {
  if (bundle) return `install the plugin ${bundle.name} again`;
  const { projectDir } = invocation;
  const path = invocation.resolve(layoutOf(scope, projectDir).table);
  return isEjectedAt(invocation, scope, projectDir)
    ? `remove the hook from ${path}`
    : 'remove the hook from the Claude setup and run `cc2codex apply`';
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
