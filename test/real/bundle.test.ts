import { describe, expect, test } from 'vitest';
import { under } from '../parity/kit.mjs';
import { approveHooks, askCodex, bundleAndInstall, codexPlugin, install } from '../support/bundles.ts';
import { hooks, skill } from '../support/claude-files.ts';
import { call, isChild, isJudge, patch, say, shell } from '../support/codex-driver.mjs';
import { LOOP_PLUGIN, runLoop, THREE_ROUNDS } from '../support/loop-plugin.ts';
import { serverWithTool } from '../support/mcp-servers.mjs';
import { project } from '../support/project.ts';
import { codexTurn, turnWithPerson } from '../support/turns.mjs';

const AGAIN = under('~/again', LOOP_PLUGIN);
const ON = { plugins: true };
const WRITING = { plugins: true, args: ['-s', 'workspace-write'] };
const manifest = (name) => ({ '.claude-plugin/plugin.json': { name, version: '1.0.0' } });
const GUARD = {
  ...manifest('fence'),
  'hooks/hooks.json': {
    hooks: {
      PreToolUse: [{ matcher: 'Write', hooks: [{ type: 'command', command: '"${CLAUDE_PLUGIN_ROOT}/guard.sh"' }] }],
    },
  },
  'guard.sh': { link: 'lib/guard.sh' },
  'lib/guard.sh': '#!/bin/sh\ngrep -q \'"file_path":"[^"]*/bad"\' && { echo MARK_NO >&2; exit 2; }; exit 0\n',
};
const add = (name) => patch(`*** Add File: ${name}\n+x`);

test('the loop runs and stops without its source, by its full and its short name, and the model knows it', async () => {
  const box = project(AGAIN);
  await bundleAndInstall(box, '~/again');
  box.write({ '~/again/commands': null, '~/again/stop.sh': null, '~/again/begin.sh': null });
  expect(await runLoop(box, ON)).toEqual(THREE_ROUNDS);
  expect(await runLoop(box, { ...ON, prompt: '$start ALLGREEN', model: null })).toEqual(THREE_ROUNDS);

  const script = /"(\S+begin\.sh)"/.exec(box.text('~/again/.agents/plugins/again/skills/start/SKILL.md'))[1];
  const { seen } = await codexTurn(box, [`"${script}" done`], WRITING);
  expect(seen).toContain('`$again:start`: Repeat');
  expect(seen).not.toContain('No such file');
});

test.each([['project'], ['user']])(
  'beside a copy in %s scope, each hook runs once and the skill loads',
  async (scope) => {
    const starting = {
      hooks: {
        ...LOOP_PLUGIN['hooks/hooks.json'].hooks,
        ...hooks({ SessionStart: 'echo start >> "$HOME/calls"' }).hooks,
      },
    };
    const box = project({ ...AGAIN, '~/again/hooks/hooks.json': starting });
    await bundleAndInstall(box, '~/again');
    const { items } = box.json('apply', '--trust', '--scope', scope, '--plugin', box.at('~/again'));
    expect(items.filter(({ outcome }) => outcome !== 'wrapped')).toEqual([]);
    expect(await runLoop(box, ON)).toEqual({ ...THREE_ROUNDS, calls: `start ${THREE_ROUNDS.calls}` });
  },
);

test('trust outlives a commit beside the plugin; after an update only a guard blocks, and says what to do', async () => {
  const marketplace = { name: 'mk', plugins: ['again', 'fence'].map((name) => ({ name, source: `./${name}` })) };
  const box = project(
    under('~/mk', {
      ...under('again', LOOP_PLUGIN),
      ...under('fence', GUARD),
      '.claude-plugin/marketplace.json': marketplace,
    }),
  );
  const update = async (files) => {
    box.write(under('~/mk', files));
    for (const args of [
      ['init', '-q'],
      ['add', '-A'],
      ['commit', '-qm', 'change'],
    ])
      box.git('-C', box.at('~/mk'), ...args);
    box.must('bundle', box.at('~/mk'));
    await install(box, '~/mk');
  };
  await update({});
  await approveHooks(box);

  await update({ 'README.md': 'Hello.\n', 'again/README.md': 'New.\n' });
  const held = await codexTurn(box, [add('bad'), add('good')], WRITING);
  expect([box.exists('bad'), box.exists('good'), held.seen.includes('MARK_NO')]).toEqual([false, true, true]);

  await update({ 'fence/README.md': 'New.\n' });
  const blocked = await codexTurn(box, [add('later')], WRITING);
  expect([box.exists('later'), blocked.seen]).toEqual([false, expect.stringContaining('ask-user-to-approve-it')]);
});

test('under another marketplace, a server starts in the project with its variables, and meets its hooks', async () => {
  const server = serverWithTool('where', "'in ' + process.cwd() + ' as ' + process.env.WHO");
  const box = project(
    under('~/kit', {
      ...manifest('kit'),
      'server.mjs': server,
      '.mcp.json': { db: { command: 'node', args: ['${CLAUDE_PLUGIN_ROOT}/server.mjs'], env: { WHO: '${ME}' } } },
      'hooks/hooks.json': hooks({
        PostToolUse: 'jq -r .tool_name > "$HOME/tool"; ls "$CLAUDE_PLUGIN_ROOT/server.mjs"',
      }),
    }),
  );
  box.must('bundle', box.at('~/kit'));
  const path = '~/kit/.agents/plugins/marketplace.json';
  box.write({ [path]: { ...JSON.parse(box.text(path)), name: 'other' } });
  await install(box, '~/kit');
  await approveHooks(box);
  const steps = [shell('sleep 2'), call('where', {}, 'mcp__plugin_kit_db')];
  const { seen } = await codexTurn(box, steps, { ...ON, env: { ME: 'ann' } });
  expect(seen).toContain('plugins/cache/other/kit/1.0.0` here');
  expect([seen, box.text('~/tool')]).toEqual([
    expect.stringContaining(`in ${box.repo} as ann`),
    'mcp__plugin_kit_db__where\n',
  ]);
});

describe('an agent gets its prompt, its limits and its hooks', () => {
  const CREW = under('~/crew', {
    ...manifest('crew'),
    'agents/scout.md': '---\nname: scout\ndescription: Looks around\ntools: Read\n---\nMARK_SCOUT\n',
    'agents/mason.md': skill('mason', 'MARK_MASON'),
    'hooks/hooks.json': hooks({ SubagentStop: 'jq -r .agent_type >> "$HOME/stopped"' }),
  });
  const newer = (fields) => call('spawn_agent', { message: 'work', fork_turns: 'none', ...fields }, 'collaboration');
  const older = (fields) => call('spawn_agent', { message: 'work', ...fields }, 'multi_agent_v1');

  test.each([
    [null, [newer({ task_name: 'crew_scout_2' }), newer({ task_name: 'wall', agent_type: 'crew:mason' })]],
    ['gpt-5.5', [older({ message: '[agent crew:scout]\nwork' }), older({ agent_type: 'crew:mason' })]],
  ])('on the model %s', async (model, spawns) => {
    const box = project(CREW);
    await bundleAndInstall(box, '~/crew');
    const parent = [spawns];
    const script = async (request) => {
      const text = JSON.stringify(request.input);
      if (request.client_metadata['x-openai-subagent']) {
        const marks = text.match(/MARK_(?:SCOUT|MASON)/g) ?? ['NONE'];
        return text.includes('function_call_output') ? say('done') : shell(`touch ${marks.join('-')}`);
      }
      if (parent.length > 0) return parent.shift();
      await expect.poll(() => box.text('~/stopped').trim().split('\n'), { timeout: 50_000 }).toHaveLength(2);
      return say('done');
    };
    const { seen } = await codexTurn(box, [], { ...WRITING, model, script });
    expect(seen).toContain('`crew:scout` (`task_name` `crew_scout`): Looks around');
    expect(Object.keys(box.snapshot('.'))).toEqual(['MARK_MASON']);
    expect(seen).toContain('The agent crew:scout may not use Bash');
    expect(box.text('~/stopped').trim().split('\n').sort()).toEqual(['crew:mason', 'crew:scout']);
  });
});

test('two bundles share a short name, and one screens the commands of the other', async () => {
  const other = {
    ...manifest('other'),
    'commands/start.md': 'Other.\n',
    'hooks/hooks.json': hooks({ UserPromptSubmit: 'sleep 1; ! grep -q FORBIDDEN || exit 2' }),
  };
  const box = project({ ...AGAIN, ...under('~/other', other) });
  await bundleAndInstall(box, '~/again');
  await bundleAndInstall(box, '~/other');
  for (const prompt of ['$start ALLGREEN', '$again:start FORBIDDEN']) {
    await expect(runLoop(box, { ...ON, prompt })).rejects.toThrow('no model request');
    expect(box.exists('loop.state')).toBe(false);
  }
  await codexPlugin(box, 'remove', 'other@other');
  const names = await askCodex(box, async ({ request }) =>
    (await request('skills/list', { cwds: [box.repo] })).data[0].skills.map(({ name }) => name),
  );
  expect(names.filter((name) => name.includes(':'))).toEqual(['again:start']);
});

test("a hook asks the person, also beside a project's own relay", async () => {
  const answer = {
    hookSpecificOutput: {
      hookEventName: 'PreToolUse',
      permissionDecision: 'ask',
      permissionDecisionReason: 'MARK_WHY',
    },
  };
  const asking = {
    PreToolUse: [{ matcher: 'Write', hooks: [{ type: 'command', command: `echo '${JSON.stringify(answer)}'` }] }],
  };
  const box = project(under('~/wary', { ...manifest('wary'), 'hooks/hooks.json': { hooks: asking } }));
  await bundleAndInstall(box, '~/wary');
  const tryTo = (agrees, name) =>
    turnWithPerson(box, agrees, [shell('sleep 2'), add(name)], 'go', {
      plugins: true,
      args: ['-c', 'model="gpt-5.5"', '-c', 'sandbox_mode="workspace-write"'],
    });
  const alone = await tryTo(true, 'yes');
  box.write({ '.claude/settings.json': { permissions: { ask: ['Bash(curl:*)'] } } });
  box.must('apply', '--trust');
  const beside = await tryTo(false, 'no');
  expect([alone, beside]).toEqual([[expect.stringContaining('MARK_WHY')], [expect.stringContaining('MARK_WHY')]]);
  expect(['yes', 'no'].filter(box.exists)).toEqual(['yes']);
});

test('a built-in agent that two bundles name, and a forked skill, can be spawned', async () => {
  const explores = { 'commands/look.md': 'Use the Explore agent.\n' };
  const forked = '---\nname: audit\ndescription: Audits\ncontext: fork\n---\nMARK_AUDIT\n';
  const box = project({
    ...under('~/a', { ...manifest('a'), ...explores, 'skills/audit/SKILL.md': forked }),
    ...under('~/b', { ...manifest('b'), ...explores }),
  });
  await bundleAndInstall(box, '~/a');
  await bundleAndInstall(box, '~/b');
  const role = /`agent_type` `(\S+)`/.exec(box.text('~/a/.agents/plugins/a/skills/audit/SKILL.md'))[1];
  const parent = ['Explore', role].flatMap((type, index) => [
    call(
      'spawn_agent',
      { message: 'work', task_name: `task_${index}`, agent_type: type, fork_turns: 'none' },
      'collaboration',
    ),
    call('wait_agent', { timeout_ms: 50_000 }, 'collaboration'),
  ]);
  const script = (request) => (isChild(request) ? undefined : parent.shift());
  const { requests } = await codexTurn(box, [], { ...ON, model: null, script });
  const prompts = requests
    .filter(isChild)
    .map(({ input }) => JSON.stringify(input).match(/You are the agent `\S+`|MARK_AUDIT/g));
  expect(prompts).toEqual([['You are the agent `Explore`'], [`You are the agent \`${role}\``, 'MARK_AUDIT']]);
});

test('a skill that the model picks gets its inline shell', async () => {
  const picked = '---\ndescription: Facts\nallowed-tools: Bash\n---\nNow: !`"${CLAUDE_SKILL_DIR}/fact.sh"`\n';
  const box = project(
    under('~/kit', {
      ...manifest('kit'),
      'skills/facts/SKILL.md': picked,
      'skills/facts/fact.sh': '#!/bin/sh\necho MARK_FACT\n',
    }),
  );
  await bundleAndInstall(box, '~/kit');
  const { seen } = await codexTurn(
    box,
    [`cat ${box.at('~/.codex/plugins/cache/kit/kit/1.0.0/skills/facts/SKILL.md')}`],
    ON,
  );
  expect(seen).toContain('MARK_FACT');
});

test('a prompt hook gets its verdict from the model', async () => {
  const judged = { hooks: { Stop: [{ hooks: [{ type: 'prompt', prompt: 'Is it done?' }] }] } };
  const box = project(under('~/kit', { ...manifest('kit'), 'hooks/hooks.json': judged }));
  await bundleAndInstall(box, '~/kit');
  const verdicts = [false, true].map((ok) => say(JSON.stringify({ ok, reason: 'MARK_VERDICT' })));
  const { requests } = await codexTurn(box, [], {
    ...ON,
    script: (one) => (isJudge(one) ? verdicts.shift() : undefined),
  });
  const turns = requests.filter((request) => !isJudge(request));
  expect(turns.map((turn) => JSON.stringify(turn).includes('MARK_VERDICT'))).toEqual([false, true]);
});

test.skipIf(!process.env.RALPH_LOOP_DIR)('the ralph-loop that RALPH_LOOP_DIR names stops at its promise', async () => {
  const box = project();
  box.must('bundle', process.env.RALPH_LOOP_DIR, '--out', box.at('~/out'));
  await install(box, '~/out');
  await approveHooks(box);
  const prompt = '$ralph-loop:ralph-loop Fix it --max-iterations 6 --completion-promise DONE';
  const { requests } = await codexTurn(box, ['one', 'two', '<promise>DONE</promise>', 'more'].map(say), {
    ...ON,
    prompt,
  });
  expect(requests).toHaveLength(3);
});
