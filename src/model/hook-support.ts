import type { ClaudeEvent, CodexEvent } from './hook-events.ts';

export type EventSupport =
  | { outcome: 'wrapped'; on: CodexEvent[]; remark?: string }
  | { outcome: 'partial'; on: CodexEvent[]; remark: string }
  | { outcome: 'manual'; remark: string };

const NO_TASK_LIST = 'Codex has no task list whose changes a hook can see.';
const NO_ELICITATION = 'Codex tells no hook when an MCP server asks for input.';
const NO_WORKTREE_EVENT = 'Codex tells no hook when it makes or removes a worktree.';
const NO_MODEL_SWITCH = 'Codex tells no hook when the model changes.';

/** What becomes of each Claude event: the Codex events that it runs on, and the difference or the reason. */
export const EVENT_SUPPORT: Record<ClaudeEvent, EventSupport> = {
  SessionStart: { outcome: 'wrapped', on: ['SessionStart'], remark: 'Runs with the first prompt, not at launch.' },
  SessionEnd: {
    outcome: 'wrapped',
    on: ['SessionEnd'],
    remark: 'The reason is always "other". The terminal UI ends a session about a minute after it is closed.',
  },
  UserPromptSubmit: { outcome: 'wrapped', on: ['UserPromptSubmit'] },
  UserPromptExpansion: { outcome: 'wrapped', on: ['UserPromptSubmit'], remark: 'For a prompt that starts with $name.' },
  PreSkillShellCommand: {
    outcome: 'partial',
    on: ['UserPromptSubmit'],
    remark: 'Runs before the inline shell of a typed command, not of a skill that the model picks.',
  },
  PreToolUse: { outcome: 'wrapped', on: ['PreToolUse'] },
  PermissionRequest: {
    outcome: 'partial',
    on: ['PermissionRequest'],
    remark: 'Runs only when Codex would ask, which it does not for work that stays inside its sandbox.',
  },
  PermissionDenied: { outcome: 'manual', remark: "It belongs to Claude's auto mode, which Codex does not have." },
  PostToolUse: { outcome: 'wrapped', on: ['PostToolUse'] },
  PostToolUseFailure: {
    outcome: 'wrapped',
    on: ['PostToolUse'],
    remark: 'For shell commands. Codex tells no hook of a failed patch or MCP call.',
  },
  PostToolBatch: {
    outcome: 'partial',
    on: ['PostToolUse'],
    remark: 'Runs after each Codex tool call, so calls made in parallel are separate batches.',
  },
  Stop: { outcome: 'wrapped', on: ['Stop'] },
  StopFailure: {
    outcome: 'partial',
    on: ['PostModelRequest'],
    remark: 'Runs at the first failed model request of a turn, even if a retry then succeeds.',
  },
  SubagentStart: { outcome: 'wrapped', on: ['SubagentStart'] },
  SubagentStop: { outcome: 'wrapped', on: ['SubagentStop'] },
  PreCompact: {
    outcome: 'wrapped',
    on: ['PreCompact'],
    remark: 'What it prints does not steer the summary, and a block also ends the turn.',
  },
  PostCompact: { outcome: 'wrapped', on: ['PostCompact'], remark: 'compact_summary is empty.' },
  InstructionsLoaded: { outcome: 'manual', remark: 'Codex tells no hook which instructions it loads.' },
  CwdChanged: { outcome: 'manual', remark: 'A Codex session never changes folder: each command names its own.' },
  MessageDisplay: { outcome: 'manual', remark: 'Codex shows its messages without calling a hook.' },
  Notification: {
    outcome: 'partial',
    on: ['PermissionRequest', 'Stop'],
    remark: 'permission_prompt runs when Codex asks, and idle_prompt as soon as a turn ends. Other types never run.',
  },
  Setup: { outcome: 'manual', remark: 'Codex has no --init or --maintenance run.' },
  FileChanged: {
    outcome: 'partial',
    on: ['PostToolUse'],
    remark: "Runs for the model's patches only: Codex watches no files.",
  },
  DirectoryAdded: { outcome: 'manual', remark: 'Codex tells no hook when a folder is added.' },
  ConfigChange: { outcome: 'manual', remark: 'Codex tells no hook when its configuration changes.' },
  Elicitation: { outcome: 'manual', remark: NO_ELICITATION },
  ElicitationResult: { outcome: 'manual', remark: NO_ELICITATION },
  TaskCreated: { outcome: 'manual', remark: NO_TASK_LIST },
  TaskCompleted: { outcome: 'manual', remark: NO_TASK_LIST },
  TeammateIdle: { outcome: 'manual', remark: 'Codex has no agent teams.' },
  WorktreeCreate: { outcome: 'manual', remark: NO_WORKTREE_EVENT },
  WorktreeRemove: { outcome: 'manual', remark: NO_WORKTREE_EVENT },
  PreModelSwitch: { outcome: 'manual', remark: NO_MODEL_SWITCH },
  PostModelSwitch: { outcome: 'manual', remark: NO_MODEL_SWITCH },
  Interrupt: {
    outcome: 'partial',
    on: ['Interrupt'],
    remark: 'Runs in the background with the common input fields only, and its answer is not read.',
  },
};
