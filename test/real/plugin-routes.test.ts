// All that a plugin can bring, through each way that it can come, in the real Codex.
import { expect, test } from 'vitest';
import { installed, markdown, mcpServer, on, script, under } from '../parity/kit.mjs';
import { code } from '../support/codex-driver.mjs';
import { project } from '../support/project.ts';
import { codexTurn } from '../support/turns.mjs';

const BYTES = Buffer.from([0, 255, 13, 10]);
const KIT = {
  '.claude-plugin/plugin.json': { name: 'kit', version: '1.0.0', skills: ['./more/lone'] },
  'skills/guide/SKILL.md': markdown('description: x', 'MARK_GUIDE: run ${CLAUDE_SKILL_DIR}/scripts/run.sh'),
  'skills/guide/ref/deep/page.md': 'MARK_PAGE\n',
  'skills/guide/logo.bin': BYTES,
  'skills/guide/scripts/run.sh': script('cat "$(dirname "$0")/../../../shared.txt"'),
  'more/lone/SKILL.md': markdown('description: x', 'MARK_LONE'),
  'more/lone/note.md': 'note\n',
  'commands/git/go.md': markdown('description: x\nallowed-tools: Bash(kit-tool)', 'MARK_GO !`kit-tool`'),
  'commands/folder/SKILL.md': markdown('description: x', 'MARK_FOLDER'),
  'commands/folder/beside.txt': 'beside\n',
  'agents/critic.md': markdown('name: critic\ndescription: MARK_CRITIC', 'x'),
  'output-styles/terse.md': markdown('name: terse\nforce-for-plugin: true', 'MARK_STYLE'),
  'hooks/hooks.json': { hooks: { SessionStart: [on('', '"${CLAUDE_PLUGIN_ROOT}"/hooks/start.sh')] } },
  'hooks/start.sh': script('echo MARK_HOOK'),
  'bin/kit-tool': script('echo MARK_PROGRAM'),
  '.mcp.json': {
    mcpServers: { probe: { command: 'node', args: ['${CLAUDE_PLUGIN_ROOT}/server.mjs', 'MARK_SERVER'] } },
  },
  'server.mjs': mcpServer,
  'shared.txt': 'MARK_SHARED\n',
};
const inRepository = {
  ...under('tools/kit', KIT),
  'tools/.claude-plugin/marketplace.json': {
    name: 'own',
    owner: { name: 'x' },
    plugins: [{ name: 'kit', source: './kit' }],
  },
  '.claude/settings.json': {
    extraKnownMarketplaces: { own: { source: { source: 'directory', path: './tools' } } },
    enabledPlugins: { 'kit@own': true },
  },
};
const fromFolder = (box) => ['--plugin', box.at('~/kit')];

test.each([
  ['installed', ({ home }) => installed(home, { kit: KIT }), () => [], '~/'],
  ['in the repository', inRepository, () => [], ''],
  ['copied by name', ({ home }) => installed(home, { kit: KIT }, { enabled: [] }), () => ['--plugin', 'kit'], ''],
  ['copied from a folder', under('~/kit', KIT), fromFolder, ''],
  ['copied into the home', under('~/kit', KIT), (box) => ['--scope', 'user', ...fromFolder(box)], '~/'],
  ['copied, with links', under('~/kit', KIT), (box) => ['--link-skills', ...fromFolder(box)], ''],
])('a plugin that is %s', async (_, files, flags, top) => {
  const box = project(files);
  box.must('apply', '--trust', ...flags(box));
  // A later run reads the copy, and must make the same of it.
  expect(box.json('plan').changes).toEqual([]);
  const skills = `${top}.agents/skills`;
  const beside = ['kit-guide/ref/deep/page.md', 'kit-lone/note.md', 'kit-folder/beside.txt'];
  expect(beside.map((path) => box.text(`${skills}/${path}`))).toEqual(['MARK_PAGE\n', 'note\n', 'beside\n']);
  expect(box.run('cat', [box.at(`${skills}/kit-guide/logo.bin`)], { encoding: 'buffer' }).stdout).toEqual(BYTES);

  const run = /(?<=run ).*run\.sh/.exec(box.text(`${skills}/kit-guide/SKILL.md`))[0];
  const prompt = '$kit:git:go and $kit:guide $kit:lone $kit:folder';
  const { seen } = await codexTurn(
    box,
    [code(`text(await tools.exec_command(${JSON.stringify({ cmd: `"${run}"` })}))`)],
    { prompt, model: null },
  );
  const marks = ['GO', 'PROGRAM', 'GUIDE', 'LONE', 'FOLDER', 'SHARED', 'CRITIC', 'STYLE', 'HOOK'];
  expect(marks.filter((mark) => !seen.includes(`MARK_${mark}`))).toEqual([]);
  expect(box.text('~/mcp.log')).toContain('MARK_SERVER');
});
