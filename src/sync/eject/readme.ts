/** Written beside an ejected table, for people who no longer have cc2codex or its manual. */
export const README = `# Hooks, rules and instructions

Codex starts \`runtime.mjs\` for each hook event, and that does what \`table.json\` says. Edit the table and the files that it
names: the next tool call sees the change, and Codex asks for no new trust. Leave our entries in \`hooks.json\` as they are,
since Codex ties its trust to their text. While the table is not valid JSON, tool calls are refused.

| List | A row |
| --- | --- |
| \`permissions\` | \`{ "list": "deny", "rule": "Bash(git push:*)" }\`. The list is \`deny\` or \`ask\` |
| \`hooks\` | \`{ "id": "format", "event": "PostToolUse", "matcher": "Edit", "handler": { "type": "command", "command": "npm run format" } }\` |
| \`instructions\` | \`{ "file": ".codex/instructions/api.md", "paths": ["src/api/**"] }\`. Without \`paths\` or \`folder\` it always applies |
| \`agents\` | \`{ "name": "reviewer", "tools": ["Read", "Grep"] }\` |
| \`grants\` | \`{ "rules": ["Bash(npm test:*)"] }\`. Codex's approval question is answered for these. It counts only in a personal table |

Rules, matchers, and what a hook reads and answers are as in Claude Code. Each hook needs an \`id\` of its own. A guard
whose \`scripts\` are gone refuses the calls that it matches. When you change an inline shell command in a skill, change it
under \`skills\` too.
`;
