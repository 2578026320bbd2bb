/** Every event name that Claude Code accepts. */
export const CLAUDE_EVENTS = [
  'SessionStart',
  'SessionEnd',
  'UserPromptSubmit',
  'UserPromptExpansion',
  'PreSkillShellCommand',
  'PreToolUse',
  'PermissionRequest',
  'PermissionDenied',
  'PostToolUse',
  'PostToolUseFailure',
  'PostToolBatch',
  'Stop',
  'StopFailure',
  'SubagentStart',
  'SubagentStop',
  'PreCompact',
  'PostCompact',
  'InstructionsLoaded',
  'CwdChanged',
  'MessageDisplay',
  'Notification',
  'Setup',
  'FileChanged',
  'DirectoryAdded',
  'ConfigChange',
  'Elicitation',
  'ElicitationResult',
  'TaskCreated',
  'TaskCompleted',
  'TeammateIdle',
  'WorktreeCreate',
  'WorktreeRemove',
  'PreModelSwitch',
  'PostModelSwitch',
  'Interrupt',
] as const;
export type ClaudeEvent = (typeof CLAUDE_EVENTS)[number];

export type CodexEvent =
  | 'SessionStart'
  | 'UserPromptSubmit'
  | 'PreToolUse'
  | 'PermissionRequest'
  | 'PostToolUse'
  | 'PreCompact'
  | 'PostCompact'
  | 'SubagentStart'
  | 'SubagentStop'
  | 'Stop'
  | 'SessionEnd'
  | 'Interrupt'
  | 'PreModelRequest'
  | 'PostModelRequest';

/** Whether a hook of this event can refuse a tool call. */
export function isGuardEvent(event: unknown): boolean {
  return event === 'PreToolUse' || event === 'PermissionRequest';
}
