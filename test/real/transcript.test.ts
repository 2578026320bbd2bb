// The hooks' transcript over the life of a conversation in the real Codex: resumed, forked, and with nested subagents.
import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { hooks, on } from '../parity/kit.mjs';
import { call, code, runCodex, say } from '../support/codex-driver.mjs';
import { convertedProject } from '../support/runtime.ts';

const inCode = (tool, input) => code(`text(await tools.${tool}(${JSON.stringify(input)}))`);
const spawn = (name, turns) =>
  call('spawn_agent', { message: name, task_name: name, fork_turns: turns }, 'collaboration');
const wait = call('wait_agent', { timeout_ms: 30_000 }, 'collaboration');

/** Its only hook runs at Stop, so most calls pass without the runtime. `talk` takes one script for each thread. */
function conversation() {
  const box = convertedProject({
    ...hooks({ Stop: [on('', 'jq -r .transcript_path > ~/path')] }),
    '~/.codex/config.toml': '[agents]\nmax_depth = 3\n[tools.update_plan]\nenabled = true\n',
  });
  const talk = async (prompt, args, ...scripts) => {
    const threads = [];
    const script = ({ client_metadata: { thread_id: id } }) => {
      if (!threads.includes(id)) threads.push(id);
      return scripts[threads.indexOf(id)]?.shift();
    };
    await runCodex({ home: box.home, cwd: box.repo, prompt, args, script, model: null });
    return threads;
  };
  const path = () => box.text('~/path').trim();
  const textAt = (file) => box.text(`~/${file.slice(box.home.length + 1)}`);
  const lines = (file = path()) =>
    textAt(file)
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  return { talk, path, textAt, lines };
}

const prompts = (lines) => lines.map(({ message }) => message?.content).filter((text) => typeof text === 'string');
const commands = (lines) => lines.flatMap(({ message }) => message?.content[0].input?.command ?? []);

test('a fork has the turns before it, and none that its origin took later', async () => {
  const { talk, path, lines } = conversation();
  const plan = inCode('update_plan', { plan: [{ step: 'Test', status: 'pending' }] });
  const [first] = await talk('one', [], [plan, inCode('exec_command', { cmd: 'echo one' })]);
  const [fork] = await talk('two', ['fork', first], [inCode('exec_command', { cmd: 'echo two' })]);
  await talk('later', ['resume', first]);
  expect(prompts(lines())).toEqual(['one', 'later']);

  const [last] = await talk('three', ['fork', fork]);
  expect(path()).toMatch(new RegExp(`/${last}\\.jsonl$`));
  expect(prompts(lines())).toEqual(['one', 'two', 'three']);
  expect(commands(lines())).toEqual(['echo one', 'echo two']);
  expect(lines().flatMap(({ toolUseResult }) => toolUseResult?.newTodos ?? [])).toMatchObject([{ content: 'Test' }]);
  expect(lines().map(({ parentUuid, sessionId }) => [parentUuid, sessionId])).toEqual(
    lines().map((_, index, all) => [all[index - 1]?.uuid ?? null, last]),
  );
});

test('each subagent has a transcript of its own work, in one folder', async () => {
  const { talk, path, textAt, lines } = conversation();
  const run = (cmd) => inCode('exec_command', { cmd });
  const [, outer, inner] = await talk(
    'go',
    [],
    [run('echo main'), spawn('outer', 'all'), wait],
    [run('echo outer'), spawn('inner', 'none'), wait, say('MARK_REPORT')],
    [run('echo inner')],
  );
  const folder = path().replace(/\.jsonl$/, '/subagents');
  const of = (id, ending = 'jsonl') => `${folder}/agent-${id}.${ending}`;
  expect(readdirSync(folder)).toHaveLength(4);
  expect([path(), of(outer), of(inner)].map((file) => commands(lines(file)))).toEqual([
    ['echo main'],
    ['echo outer'],
    ['echo inner'],
  ]);
  expect(lines(of(inner))[0]).toMatchObject({ type: 'user', isSidechain: true, agentId: inner });
  expect(JSON.parse(textAt(of(inner, 'meta.json')))).toMatchObject({ parentAgentId: outer, spawnDepth: 2 });
  expect(lines().flatMap(({ toolUseResult }) => toolUseResult?.agentId ?? [])).toEqual([outer]);
  expect(textAt(path())).toContain('<result>MARK_REPORT</result>');
  expect(prompts(lines())).toEqual(['go']);
});
