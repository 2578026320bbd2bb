// The setups and hook events that the benchmark measures.
import { hooks, installed, markdown, on, script } from '../parity/kit.mjs';

export const numbered = (count, fileOf) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => fileOf(index)));
const prose = (name) =>
  Array.from(
    { length: 36 },
    (_, line) => `${line + 1}. Check the ${name} module against its tests, and note what differs.`,
  ).join('\n');

/** Half of the commands take arguments. Each file has 40 lines. */
export function components({ commands, skills, agents }) {
  return {
    ...numbered(commands, (n) => [
      `.claude/commands/command-${n}.md`,
      markdown(
        `description: Run task ${n} of the release\nargument-hint: "[target]"`,
        prose(n % 2 ? '$ARGUMENTS' : `task ${n}`),
      ),
    ]),
    ...numbered(skills, (n) => [
      `.claude/skills/skill-${n}/SKILL.md`,
      markdown(`name: skill-${n}\ndescription: Use when area ${n} changes`, prose(`area ${n}`)),
    ]),
    ...numbered(agents, (n) => [
      `.claude/agents/agent-${n}.md`,
      markdown(`name: agent-${n}\ndescription: Reviews area ${n}`, prose(`area ${n}`)),
    ]),
  };
}

export const everyday = (box) => ({
  ...installed(box.home, {
    loop: {
      'hooks/hooks.json': { hooks: { Stop: [on('', 'bash "${CLAUDE_PLUGIN_ROOT}/stop.sh"')] } },
      'commands/start.md': markdown('description: Start a loop', '!`"${CLAUDE_PLUGIN_ROOT}/start.sh" $ARGUMENTS`'),
      'start.sh': script('echo started'),
      'stop.sh': script('exit 0'),
    },
  }),
  '~/.claude/CLAUDE.md': prose('home'),
  '.gitignore': '.claude/settings.local.json\n',
  '.claude/settings.local.json': { env: { STAGE: 'development' }, permissions: { allow: ['Bash(make test:*)'] } },
  '.claude/settings.json': {
    hooks: {
      PreToolUse: [on('Edit|Write', '"$CLAUDE_PROJECT_DIR"/.claude/hooks/protect.sh')],
      PostToolUse: [on('Edit|Write', '"$CLAUDE_PROJECT_DIR"/.claude/hooks/format.sh')],
      SessionStart: [on('', 'git status --short')],
    },
    permissions: { deny: ['Bash(git push:*)', 'Read(./.env)'], allow: ['Bash(npm test:*)', 'Bash(git diff:*)'] },
  },
  '.claude/hooks/protect.sh': script('exit 0'),
  '.claude/hooks/format.sh': script('exit 0'),
  '.claude/rules/api.md': markdown('paths:\n  - "src/api/**"', prose('api')),
  '.mcp.json': { mcpServers: { db: { command: 'db-server', env: { DB_URL: '${DB_URL}' } } } },
  'CLAUDE.md': `${prose('shop')}\n@docs/style.md\n`,
  'docs/style.md': prose('style'),
  ...components({ commands: 8, skills: 6, agents: 3 }),
});

export const large = (times) => (box) => ({
  ...everyday(box),
  ...components({ commands: 800 * times, skills: 800 * times, agents: 400 * times }),
});

/** Twenty hooks that a Bash call does not match, and a deny rule that it is checked against. */
export const guarded = {
  '.claude/settings.json': {
    hooks: { PreToolUse: Array.from({ length: 20 }, (_, n) => on(`mcp__server${n}__tool`, `echo ${n}`)) },
    permissions: { deny: ['Bash(git push:*)'] },
  },
};

export const readsTheTranscript = hooks({ Stop: [on('', 'tail -n 1 "$(jq -r .transcript_path)" > last-line.json')] });

/** One turn of a Codex transcript, of about 3 KB. */
export function turn(n) {
  const record = (payload) =>
    `${JSON.stringify({ timestamp: '2026-01-01T00:00:00.000Z', type: 'event_msg', payload })}\n`;
  const line = (item) => record({ type: 'item_completed', item });
  return [
    record({ type: 'task_started', turn_attribution: { parent_turn_id: null } }),
    line({ type: 'UserMessage', id: `u${n}`, content: [{ type: 'text', text: `task ${n}` }] }),
    line({
      type: 'CommandExecution',
      id: `c${n}`,
      command: ['/bin/bash', '-lc', 'make test'],
      aggregated_output: prose('test'),
      exit_code: 0,
    }),
    line({ type: 'AgentMessage', id: `a${n}`, content: [{ type: 'Text', text: `answer ${n}` }] }),
  ].join('');
}
