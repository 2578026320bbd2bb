import { existsSync } from 'node:fs';
import { project } from './project.ts';

/** A converted project whose hook entries can be started as Codex starts them, without Codex. */
export function convertedProject(files) {
  const box = project(files);
  box.must('apply', '--trust');
  return withEntries(box);
}

/** The fields of an entry that hold its text. That for Windows is one which every shell can run. */
export const TEXTS = ['command', 'commandWindows'];

export function withEntries(box) {
  const entries = (scope, folder = '.') =>
    JSON.parse(box.text(scope === 'home' ? '~/.codex/hooks.json' : `${folder}/.codex/hooks.json`)).hooks;
  /** Starts the project's entry, that of its package in `folder`, or the home's. `loaded` are entries as read earlier. */
  const start = (event, fields = {}, options = {}) => {
    const { scope = 'project', env = {}, shell = 'bash', folder = '.', cwd = box.at(folder) } = options;
    const input = JSON.stringify({ hook_event_name: event, session_id: 's1', turn_id: 't1', cwd, ...fields });
    const { text = 'command', loaded = entries(scope, folder) } = options;
    const command = loaded[event].findLast(({ hooks }) => hooks[0].command).hooks[0][text];
    return box.run(shell, ['-c', command], { input, cwd, env: { ...box.env, ...env } });
  };
  /** Its answer. */
  const send = (event, fields = {}, options = {}) => {
    const { status, stdout, stderr } = start(event, fields, options);
    if (status === 2) return refusalOf(event, stderr.trim());
    return status === 0 ? JSON.parse(stdout || '{}') : { status, stderr };
  };
  return { ...box, entries, start, send };
}

/** The JSON that means to Codex what exit 2 does. */
function refusalOf(hookEventName, reason) {
  const specific = {
    PreToolUse: { permissionDecision: 'deny', permissionDecisionReason: reason },
    PermissionRequest: { decision: { behavior: 'deny', message: reason } },
  }[hookEventName];
  return specific ? { hookSpecificOutput: { hookEventName, ...specific } } : { decision: 'block', reason };
}

export const shellCall = (command, id = 'c1') => ({ tool_name: 'Bash', tool_input: { command }, tool_use_id: id });
export const hasZsh = ['/bin/zsh', '/usr/bin/zsh'].some((path) => existsSync(path));
export const denial = (answer) => answer.hookSpecificOutput?.permissionDecisionReason;
