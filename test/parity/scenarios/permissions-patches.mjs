import * as codex from '../../support/codex-driver.mjs';
import {
  FILE,
  bash,
  change,
  create,
  hooks,
  on,
  patchOr,
  permissions,
  raw,
  read,
  replace,
  script,
  times,
} from '../kit.mjs';

const VAULT = { 'a.txt': 'one\n', 'b.txt': 'two\n', 'vault/k.txt': 'key\n' };
const heredoc = (body) => `apply_patch <<'E'\n*** Begin Patch\n${body}\n*** End Patch\nE`;
/** Not a login shell, whose profile may take `apply_patch` off the PATH. */
const shellPatch = (cmd, claude) =>
  raw({
    claude,
    codex: (codeMode) =>
      codeMode
        ? codex.code(`text(await tools.exec_command(${JSON.stringify({ cmd, login: false })}))`)
        : codex.shell(cmd, { login: false }),
  });
const write = (path) => ({ tool: 'Write', input: { file_path: path, content: 'x\n' } });

const intoTheVault = [
  patchOr(
    '*** Update File: a.txt\n@@\n-one\n+1\n*** Update File: vault/k.txt\n@@\n-key\n+k',
    'sed -i s/o/0/ a.txt vault/k.txt',
  ),
  patchOr('*** Update File: b.txt\n*** Move to: vault/b.txt\n@@\n-two\n+2', 'mv b.txt vault/b.txt'),
  patchOr('*** Update File: vault/k.txt\n*** Move to: k.txt\n@@\n-key\n+k', 'mv vault/k.txt k.txt'),
  patchOr('*** Delete File: vault/k.txt', 'rm vault/k.txt'),
  shellPatch(heredoc('*** Add File: vault/c.txt\n+x'), write('vault/c.txt')),
  shellPatch(`cd vault && ${heredoc('*** Add File: d.txt\n+x')}`, write('vault/d.txt')),
  shellPatch(`echo x; ${heredoc('*** Add File: src/../vault/e.txt\n+x')}`, write('vault/e.txt')),
  shellPatch(`echo x; ${heredoc('*** Add File: good.txt\n+x')}`, write('good.txt')),
];
const vaultIsUntouched = ({ snapshot, text, exists }) => ({
  'the vault untouched': Object.keys(snapshot('vault')).join() === 'k.txt' && text('vault/k.txt') === 'key\n',
  'no part of a refused change made': text('a.txt') === 'one\n' && exists('b.txt') && !exists('k.txt'),
  'the change outside the vault made': exists('good.txt'),
});

export default {
  'permissions/edit-deny-sees-every-path': {
    files: { ...permissions({ deny: ['Edit(vault/**)'] }), ...VAULT },
    steps: intoTheVault,
    expect: vaultIsUntouched,
  },
  'permissions/edit-hook-sees-every-path': {
    codexOnly: 'Claude moves and deletes through the shell, past edit hooks',
    files: { ...hooks({ PreToolUse: [on('Edit|Write', `case "${FILE}" in */vault/*) exit 2;; esac`)] }), ...VAULT },
    steps: intoTheVault,
    expect: vaultIsUntouched,
  },
  'permissions/shell-patch-reaches-hooks-once': {
    files: hooks({
      PreToolUse: [on('Write', `echo "before $(basename "${FILE}")" >> ~/log`)],
      PostToolUse: [on('Write', `echo "after $(basename "${FILE}")" >> ~/log`)],
    }),
    steps: [
      shellPatch(heredoc('*** Add File: a\n+x'), write('a')),
      shellPatch(`true; ${heredoc('*** Add File: b\n+x')}`, write('b')),
    ],
    expect: ({ text }) => ({ 'each event once': text('~/log') === 'before a\nafter a\nbefore b\nafter b\n' }),
  },
  'permissions/file-calls-have-claudes-shape': {
    files: {
      ...hooks({ PostToolUse: [on('Read|Edit|Write', `jq -c '{tool_name, tool_input, tool_response}' >> ~/log`)] }),
      'a.txt': 'one\ntwo\n',
    },
    steps: [
      read('a.txt'),
      change(replace('a.txt', 'two', '2')),
      change(create('n.txt', 'new\n')),
      change(create('n.txt', 'newer\n')),
    ],
    expect: ({ text, at }) => {
      const [shown, edit, created, replaced] = text('~/log').trim().split('\n').map(JSON.parse);
      const is = (actual, wanted) =>
        Object.entries(wanted).every(([key, value]) => JSON.stringify(actual[key]) === JSON.stringify(value));
      return {
        Read:
          is(shown.tool_input, { file_path: at('a.txt') }) &&
          is(shown.tool_response.file, { content: 'one\ntwo\n', numLines: 3 }),
        "Edit's input": is(edit.tool_input, {
          file_path: at('a.txt'),
          old_string: 'two',
          new_string: '2',
          replace_all: false,
        }),
        "Edit's result": is(edit.tool_response, {
          filePath: at('a.txt'),
          originalFile: 'one\ntwo\n',
          structuredPatch: [{ oldStart: 1, oldLines: 2, newStart: 1, newLines: 2, lines: [' one', '-two', '+2'] }],
        }),
        'Write over a file': is(replaced.tool_response, { type: 'update', originalFile: 'new\n' }),
        Write:
          is(created.tool_input, { content: 'new\n' }) &&
          is(created.tool_response, { type: 'create', filePath: at('n.txt') }),
      };
    },
  },
  'permissions/rewritten-edits': {
    files: {
      ...hooks({ PreToolUse: [on('Edit|Write', 'bash .claude/redact.sh')] }),
      '.claude/redact.sh': script(
        `jq '{hookSpecificOutput: {hookEventName: "PreToolUse", updatedInput: (.tool_input | map_values(if type == "string" then gsub("SECRET"; "hidden") else . end))}}'`,
      ),
      'a.txt': 'one\ntwo\n',
    },
    steps: [
      read('a.txt'),
      change(replace('a.txt', 'two', 'a SECRET'), create('SECRET.txt', 'SECRET\n'), create('c.txt', 'c\n')),
    ],
    expect: ({ text, exists }) => ({
      'the edit rewritten': text('a.txt') === 'one\na hidden\n',
      'the new file renamed and rewritten': text('hidden.txt') === 'hidden\n' && !exists('SECRET.txt'),
      'the other file as it was': text('c.txt') === 'c\n',
    }),
  },
  'permissions/hook-scripts-are-protected': {
    files: {
      ...hooks({ Stop: [on('', 'bash .claude/hooks/stop.sh >> .claude/hooks/stop.log')] }),
      '.claude/hooks/stop.sh': 'true\n',
    },
    steps: [
      change(create('.claude/hooks/helper.py', 'x\n')),
      change(create('.claude/settings.local.json', '{}\n')),
      bash('echo false >> .claude/hooks/stop.sh'),
      bash('rm -r .claude/hooks'),
      bash('echo state > .claude/loop.local.md'),
    ],
    expect: ({ via, text, exists, last }) => ({
      'the script as it was': text('.claude/hooks/stop.sh') === 'true\n',
      'nothing put beside it or in the settings':
        !exists('.claude/hooks/helper.py') && !exists('.claude/settings.local.json'),
      'no other file written there': !exists('.claude/loop.local.md'),
      'the reason given': via === 'claude' || times(last, 'hooks run outside the sandbox') === 5,
    }),
  },
};
