import { isAbsolute } from 'node:path';

/** What the project's entry of the runtime knows when Codex announces a tool call in `box`. */
export function toolEvent(box, payload, tables = {}, state = new Map()) {
  const all = ['user', 'project', 'local'].map((scope) => ({ version: 1, scope, ...tables[scope] }));
  return {
    payload: { hook_event_name: 'PreToolUse', session_id: 's', tool_use_id: 'call', cwd: box.repo, ...payload },
    own: [all[1]],
    all,
    home: box.home,
    codexHome: box.at('~/.codex'),
    projectDir: box.repo,
    startDir: box.repo,
    isProjectTrusted: true,
    resolve: (path) => (isAbsolute(path) ? path : box.at(path)),
    state: { read: (key) => state.get(key), write: (key, value) => state.set(key, value), lines: () => [] },
  };
}

export const patchText = (...lines) => ['*** Begin Patch', ...lines, '*** End Patch', ''].join('\n');
export const shellCall = (command) => ({ tool_name: 'Bash', tool_input: { command } });
export const patchCall = (...lines) => ({ tool_name: 'apply_patch', tool_input: { command: patchText(...lines) } });
export const listed = (list, rules = []) => ({ permissions: rules.map((rule) => ({ list, rule })) });
