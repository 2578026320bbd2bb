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
