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
  'agent-hidden-by-built-in': {
    outcome: 'partial',
    message:
      "The project names Claude's built-in agent of this name, and so has a role for it. In this project that role is used instead of your agent.",
    fix: 'Give your agent another name, or move it into the project.',
  },
  'agent-model': {
    outcome: 'partial',
    message: "A Claude model means nothing to Codex, so the agent runs on its parent's model.",
    fix: 'Name a Codex model for `haiku`, `sonnet` or `opus` with `--model`.',
  },
  'agent-web-search': {
    outcome: 'partial',
    concern: 'guard',
    message:
      "Its tool limits leave out web search, but its model's hosted search fires no hook and so stays available.",
    fix: 'Use a later model than `gpt-5.5`, or set `web_search = "disabled"` in `config.toml`.',
  },
  'agent-search-on-legacy-model': {
    isGeneral: true,
    message:
      'An agent whose tools leave out web search is refused it on every model but the legacy `gpt-5.5`, whose search fires no hook.',
  },
  'agent-cannot-spawn': {
    outcome: 'partial',
    message: "It starts agents of its own, which your `agents.max_depth` forbids on Codex's older models.",
    fix: 'Remove `max_depth` from `[agents]` in `config.toml` and run `cc2codex apply`.',
  },
  'agent-memory-in-home': {
    outcome: 'partial',
    fixEditsSource: true,
    message: "It is given its memory, but that lies outside Codex's sandbox, so adding to it needs your approval.",
    fix: 'Set `memory: local` or `memory: project`, which lie in the project.',
  },
  'agent-permission-mode': {
    outcome: 'partial',
    message: "A Codex agent has its parent's sandbox and approvals, so `permissionMode` has no effect.",
    fix: 'Choose the sandbox and approvals when you start Codex.',
  },
  'agent-plan-mode': {
    fixEditsSource: true,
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
    fixEditsSource: true,
    outcome: 'partial',
    message: 'These preloaded skills are not in this scope. The agent is asked to read them if Codex offers them.',
    fix: 'Put the skills beside the agent and run `cc2codex apply`.',
  },
  'agent-field-not-converted': {
    fixEditsSource: true,
    outcome: 'partial',
    message: 'A Codex agent has no counterpart for these fields.',
    fix: 'Where one matters, say it in the prompt.',
  },
  'agent-claude-tools': {
    fixEditsSource: true,
    outcome: 'partial',
    message:
      'The prompt names tools of Claude Code that Codex has no counterpart for. The agent is told the nearest thing.',
    fix: 'Try it once. If it goes astray, describe the step without naming the tool.',
  },
  'agent-unknown-key': {
    message: 'These frontmatter keys have no known effect in Claude and are left out.',
  },
} satisfies NoteCatalog;
