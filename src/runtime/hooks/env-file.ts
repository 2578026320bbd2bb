// `CLAUDE_ENV_FILE`, which carries variables from a hook to the model's commands.
import { textAt } from '../../base/disk.ts';
import { shortHash } from '../../base/hash.ts';
import { quoteForShell } from '../../claude/rules/shell/words.ts';
import { layoutOf } from '../../model/layout.ts';
import { SHELL_ENV_FILE } from '../../model/protocol.ts';
import type { TableHook } from '../../model/table/guards.ts';
import type { Invocation } from '../open/invocation.ts';

/** `CLAUDE_ENV_FILE`. Each hook has its own, so that one that writes with `>` erases nothing of another's. */
export function envFileOf({ state, entry }: Invocation, hook: TableHook): string {
  return state.path(`env-${shortHash(entry + hook.id)}.sh`);
}

/** Makes the model's shell read this file before each command. */
export function passEnvFileOn({ state }: Invocation, file: string): void {
  if (textAt(file)?.trim()) state.addLine(SHELL_ENV_FILE, `. ${quoteForShell(file)}`);
}

/** `apply` sets `BASH_ENV` only where it finds the variable's name, and an installed program may use it unseen. */
export function envFileNotices(invocation: Invocation, hook: TableHook): string[] {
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
