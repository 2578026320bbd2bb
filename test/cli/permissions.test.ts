import { expect, test } from 'vitest';
import { markdown, on, permissions } from '../parity/kit.mjs';
import { project } from '../support/project.ts';

const LOCAL = { '.gitignore': '.claude/settings.local.json\n' };
const local = (rules) => ({ ...LOCAL, '.claude/settings.local.json': { permissions: rules } });

/** Each rule's outcome and note codes, by its list and text. */
function results(plan) {
  const rules = plan.items.filter(({ kind }) => kind === 'permission');
  const short = ({ code }) => code.replace('permission-', '');
  return Object.fromEntries(
    rules.map(({ id, outcome, notes }) => [id.replace('permission/', ''), [outcome, ...notes.map(short)].join(' ')]),
  );
}

test('each kind of rule gets its outcome, and only the gaps that touch it', () => {
  const expected = {
    'deny/Bash(rm:*)': 'wrapped guard-typed-input guard-powershell',
    'deny/Bash': 'partial guard-typed-input guard-powershell bash-still-reads',
    'deny/Bash(run_in_background:true)': 'manual unseen-input',
    'deny/Read(.env)': 'wrapped unnamed-files guard-powershell',
    'deny/Read(../up)': 'skipped inert',
    'deny/Write(dist/**)': 'skipped covered',
    'deny/Write': 'wrapped unnamed-files guard-powershell',
    'deny/Agent(Explore)': 'wrapped',
    'deny/Skill(deploy)': 'partial skill-file',
    'deny/mcp__db__drop_*': 'wrapped',
    'deny/WebFetch(domain:example.com)': 'partial web-search',
    'deny/NotebookEdit': 'skipped no-such-tool',
    'deny/*': 'partial web-search-remains',
    'ask/Bash(git push)': 'wrapped guard-typed-input guard-powershell ask-relay',
    'ask/mcp__db__send': 'wrapped ask-relay',
    'ask/mcp__db__send_*': 'wrapped ask-relay',
    'ask/Agent': 'wrapped ask-relay',
    'allow/Bash(make:*)': 'skipped allow-in-sandbox',
    'allow/Bash(git push:*)': 'partial allow-command',
    'allow/mcp__db': 'partial allow-mcp',
    'allow/Edit': 'skipped allow-in-sandbox',
    'allow/Read': 'skipped allow',
  };
  const rules = { allow: [], ask: [], deny: [] };
  for (const key of Object.keys(expected)) rules[key.split('/')[0]].push(key.slice(key.indexOf('/') + 1));
  const box = project({ ...permissions(rules), '.mcp.json': { mcpServers: { db: { command: 'db' } } } });
  expect(results(box.json('plan'))).toEqual(expected);
});

test('allow rules grant nothing and need no runtime; the note has the rule that would', () => {
  const box = project(permissions({ allow: ['Bash(git push:*)', 'Bash'] }));
  const plan = box.json('apply');
  expect(Object.keys(box.snapshot('.codex'))).toEqual(['.gitattributes', 'MIGRATION.md', 'cc2codex/lock.json']);
  expect(JSON.stringify(plan.items)).toContain('prefix_rule(pattern = [\\"git\\", \\"push\\"], decision = \\"allow\\"');
});

test('the table has allow rules only for inline shell, and the relay for the scripts of hooks', () => {
  const box = project({
    '.claude/settings.json': {
      permissions: { allow: ['Bash(make:*)', 'Edit'] },
      hooks: { Stop: [on('', '.claude/run >> .claude/run.log; bash tools/lint.sh; node .claude/a.mjs')] },
    },
    '.claude/commands/build.md': markdown('description: Builds', '!`make`'),
    '.claude/run': '#!/bin/sh\n',
    '.claude/run.log': '',
    '.claude/a.mjs': '',
    'tools/lint.sh': '',
  });
  box.json('apply');
  expect(JSON.parse(box.text('.codex/cc2codex/table.json'))).toMatchObject({
    permissions: [{ list: 'allow', rule: 'Bash(make:*)' }],
    hasAskRelay: true,
  });
});

test('a local rule reaches no shared file', () => {
  const box = project(local({ ask: ['Bash(deploy:*)'], deny: ['WebSearch'] }));
  expect(results(box.json('apply'))).toEqual({
    'ask/Bash(deploy:*)': 'wrapped guard-typed-input guard-powershell ask-relay',
    'deny/WebSearch': 'partial web-search',
  });
  expect([box.exists('~/.codex/rules'), box.exists('.codex/config.toml')]).toEqual([false, false]);
  expect(box.text('~/.codex/config.toml')).not.toContain('web_search');
});

test("a denied WebSearch does not override the user's own choice", () => {
  const box = project({ ...permissions({ deny: ['WebSearch'] }), '.codex/config.toml': 'web_search = "live"\n' });
  expect(results(box.json('apply'))).toEqual({ 'deny/WebSearch': 'partial web-search' });
  expect(box.text('.codex/config.toml')).toBe('web_search = "live"\n');
});
