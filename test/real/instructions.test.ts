import { describe, expect, test } from 'vitest';
import { ARRANGEMENTS, marksIn } from '../parity/arrangements.mjs';
import { markdown } from '../parity/kit.mjs';
import { runClaude, textOf } from '../support/claude-driver.mjs';
import { call, code, isChild, runCodex, say, shell } from '../support/codex-driver.mjs';
import { project } from '../support/project.ts';

/** Each file of instructions that Claude sent, in no order: that of rules varies. */
async function sentByClaude({ home, repo }) {
  const { requests } = await runClaude({ home, cwd: repo, prompt: 'go' });
  const texts = requests[0].messages.flatMap(({ content }) => textOf(content).split('</system-reminder>'));
  return texts
    .filter((text) => text.includes('Contents of '))
    .flatMap((text) => text.split('Contents of '))
    .sort();
}

function applied(files) {
  const box = project(files);
  expect(box.json('apply', '--trust').status).toBe(0);
  return box;
}

describe('Claude Code sends the same instructions after apply', () => {
  const separate = { files: { 'CLAUDE.md': 'MARK_ROOT\n', 'AGENTS.md': 'For Codex.\n' } };
  test.each(Object.entries({ separate, ...ARRANGEMENTS }))('%s', async (_name, { files }) => {
    const box = project(files);
    const before = await sentByClaude(box);
    expect(marksIn(before).sort()).toEqual([...new Set(marksIn(files))].sort());
    expect(box.json('apply').status).toBe(0);
    expect(await sentByClaude(box)).toEqual(before);
    expect(box.json('plan').changes).toEqual([]);
  });
});

describe('injected instructions are in the context once', () => {
  const files = {
    '.claude/rules/style.md': 'MARK_ALWAYS\n',
    '.claude/rules/api.md': markdown('paths: api', 'MARK_SCOPED'),
    'api/a.ts': 'a\n',
  };
  const both = ['MARK_ALWAYS', 'MARK_SCOPED'];
  const read = shell('cat api/a.ts');

  test('after a resume, also when the runtime has forgotten the conversation', async () => {
    const box = applied(files);
    const { home, repo: cwd } = box;
    await runCodex({ home, cwd, script: [read] });
    const resume = async () => (await runCodex({ home, cwd, script: [read], args: ['resume', '--last'] })).requests;
    expect(marksIn((await resume()).at(-1))).toEqual(both);
    box.write({ '~/.codex/cc2codex/state': null });
    expect(marksIn((await resume()).at(-1))).toEqual(both);
  });

  test('after a compaction', async () => {
    const { home, repo: cwd } = applied(files);
    await runCodex({ home, cwd, script: [read] });
    const args = ['-c', 'model_auto_compact_token_limit=15', 'resume', '--last'];
    const { requests } = await runCodex({ home, cwd, script: [say('SUMMARY'), read], args });
    expect(JSON.stringify(requests[1])).toContain('SUMMARY');
    expect(marksIn(requests[1])).toEqual(['MARK_ALWAYS']);
    expect(marksIn(requests[2])).toEqual(both);
  });

  test.each(['all', 'none'])('in a subagent that inherits %s of the turns', async (turns) => {
    const { home, repo: cwd } = applied(files);
    const readInCode = code('text(await tools.exec_command({ cmd: "cat api/a.ts" }))');
    const parent = [
      readInCode,
      call('spawn_agent', { message: 'look', task_name: 'task', fork_turns: turns }, 'collaboration'),
      call('wait_agent', { timeout_ms: 30_000 }, 'collaboration'),
    ];
    const child = [readInCode];
    const script = (request) => (isChild(request) ? child : parent).shift();
    const { requests } = await runCodex({ home, cwd, script, model: null });
    expect(marksIn(requests.findLast(isChild))).toEqual(both);
  });

  test('in a monorepo whose root and package are both converted', async () => {
    const box = applied({
      'CLAUDE.md': 'MARK_ROOT\n',
      'apps/web/CLAUDE.md': 'MARK_WEB\n',
      'apps/web/.claude/rules/a.md': 'MARK_RULE\n',
      '.claude/rules/web.md': markdown('paths: apps/web/*.ts', 'MARK_SCOPED'),
      'apps/web/a.ts': 'a\n',
    });
    expect(box.json('apply', '--trust', '-C', 'apps/web').status).toBe(0);
    const { requests } = await runCodex({ home: box.home, cwd: box.at('apps/web'), script: [shell('cat a.ts')] });
    expect(marksIn(requests.at(-1))).toEqual(['MARK_ROOT', 'MARK_WEB', 'MARK_RULE', 'MARK_SCOPED']);
  });
});
