import type { Table } from '../model/table/table.ts';
import type { Invocation } from './invocation.ts';
import type { Environment } from './process.ts';

/** Set for one hook only. Inherited from a Claude session that started Codex, they would point at the wrong place. */
const PER_HOOK = { CLAUDE_ENV_FILE: undefined, CLAUDE_PLUGIN_ROOT: undefined, CLAUDE_PLUGIN_DATA: undefined };

/** Reads a variable that is meant for this start alone. A hook may start Codex, whose runtime must not inherit it. */
export function takeVariable(name: string): string | undefined {
  const value = process.env[name];
  delete process.env[name];
  return value;
}

/** The `env` setting, merged over all scopes. */
export function settingsEnvironment({ all }: Invocation): Record<string, string> {
  return Object.fromEntries(all.flatMap(({ settings }) => Object.entries(settings?.env ?? {})));
}

/** What Claude Code gives every program that it starts for a session. */
export function sessionEnvironment(invocation: Invocation): Environment {
  return {
    ...process.env,
    // Windows spells it `Path`, and only `process.env` itself ignores the case.
    PATH: process.env.PATH,
    ...PER_HOOK,
    ...settingsEnvironment(invocation),
    CLAUDECODE: '1',
    CLAUDE_CODE_ENTRYPOINT: 'cli',
    CLAUDE_CODE_SESSION_ID: invocation.payload.session_id,
    CLAUDE_PROJECT_DIR: invocation.projectDir,
  };
}

/**
 * The project's root for what belongs to a project, and where Codex started for the user's own.
 * A plugin that the project has too always gets the root, so that its files are in one place whichever copy runs.
 */
export function workingDirectory(invocation: Invocation, table: Table, plugin?: string): string {
  const isOfProject = ({ scope, plugins }: Table): boolean =>
    scope !== 'user' && (plugins ?? []).some(({ name }) => name === plugin);
  return table.scope !== 'user' || invocation.all.some(isOfProject) ? invocation.projectDir : invocation.startDir;
}
