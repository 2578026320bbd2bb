import { describe, expect, test } from 'vitest';
import { runClaude } from '../support/claude-driver.mjs';
import { codexComplaints } from '../support/codex-loads.mjs';
import { fixture, FIXTURES } from '../support/fixtures.ts';

/** The first request's messages, which hold the instructions and the list of skills. */
async function shownByClaude(box) {
  // Otherwise git's status, which names the new files, is part of the prompt.
  const env = { CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS: '1' };
  // The fixtures' servers do not exist, and what Claude says of a server that fails depends on timing.
  const args = ['--strict-mcp-config'];
  const { requests, init } = await runClaude({ home: box.home, cwd: box.repo, prompt: 'go', env, args });
  const lines = JSON.stringify(requests[0].messages).split('\\n');
  // The order of rules and skills changes from run to run.
  return { lines: lines.sort(), commands: init.slash_commands.sort(), agents: init.agents.sort() };
}

describe.each(FIXTURES)('%s', (name) => {
  test('Codex loads the output with no warning', async () => {
    const box = fixture(name);
    expect(box.cli('apply', '--trust').status).toBe(0);
    expect(await codexComplaints(box)).toEqual([]);
  });

  test('Claude Code shows its model the same before and after apply', async () => {
    const box = fixture(name);
    const before = await shownByClaude(box);
    expect(box.cli('apply').status).toBe(0);
    expect(await shownByClaude(box)).toEqual(before);
  });
});
