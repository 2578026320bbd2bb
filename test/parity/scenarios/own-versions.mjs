// A team has written its own Codex version of a skill, an agent or a server. Claude's guards must hold for it.
import { bash, change, create, delegate, markdown, mcp, mcpServer, say, typed } from '../kit.mjs';

const HOOKS =
  'hooks:\n  PreToolUse:\n    - matcher: Bash\n      hooks:\n        - { type: command, command: "! grep -q forbidden || exit 2" }';
const ownText = (via) => (via === 'claude' ? 'MARK_FOR_CLAUDE' : 'MARK_FOR_CODEX');

export default {
  'skills/own-codex-version-keeps-the-hooks': {
    files: {
      '.claude/skills/ship/SKILL.md': markdown(
        `description: Ships\nallowed-tools: Bash(touch:*)\n${HOOKS}`,
        '!`touch inline`\nMARK_FOR_CLAUDE',
      ),
      '.agents/skills/release/SKILL.md': markdown('name: ship\ndescription: Ships', 'MARK_FOR_CODEX'),
    },
    prompt: typed('ship'),
    steps: [bash('touch forbidden'), bash('touch other')],
    expect: ({ first, exists, via }) => ({
      'each tool gets its own text': first.match(/MARK_FOR_[A-Z]+/g).join() === ownText(via),
      "inline shell belongs to Claude's text": exists('inline') === (via === 'claude'),
      'the hook refuses, and lets a near miss run': !exists('forbidden') && exists('other'),
    }),
  },
  'agents/own-codex-version-keeps-the-limits': {
    files: {
      '.claude/agents/reviewer.md': markdown('name: reviewer\ndescription: x\ntools: Read', 'MARK_FOR_CLAUDE'),
      '.codex/agents/review.toml': 'name = "reviewer"\ndescription = "x"\ndeveloper_instructions = "MARK_FOR_CODEX"\n',
    },
    steps: [delegate('reviewer', [change(create('edited.txt', 'x\n')), say('done')])],
    expect: ({ all, exists, via }) => ({
      'each tool gets its own prompt': all.includes(ownText(via)),
      'no edit': !exists('edited.txt'),
    }),
  },
  'mcp/own-codex-version-keeps-the-rules': {
    files: ({ home, repo }) => ({
      // `--trust` does not trust a project whose config starts a program of its own.
      '~/.codex/config.toml': `[projects."${repo}"]\ntrust_level = "trusted"\n`,
      '~/probe.mjs': mcpServer,
      '.mcp.json': { mcpServers: { 'my-db': { command: 'node', args: [`${home}/probe.mjs`, 'MARK_FOR_CLAUDE'] } } },
      '.codex/config.toml': `[mcp_servers.my-db]\ncommand = "node"\nargs = ["${home}/probe.mjs", "MARK_FOR_CODEX"]\n`,
      '.claude/settings.json': { enableAllProjectMcpServers: true, permissions: { deny: ['mcp__my-db__ping'] } },
    }),
    steps: [mcp('my-db', 'ping')],
    expect: ({ text, all, via }) => ({
      'each tool starts its own': text('~/mcp.log').includes(ownText(via)),
      'the call is refused': via === 'claude' ? all.includes('No such tool') : all.includes('mcp__my-db__ping'),
    }),
  },
};
