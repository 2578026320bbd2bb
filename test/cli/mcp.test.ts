import { expect, test } from 'vitest';
import { parseToml } from '../../src/codex/toml.ts';
import { project } from '../support/project.ts';

test('a server that moves between local and user scope keeps its name, in one run', () => {
  const box = project({ 'CLAUDE.md': 'Shop.\n', '~/.claude/settings.json': {} });
  const mcpServers = { db: { command: 'db-server' } };
  const asLocal = { projects: { [box.repo]: { mcpServers } } };
  for (const [state, names] of [
    [asLocal, ['db']],
    [{ mcpServers }, ['db']],
    [asLocal, ['db']],
    [{ mcpServers, ...asLocal }, ['db', 'db-local']],
  ]) {
    box.write({ '~/.claude.json': state });
    expect(box.json('apply').status).toBe(0);
    const headers = box.text('~/.codex/config.toml').match(/(?<=^\[mcp_servers\."mcp::).*(?="\])/gm);
    expect(headers.sort()).toEqual(names);
    expect(box.json('plan').changes).toEqual([]);
  }
});

test('what Codex saved for a server follows it to another key, and a key for one transport does not', () => {
  const db = { type: 'http', url: 'https://db.invalid/mcp' };
  const box = project({ '~/.claude.json': { mcpServers: { db } } });
  box.must('apply', '--scope', 'user');
  const allowed = `${box.text('~/.codex/config.toml')}\n[mcp_servers.db.tools.query]\napproval_mode = "approve"\n`;
  box.write({
    '~/.codex/config.toml': `${allowed}\n[mcp_servers.db.http_headers]\nX-Team = "a"\n`,
    '~/.claude.json': { mcpServers: { db: { ...db, headers: { Authorization: 'Bearer ${DB_TOKEN}' } } } },
  });
  expect(box.cli('apply', '--scope', 'user').status).toBe(1);
  box.write({ '~/.codex/config.toml': allowed });
  box.must('apply', '--scope', 'user');
  expect(parseToml(box.text('~/.codex/config.toml')).mcp_servers).toEqual({
    cc2codex: expect.anything(),
    'mcp::db': expect.objectContaining({ command: 'node', tools: { query: { approval_mode: 'approve' } } }),
  });
  expect(box.json('plan', '--scope', 'user').changes).toEqual([]);
});

test("a diff shows no secret in a server's URL, coming or going", () => {
  const word = 'k7'.repeat(12);
  const servers = (path) => ({
    '.mcp.json': {
      mcpServers: Object.fromEntries(['http', 'sse'].map((type) => [type, { type, url: `https://a.invalid/${path}` }])),
    },
  });
  const box = project(servers(`mcp?k=${word}`));
  const coming = box.must('plan', '--diff').stdout;
  box.must('apply');
  box.write(servers('mcp'));
  for (const diff of [coming, box.must('plan', '--diff').stdout]) {
    expect(diff).toContain('https://a.invalid/mcp?k=****');
    expect(diff).not.toContain(word);
  }
});
