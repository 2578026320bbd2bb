// What a Bash hook is asked about a command: in which folders, and with which of its text.
import { describe, expect, test } from 'vitest';
import { COMMAND, echoJson, hooks, markdown, on, preToolUse, script } from '../parity/kit.mjs';
import { convertedProject, denial, shellCall } from '../support/runtime.ts';

const HOOK = '"$CLAUDE_PROJECT_DIR"/.claude/hook.sh';
const NO = '{ echo "no: $c" >&2; exit 2; }';
const DOC = "cat > a.md <<'EOF'\nIt's npm's \"$1\": git push\nEOF";
const MAY_REFUSE = `[ -e FROZEN ] && ${NO}`;
const says = (fields) => echoJson(preToolUse(fields));

/** A project whose hook has the input in `$in` and the command in `$c`. It notes each run in ~/runs. */
function withHook(body, { event = 'PreToolUse', matcher = 'Bash', files = {} } = {}) {
  const note = `jq -c --arg at "$(pwd -P)" '{at: $at, pwd: env.PWD, cwd, command: .tool_input.command}' <<< "$in" >> ~/runs`;
  const box = convertedProject({
    ...hooks({ [event]: [on(matcher, HOOK)] }),
    '.claude/hook.sh': script(`in=$(cat); c=$(jq -r .tool_input.command <<< "$in"); ${note}\n${body}\nexit 0`),
    'api/a': '',
    ...files,
  });
  const run = (command, folder = '.') => {
    box.run('rm', ['-f', box.at('~/runs')]);
    return box.send(event, { ...shellCall(command), cwd: box.at(folder), tool_response: '' });
  };
  const runs = () => box.text('~/runs').trim().split('\n').map(JSON.parse);
  return { ...box, ask: run, runs, folders: () => runs().map(({ at }) => at) };
}

const rewriting = (filter) =>
  withHook(`jq '{hookSpecificOutput: {hookEventName: "PreToolUse", permissionDecision: "allow",
    updatedInput: {command: (.tool_input.command | ${filter})}}}' <<< "$in"`);
const rewriteIn = (answer) => answer.hookSpecificOutput?.updatedInput?.command;

describe('data', () => {
  test.each([
    ['refuse', NO],
    ['ask', says({ permissionDecision: 'ask' })],
    ['warn the model', says({ additionalContext: 'Careful.' })],
    ['warn the user', echoJson({ systemMessage: 'Careful.' })],
    ['warn with exit 1', '{ echo Careful. >&2; exit 1; }'],
    ['end the turn', echoJson({ continue: false })],
    ['rewrite', says({ updatedInput: { command: 'true' } })],
  ])('does not make a guard %s', (_, reaction) => {
    const box = withHook(`[[ $c == *'git push'* ]] && ${reaction}`);
    expect(box.ask(DOC)).toEqual({});
    expect(box.ask(`${DOC}\ngit push`)).not.toEqual({});
  });

  test('that a guard cannot parse does not take the command past it', () => {
    const box = withHook(`xargs <<< "$c" > /dev/null || exit 1; [[ $c == *'git push' ]] && ${NO}`);
    expect(denial(box.ask("cat > a.md <<EOF\nIt's\nEOF\ngit push"))).toContain('no:');
  });

  test('is back in a reason that quotes the command', () => {
    expect(denial(withHook(`[[ $c == *.env ]] && ${NO}`).ask('rg PORT .env'))).toContain('no: rg PORT .env');
  });

  test('does not make a PostToolUse hook speak', () => {
    const box = withHook(`[[ $c == *'git push'* ]] && ${NO}`, { event: 'PostToolUse' });
    expect(box.ask(DOC)).toEqual({});
    expect(box.ask('git push').hookSpecificOutput.additionalContext).toContain('no: git push');
  });

  test.each([
    ['PreToolUse', ''],
    ['PreToolUse', says({ permissionDecision: 'allow' })],
    ['PreToolUse', 'exit 1'],
    ['PostToolUse', ''],
  ])('reaches a %s logger that ends with %j as it is, once', (event, ending) => {
    const box = withHook(ending, { event });
    box.ask(DOC);
    expect(box.runs().map(({ command }) => command)).toEqual([DOC]);
  });

  test('does not use up the refusal of a guard that refuses once', () => {
    const box = withHook(`[ -e ~/refused ] || { touch ~/refused; ${NO}; }`);
    expect(denial(box.ask(DOC))).toContain('no:');
    expect(box.ask(DOC)).toEqual({});
  });
});

describe('a rewrite', () => {
  test('changes the command, and leaves the data', () => {
    const box = rewriting('gsub("npm"; "pnpm")');
    expect(rewriteIn(box.ask(`${DOC}\nnpm test; rg 'npm i'`))).toBe(`${DOC}\npnpm test; rg 'npm i'`);
    expect(box.runs()).toHaveLength(2);
    expect(rewriteIn(box.ask(DOC))).toBeUndefined();
  });

  test.each([
    ['a prefix', '"touch wrapped; " + .'],
    ['quotes', '"touch wrapped; sh -c " + @sh'],
    ['an encoding', '"touch wrapped; echo " + @base64 + " | base64 -d | sh"'],
    ['a here-document', `"touch wrapped; sh <<'ALL'\\n" + . + "\\nALL"`.replaceAll("'", '\\u0027')],
  ])('with %s still writes the text', (_, filter) => {
    const box = rewriting(filter);
    box.run('sh', ['-c', rewriteIn(box.ask(DOC))]);
    expect([box.exists('wrapped'), box.text('a.md')]).toEqual([true, 'It\'s npm\'s "$1": git push\n']);
  });

  test.each([
    ['keep a here-document from ending', '. + " 2>&1"'],
    ['quote the text and change it too', '"sh -c " + (gsub("npm"; "pnpm") | @sh)'],
  ])('that would %s is left out of a mere write, and stops any other command', (_, filter) => {
    const box = rewriting(filter);
    expect(box.ask(DOC)).toEqual({});
    expect(denial(box.ask(`make\n${DOC}`))).toContain('apply_patch');
  });
});

describe('with a workdir', () => {
  test('a guard must pass in its usual folder and in that of the command', () => {
    const files = { banned: 'touch bad\n', 'api/banned': 'touch worse\n' };
    const box = withHook(`grep -qFf banned <<< "$c" && ${NO}`, { files });
    expect(denial(box.ask('touch bad', 'api'))).toContain('no:');
    expect(denial(box.ask('touch worse', 'api'))).toContain('no:');
    expect(box.ask('touch worse')).toEqual({});
    expect(box.ask('touch good', 'api')).toEqual({});
    const places = box.runs().map(({ at, pwd, cwd }) => [at, pwd, cwd]);
    expect(places).toEqual([box.repo, box.at('api')].map((folder) => [folder, folder, folder]));
  });

  test('a guard of all tools stays in its usual folder for a mere read or write', () => {
    const box = withHook(MAY_REFUSE, { matcher: '', files: { 'api/FROZEN': '' } });
    for (const command of ['sed -n 1,9p a', DOC]) expect(box.ask(command, 'api')).toEqual({});
    expect(denial(box.ask('make', 'api'))).toContain('no:');
  });

  test('a path that leaves the folder is judged from there', () => {
    const box = withHook(`[[ $(realpath -m "$(jq -r .cwd <<< "$in")/\${c#cat }") == $CLAUDE_PROJECT_DIR/* ]] || ${NO}`);
    expect(box.ask('cat ../a', 'api')).toEqual({});
    expect(denial(box.ask('cat ../../a', 'api'))).toContain('no:');
  });

  test('in another checkout a guard runs there alone', () => {
    const box = withHook(MAY_REFUSE, { files: { '~/other/sub/a': '', 'vendor/lib/a': '' } });
    for (const folder of ['~/other', 'vendor/lib']) box.run('git', ['init', '-q', box.at(folder)]);
    box.run('sh', ['-c', 'git commit -qm a --allow-empty && git worktree add -q ../linked']);
    const foldersFor = (folder) => (box.ask('ls', folder), box.folders());
    for (const folder of ['~/other', 'vendor/lib', '../linked']) expect(foldersFor(folder)).toEqual([box.at(folder)]);
    expect(foldersFor('~/other/sub')).toEqual([box.at('~/other'), box.at('~/other/sub')]);
  });

  test('what both runs say is said once, and a failure for lack of its files not at all', () => {
    const both = { ...preToolUse({ additionalContext: 'Mind.' }), systemMessage: 'Seen.' };
    const box = withHook(`[ "$c" = ls ] || cat rules > /dev/null || exit 1\n${echoJson(both)}`, {
      files: { rules: '' },
    });
    for (const command of ['ls', 'pwd']) expect(box.ask(command, 'api')).toEqual(both);
  });

  test("the rewrite made in the command's folder counts, and else the usual one", () => {
    const rewrite = `jq -n --arg c "$(cat tool) $c" '{hookSpecificOutput: {hookEventName: "PreToolUse", updatedInput: {command: $c}}}'`;
    const box = withHook(`[ -e tool ] && ${rewrite}`, { files: { tool: 'npm', 'web/tool': 'yarn' } });
    expect(['api', 'web'].map((folder) => rewriteIn(box.ask('test', folder)))).toEqual(['npm test', 'yarn test']);
  });

  test.each([
    ['PostToolUse', '.'],
    ['PermissionRequest', 'api'],
  ])('a %s hook stays in its usual folder, with %s as cwd', (event, cwd) => {
    const box = withHook(MAY_REFUSE, { event });
    box.ask('ls', 'api');
    expect(box.runs()).toMatchObject([{ at: box.repo, pwd: box.repo, cwd: box.at(cwd) }]);
  });

  test('loggers, background hooks and `once` hooks run once, in their usual folder', async () => {
    const skillHook = JSON.stringify({
      PreToolUse: [on('Bash', { command: 'pwd >> ~/once; [ -e a ]; exit 0', once: true })],
    });
    const background = { command: 'pwd >> ~/background; [ -e a ]', async: true, if: 'Bash(ls:*)' };
    const box = convertedProject({
      ...hooks({ PreToolUse: [on('Bash', `echo "${COMMAND}" >> inline.log`, HOOK, background)] }),
      '.claude/hook.sh': script('set -eu\nmkdir -p logs && jq -r .tool_input.command >> logs/all\nexit 0'),
      '.claude/skills/care/SKILL.md': markdown(`description: Careful\nhooks: ${skillHook}`, 'Take care.'),
      'api/a': '',
    });
    box.send('UserPromptSubmit', { prompt: '$care' });
    expect(box.send('PreToolUse', { ...shellCall('ls | wc'), cwd: box.at('api') })).toEqual({});
    expect(box.run('ls', ['api']).stdout).toBe('a\n');
    expect(['inline.log', 'logs/all', '~/once'].map(box.text)).toEqual(['ls | wc\n', 'ls | wc\n', `${box.repo}\n`]);
    await expect.poll(() => box.text('~/background'), { timeout: 20_000 }).toBe(`${box.repo}\n`);
    box.send('PreToolUse', { ...shellCall('pwd'), cwd: box.at('api') });
    expect(box.text('~/once')).toBe(`${box.repo}\n`);
  });
});
