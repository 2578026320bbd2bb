import type { NoteCatalog } from './definition.ts';

export const AGENT_NOTES = {
  'agent-provided-by-other-scope': {
    outcome: 'skipped',
    message: 'The same plugin is converted in another scope, which provides this agent here too.',
  },
  'agent-already-in-codex': {
    message: 'Codex already has an agent with this name and prompt, so nothing is written.',
  },
  'agent-name-taken': {
    outcome: 'manual',
    message: 'A different Codex agent has this name.',
    fix: 'Remove the file shown, or change the `name` in it, then run `cc2codex apply`.',
  },
  'agent-renamed': {
    message:
      "It has another name in Codex, so that it replaces no other role. Hooks and rules still see Claude's name.",
  },
  'agent-model': {
    outcome: 'partial',
    message: "A Claude model means nothing to Codex, so the agent runs on its parent's model.",
    fix: 'To make it cheaper or stronger, set `effort` in its frontmatter.',
  },
  'agent-web-search': {
    outcome: 'partial',
    concern: 'guard',
    message: "Its tool limits leave out web search, but Codex's hosted search fires no hook and so stays available.",
    fix: 'Where that matters, set `web_search = "disabled"` in `config.toml`.',
  },
  'agent-permission-mode': {
    outcome: 'partial',
    message: "A Codex agent has its parent's sandbox and approvals, so `permissionMode` has no effect.",
    fix: 'Choose the sandbox and approvals when you start Codex.',
  },
  'agent-plan-mode': {
    outcome: 'partial',
    concern: 'guard',
    message: 'A Codex agent cannot be held in plan mode, so it can change files unless its tools forbid that.',
    fix: 'Give it `tools: Read, Grep, Glob`, which the runtime enforces.',
  },
  'agent-servers': {
    outcome: 'partial',
    message: 'Codex starts no MCP server for one agent alone.',
    fix: 'Declare the server in `.mcp.json` and run `cc2codex apply`.',
  },
  'agent-skill-missing': {
    outcome: 'partial',
    message: 'These preloaded skills are not in this scope. The agent is asked to read them if Codex offers them.',
    fix: 'Put the skills beside the agent and run `cc2codex apply`.',
  },
  'agent-field-not-converted': {
    outcome: 'partial',
    message: 'A Codex agent has no counterpart for these fields.',
    fix: 'Where one matters, say it in the prompt.',
  },
  'agent-claude-tools': {
    outcome: 'partial',
    message: 'The prompt names tools that only Claude Code has.',
    fix: 'Try it once. If it goes astray, describe the step without naming the tool.',
  },
  'agent-unknown-key': {
    message: 'These frontmatter keys have no known effect in Claude and are left out.',
  },
} satisfies NoteCatalog;
