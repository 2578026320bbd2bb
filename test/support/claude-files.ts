// Small pieces of a Claude setup.
export const skill = (name, body = `Do ${name}.`) => `---\nname: ${name}\ndescription: For ${name}\n---\n${body}\n`;

/** `commands` maps an event to one command. */
export const hooks = (commands) => ({
  hooks: Object.fromEntries(
    Object.entries(commands).map(([event, command]) => [event, [{ hooks: [{ type: 'command', command }] }]]),
  ),
});

export const servers = (...names) => ({
  mcpServers: Object.fromEntries(names.map((name) => [name, { command: 'node', args: ['-e', name] }])),
});

/** One of each type of output: files, the block, keys and hook entries. */
export const SETUP = {
  'CLAUDE.md': 'Be brief.\n',
  '.claude/settings.json': { ...hooks({ Stop: 'true' }), permissions: { deny: ['Bash(rm:*)'] } },
  '.claude/skills/ship/SKILL.md': skill('ship'),
  '.mcp.json': servers('db'),
};

/** Codex files of the user's own, in each file that we share with them. */
export const THEIRS = {
  'AGENTS.md': '# Ours\n\nWritten by hand.',
  '.codex/config.toml': '# by hand\nmodel = "m" # keep\n\n[tui]\nanimations = false\n',
  '.codex/hooks.json': hooks({ Stop: 'echo mine' }),
};
