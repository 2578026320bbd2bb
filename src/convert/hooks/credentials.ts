// Hooks that call a Claude model themselves, and count on the sign-in that Claude Code has.
const VARIABLE = 'ANTHROPIC_(?:API_KEY|AUTH_TOKEN)';

/** A secret scanner names the variables too, but in quotes or among the alternatives of a pattern. */
export const CALLS_ANTHROPIC = new RegExp(
  [
    String.raw`(?:environ|[Ee]nv|ENV)[\w.]*[[(]\s*["']${VARIABLE}`,
    String.raw`(?:\$\{?|\benv\.|^[ \t]*)${VARIABLE}\b(?![|=])`,
    String.raw`api\.anthropic\.com/v1|claude[_-]agent[_-]sdk|@anthropic-ai/sdk|^[ \t]*(?:import|from) anthropic\b`,
    String.raw`(?:^|[|;&(] ?)[ \t]*claude (?:-p|--print)\b`,
  ].join('|'),
  'm',
);
