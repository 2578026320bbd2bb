// `CLAUDE_ENV_FILE`, which carries variables from a hook to the model's commands.
import { basename } from 'node:path';
import { parseArgs } from 'node:util';
import { tomlAt, textAt } from '../../base/disk.ts';
import { attempt } from '../../base/errors.ts';
import { shortHash } from '../../base/hash.ts';
import { nonEmptyText, objectAt } from '../../base/json.ts';
import { type Verdict, verdictOf } from '../../claude/rules/hooks/verdict.ts';
import { quoteForShell, isShellVariable } from '../../claude/rules/shell/words.ts';
import { OUR_BASH_ENV, READ_OUR_BASH_ENV, SHELL_ENV_FILE } from '../../model/protocol.ts';
import type { TableHook } from '../../model/table/guards.ts';
import type { Invocation } from '../open/invocation.ts';
import { CONFIG_FLAGS, runningCodex } from '../system/codex.ts';
import { runProcess } from '../system/process.ts';
import { accountShell, isPowerShell } from '../system/shells.ts';
import { permissionMode } from '../transcript/turn.ts';
import { entryPoint } from './variables.ts';

const SESSION_FILE = 'env-session.sh';
/** Variables of the shell. The last is set like `BASH_ENV`, and shows whether such a one gets through. */
const WAS_READ = 'cc2codex_was_read';
const IS_READING = 'cc2codex_is_reading';
const UNFILTERED = 'CC2CODEX_UNFILTERED';

const TRIAL_MS = 5000;

/** `CLAUDE_ENV_FILE`. Each hook has its own, so that one that writes with `>` erases nothing of another's. */
export function envFileOf({ state, entry }: Invocation, hook: TableHook): string {
  return state.path(`env-${shortHash(entry + hook.id)}.sh`);
}

/** Makes the model's shell read this file before each command. */
export function passEnvFileOn({ state }: Invocation, file: string): void {
  if (textAt(file)?.trim()) state.addLine(SHELL_ENV_FILE, `. ${quoteForShell(file)}`);
}

/** Writes what the model's shell gets ahead of the hooks' variables. */
export function beginShellEnv(invocation: Invocation): void {
  const { state } = invocation;
  const lines = [
    ...displacedStartUp(invocation),
    `export CLAUDE_CODE_ENTRYPOINT=${entryPoint(invocation)}`,
    `${WAS_READ}=1`,
  ];
  attempt(() => passEnvFileOn(invocation, state.save(SESSION_FILE, `${lines.join('\n')}\n`)));
  passLocalEnvOn(invocation);
}

/** Our `BASH_ENV` takes the place of the person's own, whose file may in turn read ours. */
function displacedStartUp({ codexHome }: Invocation): string[] {
  const set = objectAt(tomlAt(`${codexHome}/config.toml`), 'shell_environment_policy', 'set');
  const theirs = [nonEmptyText(set.BASH_ENV), process.env.BASH_ENV].find((value) => value && value !== OUR_BASH_ENV);
  if (!theirs) return [];
  // Bash expands the value as if it stood in double quotes.
  const file = `"${theirs.replaceAll('"', '\\"').replace(/^~\//, '$HOME/')}"`;
  const isDue = `[ "\${BASH_VERSION:+\${BASH_ENV-}}\${${IS_READING}-}" = ${quoteForShell(OUR_BASH_ENV)} ]`;
  return [`if ${isDue} && [ -r ${file} ]; then ${IS_READING}=1; . ${file}; unset ${IS_READING}; fi`];
}

/** Codex has no configuration for one person in one project, so the local `env` takes the same road, as do tokens that were kept out of it. */
function passLocalEnvOn(invocation: Invocation): void {
  const exports = invocation.own
    .flatMap(({ scope, settings, shellEnv }) =>
      Object.entries(settings?.env ?? {}).filter(([name]) => scope === 'local' || shellEnv?.includes(name)),
    )
    .filter(([name]) => isShellVariable(name))
    .map(([name, value]) => `export ${name}=${quoteForShell(value)}\n`);
  if (exports.length > 0) passEnvFileOn(invocation, invocation.state.save('env-local.sh', exports.join('')));
}

/** Where there are variables to pass on, tries whether they arrive. If not, it tells the person why, and the model how to get them. */
export async function checkShellEnv(invocation: Invocation): Promise<Verdict> {
  const { state } = invocation;
  const hasVariables = state.lines(SHELL_ENV_FILE).some((line) => !line.includes(SESSION_FILE));
  const cause = hasVariables && invocation.claimForEvent('shell-env') ? await whyUnread(invocation) : undefined;
  if (cause === undefined) return verdictOf();
  const source = `. ${quoteForShell(state.path(SHELL_ENV_FILE))};`;
  const help = `Your commands lack this project's variables. ${cause} Begin a command that needs them with \`${source}\``;
  return verdictOf({
    messages: [
      `cc2codex: the variables of CLAUDE_ENV_FILE or the local \`env\` do not reach the model's commands. ${cause}`,
    ],
    contexts: isPowerShell() ? [] : [help],
  });
}

async function whyUnread(invocation: Invocation): Promise<string | undefined> {
  if (isPowerShell()) return 'PowerShell cannot read them.';
  const shell = accountShell();
  const seen = await variablesInShell(invocation, shell, [WAS_READ, UNFILTERED, 'BASH_ENV']);
  if (!seen) return undefined;
  const [wasRead, isUnfiltered, bashEnv] = seen;
  const addTo = (file: string): string => `Add this line to ${file}: ${READ_OUR_BASH_ENV}`;
  const policy = 'under [shell_environment_policy] in a Codex config, profile or `-c`';
  if (wasRead) return undefined;
  if (basename(shell) === 'zsh') return `zsh does not read BASH_ENV. ${addTo('~/.zshenv')}`;
  if (basename(shell) !== 'bash') return `${shell} does not read BASH_ENV.`;
  if (bashEnv && bashEnv !== OUR_BASH_ENV) return `BASH_ENV names a file of your own. ${addTo(bashEnv)}`;
  if (!isUnfiltered)
    return `\`include_only\` or \`filters\` ${policy} must include BASH_ENV, SHLVL, HOME and CODEX_HOME.`;
  if (bashEnv) return `\`inherit\`, \`exclude\` or \`filters\` ${policy} must leave HOME and CODEX_HOME to the shell.`;
  return `No Codex config sets BASH_ENV. Run \`cc2codex apply\`, or for a bundle set BASH_ENV = '${OUR_BASH_ENV}' and SHLVL = "2" under [shell_environment_policy.set].`;
}

/** Lets Codex start a shell as it does for the model, so that every layer of its config counts. Nothing, if that fails. */
async function variablesInShell(invocation: Invocation, shell: string, names: string[]): Promise<string[] | undefined> {
  const { command, args = [] } = runningCodex();
  const [file, ...first] = command;
  const { config = [], profile } = parseArgs({ args, options: CONFIG_FLAGS, strict: false }).values;
  const flags = [
    ...[...config, `shell_environment_policy.set.${UNFILTERED}="1"`].map((pair) => `--config=${String(pair)}`),
    ...(profile ? [`--profile=${String(profile)}`] : []),
    // The shell's start-up files run, and the model may have written one.
    `--permission-profile=${permissionMode(invocation) === 'bypassPermissions' ? ':danger-full-access' : ':read-only'}`,
  ];
  const print = `printf '\\0%s' ${names.map((name) => `"\${${name}-}"`).join(' ')}`;
  // Bash skips BASH_ENV when its input is a socket, as Node's pipes are.
  const start = ['/bin/sh', '-c', 'CODEX_SESSION_ID=$0 exec "$@" </dev/null', invocation.payload.session_id];
  const { code, stdout } = await runProcess({
    file,
    args: [...first, 'sandbox', ...flags, '--', ...start, shell, '-c', print],
    cwd: invocation.startDir,
    env: process.env,
    timeoutMs: TRIAL_MS,
  });
  return code === 0 && stdout.includes('\0') ? stdout.split('\0').slice(-names.length) : undefined;
}
