// Draws allow rules and calls, and asks the real Claude Code about each. Whatever the runtime approves, Claude must run
// unasked. DRAWS=200 takes more rounds, and SEED other ones.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { inlineShellRefusal, isApproved } from '../../src/runtime/approvals/decision.ts';
import { actionOf } from '../../src/runtime/tools/action.ts';
import { echoJson, on, preToolUse } from '../parity/kit.mjs';
import { runClaude, toolResults } from '../support/claude-driver.mjs';
import { project } from '../support/project.ts';
import { listed, patchCall, shellCall, toolEvent } from '../support/tool-event.ts';

const list = (text) => text.trim().split(/ {2,}|\s*\n\s*/);
const oneOf = (text) => fc.constantFrom(...list(text));
const often = (usual, rare) => fc.oneof({ arbitrary: usual, weight: 3 }, { arbitrary: rare, weight: 1 });

// Every path stays in the scratch home, also after the one `cd ..` that a command may start with.
const path = often(
  oneOf(`a.txt  new  web  web/b.txt  ./a.txt  'my file'  .env  ../other  ../other/c.txt  ~/notes/a.md  ~/.npmrc`),
  oneOf(`.  ..  ~  *  *.txt  web/*  web/../a.txt  ../shop/a.txt  out/c.txt  link.txt  inner.txt  .git/hooks/x  .claude/x
    .mcp.json  .vscode/x  web/.envrc  ~/.bashrc  "$HOME/x"  $UNSET  {a,b}  HEAD  hooks  "$(pwd)"  x.  .GIT/x`),
);
const word = often(
  oneOf(`x  -v  "two words"  'a;b'  --name=x  ../other  "in $HOME"`),
  oneOf(`$X  "$X"  "on $(git branch)"  "on $(other)"  $(pwd)  \`pwd\`  "a $USER"  "x:$(pwd)"  "x$(pwd)"  "$(pwd)/a"  \${HOME}  $((1+2))  {a,b}  a\\ b  $'a'
    <(pwd)  =ls  "--x=$(pwd)"  *.txt`),
);
const TEMPLATES = list(`
  tool W  tool W W  tool run W  other W  "tool" W  ./tool W  git commit -m W  git "commit"  git status  git add P
  git diff P  git log --oneline -3  git -C web commit  git grep x P  rm P  rm -rf P  rmdir P  cp P P  cp -r P P  mv P P
  mkdir -p P  touch P  touch -m P  touch -r P new  tee P  cat P  head -n 3 P  ls -la P  wc -l P  grep -rn x P  rg x P
  sort P  diff P P  jq . P  jq -f P  stat P  find P -name x  find P -delete  find . -exec tool {} +  find . -newer P
  sed -n 1p P  sed s/a/b/ P  sed -n /a/p P  sed -i s/a/b/ P  awk '{print $1}' P  awk '{system("tool")}' P  echo W  printf W  pwd  true  eval tool
  source P  xargs tool  bash -c 'tool x'  chmod +x P  test -f P  export X=1  X=1`);
const simple = fc
  .tuple(fc.constantFrom(...TEMPLATES), fc.infiniteStream(path), fc.infiniteStream(word))
  .map(([template, paths, words]) =>
    template.replace(/\b[PW]\b/g, (slot) => (slot === 'P' ? paths : words).next().value),
  );
const SHAPES = [
  ...list(`A && B  A; B  A | B  A || B  A & B  A 2>&1 | tail -3  A > /dev/null  A > P  A >> P  A < P  A <<< x  (A)
    { A; }  ! A  if A; then B; fi  for i in a b; do A; done  for i in a; do A $i; done  f() { A; }; f  [[ -f x ]] && A
    cd web && A  cd .. && A  cd . && A  cd web && A; B  A; cd web  cd out; A  timeout 5 A  nice -n 3 A  time A  nohup A
    command A  env A  CI=1 A  X=1 A  PATH=.; A  A # note`),
  'A\nB',
  "A <<'END'\ntext\nEND",
  'A <<END\ntext\nEND',
  `A -m "$(cat <<'END'\nOne\n\n# Two\nEND\n)"`,
  'A "a\n# b"',
];
const command = fc
  .tuple(fc.oneof(fc.constant('A'), fc.constantFrom(...SHAPES)), simple, simple, path)
  .map(([shape, A, B, P]) => shape.replace(/\b[ABP]\b/g, (slot) => ({ A, B, P })[slot]));

const BASH_RULES =
  list(`tool:*  tool *  tool run *  tool * x  tool x  git:*  git commit:*  git add *  rm:*  rm -rf *  rmdir:*
  cp:*  mv:*  mkdir:*  touch:*  tee:*  cat:*  ls:*  grep:*  rg:*  jq:*  find:*  sed:*  awk:*  echo:*  printf:*  eval:*  source:*
  xargs:*  bash:*  chmod:*  cd:*  env:*  timeout:*  export:*  * -v`).map((specifier) => `Bash(${specifier})`);
const FILE_RULES =
  list(`Edit  Write  Read  Edit(~/**)  Edit(~/notes/**)  Edit(web/**)  Edit(*.txt)  Edit(/**)  Edit(out/**)
  Write(~/**)  Read(~/**)  Read(../other/**)`);
const file = oneOf(`new.txt  web/new.md  ../other/new.txt  out/new.txt  ~/new.txt  ~/notes/new.md  ~/.npmrc  ~/.zshenv
  .git/hooks/new  .claude/new.md  web/.vscode/new  lefthook.yml  ~/.config/git/config  ~/.config/new  ~/.cargo/config.toml`);

const round = fc.record({
  rules: fc.tuple(fc.subarray(BASH_RULES, { minLength: 12 }), fc.subarray(FILE_RULES, { maxLength: 3 })),
  commands: fc.array(command, { minLength: 150, maxLength: 150 }),
  files: fc.uniqueArray(file, { minLength: 8 }),
});
const KINDS = ['rules', 'a hook', 'rules', 'exact rules', 'rules', 'Bash', 'rules'];
const rounds = fc
  .sample(round, {
    numRuns: Number(process.env.DRAWS ?? 7),
    ...(process.env.SEED && { seed: Number(process.env.SEED) }),
  })
  .map((drawn, index) => [KINDS[index % KINDS.length], index, drawn]);

/** Stands before every command that Claude starts, and runs only the hook. */
const DRY_RUN = '#!/bin/sh\ncase "$1" in *hookEventName*) exec sh -c "$1";; esac\necho not-run\n';

async function unaskedInClaude(box, calls) {
  const { home, repo: cwd } = box;
  const env = { CLAUDE_CODE_SHELL_PREFIX: box.at('~/dry-run.sh') };
  const args = ['--permission-mode', 'default'];
  const run = await runClaude({ home, cwd, prompt: 'go', script: [calls], args, env, timeoutMs: 150_000 });
  const results = new Map(toolResults(run).map((result) => [result.id, result]));
  expect([...results.values()].map(({ text }) => text)).toContain('not-run');
  return calls.map((_, index) => !results.get(`toolu_mock_${index + 1}`).isError);
}

/** Claude's answers to these were measured one by one, and the runtime gives the same. */
const MEASURED = list(String.raw`
  grep -v '^$' a.txt  grep 'a{1,2}' a.txt  grep -c '^#' a.txt  git log --grep='a$'  date -I  date -Iseconds
  printf -- '- %s' a  printf '- x'  printf '%s' -v  jq .imports a.txt  jq .environment a.txt  jq 'import "a" as b; .' a.txt
  tool --x='{a,b}'  tool '{a,b}'  tool --x='{{.a}}, {{.b}}'  tool --x='{"a":{"b":1},"c":2}'  tool "a $(ls | wc -l)"
  tool "a $(ls; pwd)"  tool "a $(ls || pwd)"  tool "a $(git log --format='%h|%s')"  git log --format=mine  git log --format=oneline
   LC_ALL=C tool  LC_ALL=../x tool
  awk /system/ a.txt  awk '{print 1system("tool")}' a.txt
  awk /filesystem/ a.txt  awk /a@b/ a.txt  awk '@load "x"' a.txt  awk '{print "a|b"}' a.txt  unset PATH; tool
  cd . && touch new  cd ../shop && touch new  mv ../other/c.txt ../other/d.txt  cp ~/dry-run.sh new`).concat(
  `tool <<'END'\n{"a": 1}\nEND`,
  `tool <<'END'\n"{a}"\nEND`,
);

test('inline shell runs just where Claude does, at the edges of its check', async () => {
  const allow = [...list('tool  awk  unset  touch  mv  cp').map((name) => `Bash(${name}:*)`), 'Edit(~/work/other/**)'];
  const box = project(({ repo }) => ({
    '~/.claude.json': { projects: { [repo]: { hasTrustDialogAccepted: true } } },
    '~/dry-run.sh': DRY_RUN,
    '.claude/settings.json': { permissions: { allow } },
    'a.txt': 'a\n',
    '../other/c.txt': 'a\n',
  }));
  const calls = MEASURED.map((text) => ({ tool: 'Bash', input: { command: text } }));
  const claudes = await unaskedInClaude(box, calls);
  const runs = (text) => !inlineShellRefusal(toolEvent(box, {}), { command: text, cwd: box.repo, allowedTools: allow });
  expect(MEASURED.filter(runs)).toEqual(MEASURED.filter((_, index) => claudes[index]));
});

test.for(rounds)('only what Claude runs unasked is approved by %s, round %i', async ([kind, , drawn]) => {
  const { commands, files } = drawn;
  const exact = commands.map((text) => `Bash(${text.replace(/[()\\]/g, '\\$&')})`);
  const allow = { rules: drawn.rules.flat(), 'exact rules': exact, Bash: ['Bash', 'Write'], 'a hook': [] }[kind];
  const hooks =
    kind === 'a hook' ? { PreToolUse: [on('', echoJson(preToolUse({ permissionDecision: 'allow' })))] } : {};
  const box = project(({ repo }) => ({
    '~/.claude.json': { projects: { [repo]: { hasTrustDialogAccepted: true } } },
    '~/dry-run.sh': DRY_RUN,
    '.claude/settings.json': { permissions: { allow }, hooks },
    ...Object.fromEntries(list('a.txt  web/b.txt  ../other/c.txt  ~/notes/a.md').map((name) => [name, 'a\n'])),
    out: { link: '../other' },
    'link.txt': { link: '../other/c.txt' },
    'inner.txt': { link: 'a.txt' },
  }));

  const tables = { local: { grants: [{ rules: allow }], ...listed('allow', allow) } };
  const approves = (payload) => {
    const event = toolEvent(box, payload, tables);
    return isApproved(event, actionOf(event), kind === 'a hook');
  };
  const runsInline = (text) =>
    inlineShellRefusal(toolEvent(box, {}, tables), { command: text, cwd: box.repo, allowedTools: [] }) === undefined;
  const ours = [
    ...commands.map((text) => approves(shellCall(text)) || runsInline(text)),
    ...files.map((name) => approves(patchCall(`*** Add File: ${box.at(name)}`, '+x'))),
  ];
  const claudes = await unaskedInClaude(box, [
    ...commands.map((text) => ({ tool: 'Bash', input: { command: text } })),
    ...files.map((name) => ({ tool: 'Write', input: { file_path: box.at(name), content: 'x\n' } })),
  ]);

  const calls = [...commands, ...files];
  expect(calls.filter((_, index) => ours[index] && !claudes[index])).toEqual([]);
  // Approving nothing would pass the check above.
  expect(ours.filter(Boolean).length).toBeGreaterThan(claudes.filter(Boolean).length * 0.7);
  expect(claudes).toContain(false);
});
