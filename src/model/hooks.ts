// The hook events of Codex and of Claude, and Claude's handlers. To support one more event, describe it here and give
// its input fields in `INPUT_FIELDS` of the runtime.
import type { JsonObject } from '../base/json.ts';

/** What Codex does differently from one of its hook events to the next. */
interface CodexEventDescriptor {
  /** An answer can add context for the model, and `additionalContextLimit` applies. */
  takesContext?: true;
  /** Codex waits three seconds at most. */
  isHurried?: true;
  ignoresMatcher?: true;
  /** It comes with every model request, so it gets a hook entry only where a hook needs it. */
  isFrequent?: true;
}

const CODEX_DESCRIPTORS = {
  SessionStart: { takesContext: true },
  UserPromptSubmit: { takesContext: true, ignoresMatcher: true },
  PreToolUse: { takesContext: true },
  PermissionRequest: {},
  PostToolUse: { takesContext: true },
  PreCompact: {},
  PostCompact: {},
  SubagentStart: { takesContext: true },
  SubagentStop: {},
  Stop: { ignoresMatcher: true },
  SessionEnd: { isHurried: true },
  Interrupt: { isHurried: true, ignoresMatcher: true },
  PreModelRequest: { ignoresMatcher: true, isFrequent: true },
  PostModelRequest: { ignoresMatcher: true, isFrequent: true },
} satisfies Record<string, CodexEventDescriptor>;

export type CodexEvent = keyof typeof CODEX_DESCRIPTORS;

export const CODEX_EVENTS: Record<CodexEvent, CodexEventDescriptor> = CODEX_DESCRIPTORS;

/** What a scope with any hook gets, so that a later hook on another event needs no new trust. */
export const STANDING_EVENTS = (Object.keys(CODEX_EVENTS) as CodexEvent[]).filter(
  (event) => !CODEX_EVENTS[event].isFrequent,
);

/** For a name from somebody's hooks.json, which may be any text. */
export function describeCodexEvent(name: string): CodexEventDescriptor {
  return Object.hasOwn(CODEX_EVENTS, name) ? CODEX_EVENTS[name as CodexEvent] : {};
}

/** What becomes of an event's hooks: the Codex events that they run on, and the difference or the reason. */
type Support =
  | { outcome: 'wrapped'; on: CodexEvent[]; remark?: string }
  | { outcome: 'partial'; on: CodexEvent[]; remark: string }
  | { outcome: 'manual'; on?: undefined; remark: string };

type EventDescriptor = Support & {
  /** The input field that matchers are compared with. Without it they are ignored. */
  matches?: string;
  /** The only values that this field has under Codex, where Claude has more. */
  matchedValues?: string[];
  /** Exit 2 and `decision: "block"` stop what the event announces. */
  canBlock?: true;
  /** An answer can refuse a tool call. */
  canRefuseCall?: true;
  /** Output that is not JSON goes to the model. */
  textIsContext?: true;
  /** Nothing waits for its hooks in Claude, or Codex would not wait long enough. */
  isDetached?: true;
  /** Where Claude's default is less than its usual ten minutes. */
  timeoutSeconds?: number;
  /** Set when Codex has the event with the same meaning: the input fields of its own that have Claude's form there. */
  sameFields?: string[];
};

const NO_ELICITATION = 'Codex tells no hook when an MCP server asks for input.';
const NO_WORKTREE_EVENT = 'Codex tells no hook when it makes or removes a worktree.';
const NO_MODEL_SWITCH = 'Codex tells no hook when the model changes.';

const DESCRIPTORS = {
  SessionStart: {
    outcome: 'wrapped',
    on: ['SessionStart'],
    remark: 'Runs with the first prompt, not at launch.',
    matches: 'source',
    textIsContext: true,
    sameFields: ['source'],
  },
  SessionEnd: {
    outcome: 'wrapped',
    on: ['SessionEnd'],
    remark: 'The reason is always "other". The terminal UI ends a session about a minute after it is closed.',
    matches: 'reason',
    matchedValues: ['other'],
    isDetached: true,
    timeoutSeconds: 60,
  },
  UserPromptSubmit: {
    outcome: 'wrapped',
    on: ['UserPromptSubmit'],
    canBlock: true,
    textIsContext: true,
    timeoutSeconds: 30,
    sameFields: ['prompt'],
  },
  UserPromptExpansion: {
    outcome: 'wrapped',
    on: ['UserPromptSubmit'],
    remark: 'For a prompt that starts with $name.',
    matches: 'command_name',
    canBlock: true,
    textIsContext: true,
  },
  PreSkillShellCommand: {
    outcome: 'partial',
    on: ['UserPromptSubmit', 'PreToolUse'],
    remark:
      'Runs before inline shell, except where the model runs a command itself: a skill that it picks has no arguments yet.',
    matches: 'tool_name',
    canBlock: true,
  },
  PreToolUse: {
    outcome: 'wrapped',
    on: ['PreToolUse'],
    matches: 'tool_name',
    canBlock: true,
    canRefuseCall: true,
    sameFields: ['tool_use_id'],
  },
  PermissionRequest: {
    outcome: 'partial',
    on: ['PermissionRequest'],
    remark: 'Runs only when Codex would ask, which it does not for work that stays inside its sandbox.',
    matches: 'tool_name',
    canRefuseCall: true,
    sameFields: [],
  },
  PermissionDenied: {
    outcome: 'manual',
    remark: "It belongs to Claude's auto mode, which Codex does not have.",
    matches: 'tool_name',
  },
  PostToolUse: {
    outcome: 'wrapped',
    on: ['PostToolUse'],
    matches: 'tool_name',
    canBlock: true,
    sameFields: ['tool_use_id'],
  },
  PostToolUseFailure: {
    outcome: 'wrapped',
    on: ['PostToolUse'],
    remark: 'For shell commands. Codex tells no hook of a failed patch or MCP call.',
    matches: 'tool_name',
    canBlock: true,
  },
  PostToolBatch: {
    outcome: 'partial',
    on: ['PostToolUse'],
    remark: 'Runs after each Codex tool call, so calls made in parallel are separate batches.',
    canBlock: true,
  },
  Stop: {
    outcome: 'wrapped',
    on: ['Stop'],
    canBlock: true,
    sameFields: ['stop_hook_active', 'last_assistant_message'],
  },
  StopFailure: {
    outcome: 'partial',
    on: ['PostModelRequest'],
    remark: 'Runs at the first failed model request of a turn, even if a retry then succeeds.',
    matches: 'error',
  },
  SubagentStart: { outcome: 'wrapped', on: ['SubagentStart'], matches: 'agent_type' },
  SubagentStop: { outcome: 'wrapped', on: ['SubagentStop'], matches: 'agent_type', canBlock: true },
  PreCompact: {
    outcome: 'wrapped',
    on: ['PreCompact'],
    remark: 'What it prints does not steer the summary, and a block also ends the turn.',
    matches: 'trigger',
    canBlock: true,
  },
  PostCompact: { outcome: 'wrapped', on: ['PostCompact'], remark: 'compact_summary is empty.', matches: 'trigger' },
  InstructionsLoaded: {
    outcome: 'partial',
    on: ['SessionStart', 'PostToolUse'],
    remark: 'Runs for the files of its own scope. Of another scope it may miss imports and rules without paths.',
    matches: 'load_reason',
    isDetached: true,
  },
  CwdChanged: { outcome: 'manual', remark: 'A Codex session never changes folder: each command names its own.' },
  MessageDisplay: { outcome: 'manual', remark: 'Codex shows its messages without calling a hook.' },
  Notification: {
    outcome: 'partial',
    on: ['PermissionRequest', 'Stop'],
    remark:
      'permission_prompt runs when Codex asks, and idle_prompt as soon as a turn ends, but not in codex exec. Other types never run.',
    matches: 'notification_type',
    matchedValues: ['permission_prompt', 'idle_prompt'],
    isDetached: true,
  },
  Setup: { outcome: 'manual', remark: 'Codex has no --init or --maintenance run.' },
  FileChanged: {
    outcome: 'partial',
    on: ['PostToolUse'],
    remark: 'Runs only for files that the model writes or edits itself: Codex watches no files.',
    matches: 'file_path',
  },
  DirectoryAdded: { outcome: 'manual', remark: 'Codex tells no hook when a folder is added.' },
  ConfigChange: { outcome: 'manual', remark: 'Codex tells no hook when its configuration changes.' },
  Elicitation: { outcome: 'manual', remark: NO_ELICITATION },
  ElicitationResult: { outcome: 'manual', remark: NO_ELICITATION },
  TaskCreated: {
    outcome: 'wrapped',
    on: ['PreToolUse'],
    remark: "For a new step of Codex's to-do list.",
    canBlock: true,
  },
  TaskCompleted: {
    outcome: 'wrapped',
    on: ['PreToolUse'],
    remark: 'For a step that is marked completed.',
    canBlock: true,
  },
  TeammateIdle: { outcome: 'manual', remark: 'Codex has no agent teams.' },
  WorktreeCreate: { outcome: 'manual', remark: NO_WORKTREE_EVENT },
  WorktreeRemove: { outcome: 'manual', remark: NO_WORKTREE_EVENT },
  PreModelSwitch: { outcome: 'manual', remark: NO_MODEL_SWITCH },
  PostModelSwitch: { outcome: 'manual', remark: NO_MODEL_SWITCH },
  Interrupt: {
    outcome: 'partial',
    on: ['Interrupt'],
    remark: 'Runs in the background with the common input fields only, and its answer is not read.',
    isDetached: true,
  },
} satisfies Record<string, EventDescriptor>;

export type ClaudeEvent = keyof typeof DESCRIPTORS;

/** Every event that Claude Code accepts. */
export const HOOK_EVENTS: Record<ClaudeEvent, EventDescriptor> = DESCRIPTORS;

export function isClaudeEvent(name: unknown): name is ClaudeEvent {
  return typeof name === 'string' && Object.hasOwn(HOOK_EVENTS, name);
}

/** The Codex events that this event's hooks run on. */
export function codexEventsOf(event: ClaudeEvent): CodexEvent[] {
  return HOOK_EVENTS[event].on ?? [];
}

interface HandlerOptions {
  if?: string;
  /** Seconds. */
  timeout?: number;
  onFailure?: 'continue' | 'block';
  async?: boolean;
  asyncRewake?: boolean;
  once?: boolean;
  statusMessage?: string;
}

/** A Claude hook handler, in Claude's own field names. */
export type HookHandler = HandlerOptions &
  (
    | { type: 'command'; command: string; args?: string[]; shell?: 'bash' | 'powershell' }
    | { type: 'http'; url: string; headers?: Record<string, string>; allowedEnvVars?: string[] }
    | { type: 'mcp_tool'; server: string; tool: string; input?: JsonObject }
    | { type: 'prompt' | 'agent'; prompt: string; continueOnBlock?: boolean }
  );

/** A hook in which a model gives the answer. */
export type JudgedHandler = Extract<HookHandler, { prompt: string }>;

export function isJudged(handler: HookHandler): handler is JudgedHandler {
  return handler.type === 'prompt' || handler.type === 'agent';
}

export function isGuardEvent(event: unknown): boolean {
  return isClaudeEvent(event) && HOOK_EVENTS[event].canRefuseCall === true;
}

/** Claude waits for it before a tool call, which it can refuse. */
export function isGuardHook(hook: { event: unknown; handler: { async?: unknown; asyncRewake?: unknown } }): boolean {
  return isGuardEvent(hook.event) && !hook.handler.async && !hook.handler.asyncRewake;
}
