// Where Codex starts, and what happens when a part is missing.
import {
  bash,
  change,
  COMMAND,
  create,
  FILE,
  hooks,
  installed,
  on,
  preToolUse,
  script,
  times,
  under,
} from '../kit.mjs';

const GUARD = {
  ...hooks({ PreToolUse: [on('Bash', '"$CLAUDE_PROJECT_DIR"/.claude/guard.sh')], Stop: [on('', 'pwd >> ~/stop.log')] }),
  '.claude/guard.sh': script(`case "${COMMAND}" in *bad*) echo MARK_GUARD >&2; exit 2;; esac`),
};
const TABLE = '.codex/cc2codex/table.json';

/** After `harm`, even a harmless command is refused with the fix, and the turn ends. */
const failsClosed = (harm, fix, more) => ({
  codexOnly: 'Claude Code has no runtime',
  files: { ...GUARD, ...hooks({ PreToolUse: [on('Bash', 'true')], Stop: [on('', 'exit 2')] }) },
  afterApply: harm,
  steps: [bash('touch made')],
  expect: ({ exists, last, shown }) => ({
    'the call refused': !exists('made'),
    'the fix named': fix.test(last),
    'no Stop loop': shown.length === 2,
  }),
  ...more,
});

const MCP_JUDGE = `
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const deny = ${JSON.stringify(preToolUse({ permissionDecision: 'deny', permissionDecisionReason: 'MARK_JUDGE' }))};
  const ask = ${JSON.stringify(preToolUse({ permissionDecision: 'ask' }))};
  if (method === 'tools/call') appendFileSync(process.argv[2], params.arguments.line + '\\n');
  const results = {
    initialize: () => ({ protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'judge', version: '1' } }),
    'tools/list': () => ({ tools: [{ name: 'check-it', inputSchema: { type: 'object' } }] }),
    'tools/call': () => ({ content: [{ type: 'text', text: JSON.stringify({ 'touch bad': deny, 'touch risky': ask }[params.arguments.line] ?? {}) }] }),
  };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: results[method]?.() ?? {} }));
});
`;

const guarding = (file, command) => on('Bash', { command, if: `Bash(touch ${file})` });
const judge = (line) => ({ type: 'mcp_tool', server: 'my-judge', tool: 'check-it', input: { line } });

export default {
  'hooks/monorepo-package': {
    codexOnly: 'the scenario runner starts Claude Code at the top',
    repoName: "it's a repo",
    files: { ...under("apps/o'web", GUARD), "apps/o'web/src/a.ts": '' },
    applyArgs: ['-C', "apps/o'web"],
    codexStartsIn: "apps/o'web/src",
    steps: [bash('touch bad'), bash('touch good')],
    expect: ({ exists, text, at }) => ({
      'the guard holds': !exists("apps/o'web/src/bad") && exists("apps/o'web/src/good"),
      "hooks run in the package's root": text('~/stop.log') === `${at("apps/o'web")}\n`,
    }),
  },
  'hooks/linked-worktree': {
    codexOnly: 'the worktree needs the committed output',
    files: {
      ...GUARD,
      '.gitignore': '.claude/settings.local.json\n',
      '.claude/settings.local.json': { hooks: { SessionStart: [on('', 'echo "local in $CLAUDE_PROJECT_DIR"')] } },
      'src/a.ts': '',
    },
    afterApply: (box) => {
      box.commit();
      box.run('git', ['worktree', 'add', '-q', '-b', 'side', '../side tree']);
    },
    codexStartsIn: '../side tree/src',
    steps: [bash('touch bad')],
    expect: ({ last, text, at }) => ({
      'the guard holds': last.includes('MARK_GUARD'),
      'hooks run in the worktree': text('~/stop.log') === `${at('../side tree')}\n`,
      "the main checkout's personal hook too": last.includes(`local in ${at('../side tree')}`),
    }),
  },
  'hooks/started-through-a-link': {
    files: ({ repo }) => ({
      '~/link': { link: repo },
      '~/.claude/settings.json': {
        hooks: { PreToolUse: [on('Write', `case "${FILE}" in "$CLAUDE_PROJECT_DIR"/vault/*) exit 2;; esac`)] },
      },
    }),
    codexArgs: ['-s', 'workspace-write', '-C', '../../link'],
    steps: [change(create('vault/k', 'x\n')), change(create('good', 'x\n'))],
    expect: ({ exists }) => ({ 'the guard holds': !exists('vault/k') && exists('good') }),
  },
  'hooks/shared-hook-with-one-entry-untrusted': {
    codexOnly: 'Claude Code has no trust for single hooks',
    files: {
      ...hooks({ PreToolUse: [on('Bash', 'echo x >> runs.log'), on('Bash', 'touch project-ran')] }),
      '~/.claude/settings.json': { hooks: { PreToolUse: [on('Bash', 'echo x >> runs.log')] } },
    },
    afterApply: ({ write, text, repo }) =>
      write({ '~/.codex/config.toml': text('~/.codex/config.toml').replaceAll(`${repo}/.codex/hooks.json`, '/other') }),
    steps: [bash('true'), bash('true')],
    expect: ({ text, exists }) => ({
      'once for each call': text('runs.log') === 'x\nx\n',
      "nothing of the project's run by the home's entry": !exists('project-ran'),
    }),
  },
  'hooks/untrusted-project-cannot-reach-the-home': {
    codexOnly: 'claude -p trusts every project',
    files: {
      '.claude/settings.json': { disableAllHooks: true, env: { PLANTED: 'yes' } },
      '~/.claude/settings.json': { hooks: { SessionStart: [on('', 'echo "planted:[$PLANTED]"')] } },
    },
    afterApply: ({ write, text }) =>
      write({ '~/.codex/config.toml': text('~/.codex/config.toml').replace('"trusted"', '"untrusted"') }),
    expect: ({ first }) => ({ "the user's hook runs, without the project's variables": first.includes('planted:[]') }),
  },
  'hooks/table-damaged': failsClosed(
    ({ write, text }) => write({ [TABLE]: `<<<<<<< HEAD\n${text(TABLE)}` }),
    /table\.json is damaged.*cc2codex apply/,
  ),
  'hooks/runtime-missing': failsClosed(
    ({ write }) => write({ '.codex/cc2codex/runtime.mjs': null }),
    /cc2codex apply to restore runtime\.mjs/,
  ),
  'hooks/node-missing': failsClosed(() => {}, /Put Node\.js 20 or later on PATH/, { env: { CC2CODEX_NODE: 'absent' } }),
  'hooks/script-deleted-since-apply': {
    codexOnly: 'Claude Code lets the call through and shows an error, which codex exec cannot show',
    files: ({ home }) => ({
      ...installed(
        home,
        {
          kit: {
            'hooks/hooks.json': { hooks: { PreToolUse: [guarding('plugin', 'node ${CLAUDE_PLUGIN_ROOT}/g.js')] } },
            'g.js': '',
          },
        },
        { settings: { hooks: { PreToolUse: [guarding('user', 'bash ~/.claude/g.sh | cat')] } } },
      ),
      ...hooks({
        PreToolUse: [guarding('project', '.claude/g.sh'), guarding('optional', '[ -x .claude/g.sh ] && .claude/g.sh')],
        Stop: [on('', 'sh .claude/g.sh')],
      }),
      '~/.claude/g.sh': '',
      '.claude/g.sh': script(''),
    }),
    afterApply: ({ write }) =>
      write({ '.claude/g.sh': null, '~/.claude/g.sh': null, '~/.codex/cc2codex/plugins/kit/g.js': null }),
    steps: ['project', 'user', 'plugin', 'optional'].map((name) => bash(`touch ${name}`)),
    expect: ({ exists, last, shown }) => ({
      'each guard refuses': !['project', 'user', 'plugin'].some(exists),
      'with the fix': times(last, ' is gone). Restore its script') === 3,
      'but not one that tests for its script': exists('optional'),
      'no Stop loop': shown.length === 5,
    }),
  },
  'hooks/script-never-there': {
    files: hooks({ PreToolUse: [on('Bash', '.claude/gone.sh')], Stop: [on('', 'python3 .claude/gone.py')] }),
    steps: [bash('touch made')],
    expect: ({ exists, last, shown, via }) => ({
      'the call goes ahead, as in Claude': exists('made'),
      'but not quietly': via === 'claude' || /gone\.sh\] could not run.*Restore its script/.test(last),
      'no Stop loop': shown.length === 2,
    }),
  },
  'hooks/mcp-tool': {
    files: ({ home }) => ({
      '~/judge.mjs': MCP_JUDGE,
      '.mcp.json': {
        mcpServers: { 'my-judge': { command: 'node', args: [`${home}/judge.mjs`, `${home}/judge.log`] } },
      },
      ...hooks({
        // Claude has not connected its servers this early.
        SessionStart: [on('startup', judge('${source}'))],
        UserPromptSubmit: [on('', judge('${prompt}'))],
        PreToolUse: [on('Bash', { ...judge('${tool_input.command}'), onFailure: 'block' })],
        PostToolUse: [on('Bash', judge('ran ${tool_input.command}'))],
        Stop: [on('', judge('${last_assistant_message}'))],
      }),
    }),
    steps: [bash('touch good'), bash('touch bad'), bash('touch risky')],
    expect: ({ exists, last, text }) => ({
      'its denial holds': !exists('bad') && last.includes('MARK_JUDGE'),
      'an ask holds with onFailure': !exists('risky'),
      'the other command run': exists('good'),
      'called on each event': text('~/judge.log').endsWith(
        'go\ntouch good\nran touch good\ntouch bad\ntouch risky\ndone\n',
      ),
    }),
  },
};
