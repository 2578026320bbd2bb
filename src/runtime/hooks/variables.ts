// The variables that Claude Code gives a hook or a skill's command.
import { settingsEnvironment, type Environment } from '../open/environment.ts';
import type { Invocation } from '../open/invocation.ts';
import { isUnattended } from '../transcript/turn.ts';

/** Set for one hook only. Inherited from a Claude session that started Codex, they would point at the wrong place. */
const PER_HOOK = { CLAUDE_ENV_FILE: undefined, CLAUDE_PLUGIN_ROOT: undefined, CLAUDE_PLUGIN_DATA: undefined };

/** `CLAUDE_CODE_ENTRYPOINT`. Hooks read from it whether anybody is there, as `claude -p` says `sdk-cli`. */
export function entryPoint(invocation: Invocation): string {
  return isUnattended(invocation) ? 'sdk-cli' : 'cli';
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
    CLAUDE_CODE_ENTRYPOINT: entryPoint(invocation),
    CLAUDE_CODE_SESSION_ID: invocation.payload.session_id,
    CLAUDE_PROJECT_DIR: invocation.projectDir,
  };
}
