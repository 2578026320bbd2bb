import { expect, test } from 'vitest';
import { hooks, on } from '../parity/kit.mjs';
import { say, startAppServer } from '../support/codex-driver.mjs';
import { project } from '../support/project.ts';

const proposal = (plan) => say(`<proposed_plan>\n${plan}\n</proposed_plan>`);

test('ExitPlanMode hooks review a proposed plan, and hear of its approval', async () => {
  const box = project(
    hooks({
      PreToolUse: [
        on('ExitPlanMode', 'jq -r .tool_input.plan | grep -q tests || { echo MARK_ADD_TESTS >&2; exit 2; }'),
      ],
      PermissionRequest: [on('ExitPlanMode', 'cat "$(jq -r .tool_input.planFilePath)" >> ~/shown')],
      PostToolUse: [on('ExitPlanMode', 'jq -j .tool_response.plan >> ~/approved')],
    }),
  );
  box.must('apply', '--trust');
  const script = [proposal('Write code'), proposal('Write tests'), say('It is small.'), say('Done.')];
  const server = await startAppServer({ home: box.home, cwd: box.repo, script, args: ['-c', 'model="gpt-5.5"'] });
  try {
    const { thread } = await server.request('thread/start', { cwd: box.repo });
    const turn = async (mode, text) => {
      const done = server.waitFor(({ method }) => method === 'turn/completed');
      const collaborationMode = { mode, settings: { model: 'gpt-5.5' } };
      await server.request('turn/start', { threadId: thread.id, input: [{ type: 'text', text }], collaborationMode });
      await done;
    };
    await turn('plan', 'Plan it.');
    await turn('plan', 'How large is it?');
    expect(box.exists('~/approved')).toBe(false);
    await turn('default', 'Implement the plan.');
  } finally {
    await server.close();
  }
  expect(JSON.stringify(server.requests[1])).toContain('MARK_ADD_TESTS');
  expect([box.text('~/shown'), box.text('~/approved')]).toEqual(['Write tests\n', 'Write tests\n']);
});
