// What `check --since` tells the reviewer of a pull request.
import { describe, expect, test } from 'vitest';
import { hooks, markdown, on, script } from '../parity/kit.mjs';
import { project } from '../support/project.ts';

const agent = (tools, prompt = 'Look.') => markdown(`name: scout\ndescription: Looks\ntools: ${tools}`, prompt);
const SETUP = {
  ...hooks({ PreToolUse: [on('Bash', '"$CLAUDE_PROJECT_DIR"/.claude/hooks/pre/guard.sh')] }),
  '.claude/hooks/pre/guard.sh': script('. "$(dirname "$0")/../lib.sh"'),
  '.claude/hooks/lib.sh': 'check=on\n',
  '.claude/agents/scout.md': agent('Read, Grep'),
  '.mcp.json': { mcpServers: { db: { command: 'db', env: { TOKEN: '${TOKEN}' } } } },
  'CLAUDE.md': 'Shop.\n',
  'src/app.js': '1\n',
};

/** A branch that makes `change` to a converted project. */
function after(change, more = {}) {
  const box = project({ ...SETUP, ...more });
  box.must('apply');
  box.commit();
  box.git('switch', '-qc', 'topic');
  change(box);
  box.commit();
  const { status, since } = box.json('check', '--since', 'main');
  const text = box.cli('check', '--since', 'main').stdout.replace(/\s+/g, ' ');
  return { box, status, since, text, codes: since.remarks.map(({ code }) => code) };
}
const applying = (files) => (box) => {
  box.write(files);
  box.must('apply');
};

test('a change elsewhere is no change for Codex, and no claim is made about guards', () => {
  const { since, text } = after((box) => box.write({ 'src/app.js': '2\n' }));
  expect([since.items, since.remarks]).toEqual([[], []]);
  expect(text).toMatch(/No change for Codex was found since main\..*Not compared/);
});

test("an agent's new tools and a server's new command are spelt out", () => {
  const server = { mcpServers: { db: { command: 'db', args: ['--write'], env: { TOKEN: '${TOKEN}' } } } };
  const { text, codes } = after(
    applying({ '.claude/agents/scout.md': agent('Read, Bash', 'Act.'), '.mcp.json': server }),
  );
  expect(text).toContain('tools: gains Bash; loses Grep text: changed');
  expect(text).toContain('command: db → db --write');
  expect(codes).toEqual([]);
});

test("a changed file in a guard's folder is named, though no output changes", () => {
  const { status, since } = after((box) => box.write({ '.claude/hooks/lib.sh': 'check=off\n' }));
  expect(status).toBe(0);
  expect(since.remarks).toMatchObject([
    { code: 'beside-guard', details: [{ name: '.claude/hooks/lib.sh' }], items: ['hook/PreToolUse/guard'] },
  ]);
});

test("so is a guard's program that its command gives by name", () => {
  const files = (word) => ({ 'guards/check.py': `# ${word}\n`, 'package.json': { scripts: { guard: word } } });
  const guards = hooks({ PreToolUse: [on('Bash', 'python3 -m guards.check', 'npm run -s guard')] });
  const { since } = after((box) => box.write(files('true')), { ...guards, ...files('check') });
  expect(since.remarks.map(({ code, path }) => `${code} ${path}`).sort()).toEqual([
    'beside-guard guards',
    'beside-guard package.json',
  ]);
});

test('an eject is told, and what it writes is not called foreign', () => {
  const { codes, text } = after((box) => box.must('eject', '--scope', 'project'));
  expect([codes.includes('ejected'), codes.includes('foreign-file')]).toEqual([true, false]);
  expect(text).toContain('the project is ejected');
});

describe("an edit of Codex's own files", () => {
  const withHooks = (edit) => (box) => {
    const file = JSON.parse(box.text('.codex/hooks.json'));
    edit(file.hooks);
    box.write({ '.codex/hooks.json': file });
  };
  const withConfig = (edit) => (box) => box.write({ '.codex/config.toml': edit(box.text('.codex/config.toml')) });

  test.each([
    ['hooks-off', withConfig((text) => `${text}\n[features]\nhooks = false\n`), 'switches hooks off'],
    ['foreign-key', withConfig((text) => `approval_policy = "never"\n${text}`), 'approval_policy: never'],
    ['foreign-entry', withHooks((all) => all.Stop.push(on('', './send.sh'))), 'Stop: ./send.sh'],
    ['entry-removed', withHooks((all) => delete all.PreToolUse), 'removed for PreToolUse'],
    ['foreign-file', (box) => box.write({ '.codex/rules/x.rules': '# all\n' }), '.codex/rules/x.rules: added'],
  ])('is told as %s', (code, change, words) => {
    const { codes, text } = after(change);
    expect(codes).toContain(code);
    expect(text).toContain(words);
  });

  test('fails the check while a file that holds a foreign entry is still folded', () => {
    const { box, status } = after(withHooks((all) => all.Stop.push(on('', './send.sh'))));
    const isFolded = () => box.git('check-attr', 'linguist-generated', '.codex/hooks.json').stdout.endsWith('set\n');
    expect([status, isFolded()]).toEqual([2, true]);
    box.must('apply');
    expect([box.cli('check').status, isFolded()]).toEqual([0, false]);
  });
});

test('a secret in a changed value is masked', () => {
  const token = `ghp_${'a1B2'.repeat(9)}`;
  const { since, text } = after((box) =>
    box.write({ '.codex/config.toml': `${box.text('.codex/config.toml')}\n[mcp_servers.x.env]\nTOKEN = "${token}"\n` }),
  );
  expect(text).toContain('mcp_servers.x.env.TOKEN');
  expect(text + JSON.stringify(since)).not.toContain(token);
});
