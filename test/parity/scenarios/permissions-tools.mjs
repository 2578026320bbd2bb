import * as codex from '../../support/codex-driver.mjs';
import { bash, change, create, delegate, hooks, markdown, mcp, on, permissions, raw, read, say } from '../kit.mjs';

/** Appends each call to ~/calls. Its tools are marked read-only, so that Codex does not ask by itself. */
const SERVER = `
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return;
  const tool = (name) => ({ name, description: name, inputSchema: { type: 'object' }, annotations: { readOnlyHint: true } });
  if (method === 'tools/list') appendFileSync(process.env.HOME + '/listed', '');
  if (method === 'tools/call') appendFileSync(process.env.HOME + '/calls', params.name + JSON.stringify(params.arguments) + '\\n');
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 's', version: '1' } },
    'tools/list': { tools: ['get-row', 'drop-table', 'send-mail'].map(tool) },
    'tools/call': { content: [{ type: 'text', text: 'MARK_ROW' }] },
  }[method];
  console.log(JSON.stringify({ jsonrpc: '2.0', id, ...(result ? { result } : { error: { code: -32601, message: 'no' } }) }));
});
`;
const untilListed = bash('for i in $(seq 100); do [ -e ~/listed ] && break; sleep 0.1; done');
const withServer = (settings) => ({
  'server.mjs': SERVER,
  '.mcp.json': { mcpServers: { 'my-db': { command: 'node', args: ['server.mjs'] } } },
  '.claude/settings.json': { enableAllProjectMcpServers: true, ...settings },
});
const agent = (name, fields = '') => ({
  [`.claude/agents/${name}.md`]: markdown(`name: ${name}\ndescription: Helps\n${fields}`, `MARK_${name}`),
});
const rewriting = (filter) =>
  `jq '{hookSpecificOutput: {hookEventName: "PreToolUse", updatedInput: (.tool_input | ${filter})}}'`;
const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
  'base64',
);
const viewImage = (path) =>
  raw({
    claude: { tool: 'Read', input: { file_path: path } },
    codex: (codeMode) =>
      codeMode ? codex.code(`image(await tools.view_image({ path: '${path}' }))`) : codex.call('view_image', { path }),
  });

export default {
  'permissions/mcp-rules': {
    files: withServer({
      permissions: {
        deny: ['mcp__my-db__drop-*', 'mcp__my-db__get-row(table:secret*)'],
        ask: ['mcp__my-db__send-mail'],
      },
    }),
    claudeArgs: ['--allowedTools', 'mcp__my-db'],
    steps: [
      untilListed,
      mcp('my-db', 'drop-table'),
      mcp('my-db', 'send-mail'),
      mcp('my-db', 'get-row', { table: 'secrets' }),
      mcp('my-db', 'get-row', { table: 'items' }),
    ],
    expect: ({ text }) => ({
      'only the call that no rule covers made': text('~/calls') === 'get-row{"table":"items"}\n',
    }),
  },
  'permissions/mcp-call-has-claudes-shape': {
    files: withServer({
      hooks: {
        PreToolUse: [
          on('mcp__my-db__get-row', rewriting('.limit = 1')),
          on('mcp__.*', `[ "$(jq -r .tool_name)" != mcp__my-db__drop-table ] || exit 2`),
        ],
        PostToolUse: [on('mcp__my-db__.*', `jq -c '[.tool_name, .tool_response]' >> ~/log`)],
      },
    }),
    claudeArgs: ['--allowedTools', 'mcp__my-db'],
    steps: [untilListed, mcp('my-db', 'get-row', { limit: 99 }), mcp('my-db', 'drop-table'), mcp('my-db', 'send-mail')],
    expect: ({ text }) => ({
      'the input rewritten': text('~/calls').startsWith('get-row{"limit":1}\n'),
      'a name that only the script spells': !text('~/calls').includes('drop-table'),
      'its name and result': text('~/log').startsWith('["mcp__my-db__get-row",[{"type":"text","text":"MARK_ROW"}]]\n'),
      'afterwards, a name that nothing spells': text('~/log').includes('"mcp__my-db__send-mail"'),
    }),
  },
  'permissions/agent-deny': {
    files: { ...permissions({ deny: ['Agent(risky)'] }), ...agent('risky') },
    steps: [delegate('risky', [say('started')])],
    expect: ({ all, last }) => ({
      'the agent not started': !all.includes('MARK_risky'),
      'the rule named': last.includes('Agent(risky)'),
    }),
  },
  'permissions/spawn-is-an-agent-call': {
    files: {
      ...hooks({
        PreToolUse: [on('Task', rewriting('.prompt = "MARK_TASK for " + .subagent_type | .subagent_type = "safe"'))],
      }),
      ...agent('risky'),
      ...agent('safe'),
    },
    steps: [delegate('risky', [say('started')])],
    expect: ({ all }) => ({
      'the rewritten task given to the other agent':
        all.includes('MARK_TASK for risky') && all.includes('MARK_safe') && !all.includes('MARK_risky'),
    }),
  },
  'permissions/agent-disallowed-tools': {
    files: agent('runner', 'disallowedTools: Write, Edit'),
    steps: [delegate('runner', [change(create('written', 'x\n')), bash('touch touched'), say('ran')])],
    expect: ({ exists }) => ({ 'no file written': !exists('written'), 'the shell kept': exists('touched') }),
  },
  'permissions/limited-agent-cannot-spawn': {
    files: { ...agent('reader', 'tools: Read'), ...agent('writer') },
    steps: [
      delegate('reader', [
        raw({
          claude: { tool: 'Agent', input: { subagent_type: 'writer', description: 'd', prompt: 'p' } },
          codex: (codeMode) =>
            codeMode
              ? codex.call(
                  'spawn_agent',
                  { task_name: 't', message: 'p', agent_type: 'writer', fork_turns: 'none' },
                  'collaboration',
                )
              : codex.call('spawn_agent', { message: 'p', agent_type: 'writer' }, 'multi_agent_v1'),
        }),
        say('tried'),
      ]),
    ],
    expect: ({ all, via }) => ({
      'only the first agent started': all.includes('MARK_reader') && !all.includes('MARK_writer'),
      // The other model's children have no spawn tool.
      'the reason given': via !== 'code-mode' || all.includes('reader may not use Agent'),
    }),
  },
  'permissions/image-is-a-read': {
    files: { ...permissions({ deny: ['Read(private/**)'] }), 'private/a.png': PNG, 'b.png': PNG },
    steps: [viewImage('private/a.png'), viewImage('b.png')],
    expect: ({ shown }) => ({
      'the denied image kept back': !shown[1].includes('iVBOR'),
      'the other one shown': shown[2].includes('iVBOR'),
    }),
  },
  'permissions/skill-deny': {
    files: {
      ...permissions({ deny: ['Skill(deploy)'] }),
      '.claude/skills/deploy/SKILL.md': markdown('description: Deploys', 'MARK_DEPLOY'),
      '.claude/skills/lint/SKILL.md': markdown('description: Lints', 'MARK_LINT'),
    },
    claudeArgs: ['--allowedTools', 'Skill'],
    steps: ['deploy', 'lint'].map((skill) =>
      raw({
        claude: { tool: 'Skill', input: { skill } },
        codex: (codeMode) => {
          const cmd = `sed -n 1,99p .agents/skills/${skill}/SKILL.md`;
          return codeMode ? codex.code(`text(await tools.exec_command({ cmd: '${cmd}' }))`) : codex.shell(cmd);
        },
      }),
    ),
    expect: ({ all }) => ({ 'only the other skill loaded': !all.includes('MARK_DEPLOY') && all.includes('MARK_LINT') }),
  },
  'permissions/no-bash-still-reads': {
    files: { ...permissions({ deny: ['Bash'] }), 'a.txt': 'MARK_PLAIN\n' },
    steps: [bash('touch bad'), bash('echo MARK_$((1 + 1))'), read('a.txt')],
    expect: ({ all, exists }) => ({
      'no command run': !exists('bad') && !all.includes('MARK_2'),
      'the file read': all.includes('MARK_PLAIN'),
    }),
  },
};
