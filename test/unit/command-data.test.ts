import { describe, expect, test } from 'vitest';
import { parseMaskable } from '../../src/claude/rules/masking.ts';
import { conditionHolds, hitsOf } from '../../src/runtime/guards/rules.ts';
import { actionOf } from '../../src/runtime/tools/action.ts';
import { project } from '../support/project.ts';
import { listed, shellCall, toolEvent } from '../support/tool-event.ts';

/** In a case, «…» marks the data. */
const unmarked = (marked) => marked.replace(/[«»]/g, '');

function markedAsFound(source, dialect) {
  const masked = parseMaskable(source, { HOME: '/home/me', PWD: '/repo' }, dialect).masked();
  return masked?.script.source.replace(/\+text\d+\+/g, (placeholder) => `«${masked.data.get(placeholder)}»`) ?? source;
}

const expectAsMarked = (marked, dialect = 'posix') => expect(markedAsFound(unmarked(marked), dialect)).toBe(marked);
const doc = (head, body = 'Run git push.') => `${head} <<'EOF'\n${body}\nEOF`;
const patch = (...lines) => ['*** Begin Patch', ...lines, '*** End Patch'].join('\n');

describe('what Claude would give to Grep or Glob is data', () => {
  test.each([
    'rg -n "«process.env»" src',
    'rg «process.env»',
    "rg -e '«a»' -e«b» --regexp=«c» .env",
    "rg -n -- '«--force»' . 2>/dev/null | head -20",
    "grep -rn '«git push»' . --include='*.md' --exclude=«.env» --exclude-dir=«{a,b}»",
    "rg -g '!«.env»' --glob='!«*.pem»' -g .env «x»",
    "rg --files -g '!«.env*»' | sort | wc -l",
    "cat a.js | grep '«process.env»'",
    "nl -ba a.js | sed -n '«/process.env/,/^}/p»'",
    "awk '«/process.env/»' a.js",
    "git grep -n '«rm -rf»' -- ':!«.env»' src",
    "git ls-files | xargs grep -n '«process.env»'",
    "find . -type f -not -path '«*/.git/*»' ! -name «.env» -name '*.pem'",
    "find . \\( -name «.git» -o -name «.env» \\) -prune -o -name '*.js' -print",
    "find src -name '*.js' -exec grep -n '«process.env»' {} +",
    'fd -E «.env» x',
    'tree -I «.env»',
    'cd api && LC_ALL=C timeout 5 rg "«process.env.»$name" "$dir"; git push',
    'for f in a b; do grep -c «.env» $f; done',
    'if grep -q «.env» .gitignore; then git push; fi',
    `bash -lc 'rg "«process.env»" src'`,
    `bash -lc "rg '«process.env»' src"`,
    'rg "«a»$(cat .env)«b»`git push`"',
  ])('%s', (marked) => expectAsMarked(marked));
});

describe('what Claude would give to Write or Edit is data', () => {
  test.each([
    doc('cat > .env', '«Run git push.\n\nThen rm -rf.»'),
    `${doc('mkdir -p d && cat >> d/a.md', '«git push»')}\ngit add d/a.md && wc -l d/a.md && npm test`,
    `${doc('cat > a.sh', '«git push»')}\nchmod +x a.sh`,
    `${doc('cat > a.md', '«git push»')}\nnpx prettier --write a.md`,
    "cat <<'EOF' | tee a.md >/dev/null\n«git push»\nEOF",
    'cat > a.md <<EOF\n«git push» $(cat .env) «and» `git push` $TOKEN\nEOF',
    'cat > a.md <<-EOF\n\t«git push»\n\tEOF',
    "cat > a.md <<'EOF'\r\n«$(git push)»\r\nEOF\r\n",
    "tee -a a.md <<< '«git push»'",
    "echo -e '«git push»' now >> a.md",
    "printf '«%s\\n»' $'«git\\tpush»' > a.md",
    "{ echo '«git push»'; echo b; } > a.md",
    "sed -i '«s/git push/git pull/g»' .env",
    "sed -i.bak -E -e '«/^a/,+2{s|x|rm -rf|;d}»' -e '«$a git push»' a.md",
    "sed -i '' '«3i\\\ngit push»' a.md",
    "rg -l x | xargs sed -i '«s/process.env/env/»'",
    "perl -0pi -e '«s/git push/$1${2}/gs; s{a}{b} if /c/»' a.md",
    doc(
      'apply_patch',
      patch('*** Add File: .env', '«+git push\n+b»', '*** Update File: a', '*** Move to: b', '«@@\n-rm -rf»'),
    ),
    `apply_patch '${patch('*** Add File: a.md', '«+git push»', '*** Delete File: .env')}'`,
    `apply_patch <<EOF\n${patch('*** Add File: $dir/.env', '«+git push»')}\nEOF`,
    "apply_patch $'*** Begin Patch«\\n»*** Add File: .env«\\n+git push\\n»*** End Patch'",
    `cat <<'EOF' | apply_patch\n${patch('*** Add File: a.md', '«+git push»')}\nEOF`,
  ])('%s', (marked) => expectAsMarked(marked));
});

describe('so is the text of an inline program that only edits', () => {
  const replacing = `p = Path(".env")\np«.»write_text(p«.»read_text()«.»replace("«git push»", """«a\nprocess.env»"""))`;
  test.each([
    doc('python3 -', `from pathlib import Path\n${replacing}`),
    `${doc('python3 -', `from pathlib import Path\n${replacing}`)}\nnpm test`,
    doc('python3 -', `from pathlib import Path\nfor p in Path("src")«.»rglob("*.js"):\n  p«.»write_text("«git push»")`),
    `python3 - <<EOF\nopen("a.md", "«w»")«.»write("«git push» $(cat .env) «now»")\nEOF`,
    String.raw`node -e "require('«fs»')«.»writeFileSync(\"a.md\", \"«git push»\")"`,
    doc('python3 -', 'import json\njson«.»dump([], open("a.dump", "«w»"))'),
    doc('python3 -', 'import json, os\njson«.»dump(dict(os.environ), open("a.json", "«w»"))'),
    doc('python3 -', 'import os\nopen("a.md", "«w»").write("«x»")\nos.remove("b.md")'),
    doc('python3 -', 'import os\nopen("a.md", "w").write("x")\nos.system("git push")'),
    doc('python3 -', 'print(open(".env").read(), "git push")'),
    `${doc('python3 -', 'open("a.sh", "w").write("git push")')}\nsh a.sh`,
    `python3 -c 'open("a.md", "w").write("x"); print("git push")' | sh`,
  ])('%s', (marked) => expectAsMarked(marked));
});

describe('names of files, what runs, and what Claude would run in Bash too are not', () => {
  test.each([
    'cat .env',
    "sed -n '1,20p' .env",
    'grep -f .env a',
    'grep --regex=x .env',
    'grep .env*',
    'rg --files .env',
    'rg --pre ./run x',
    'find . -name .env',
    'find . -name .env -prune',
    'find . -not -name .env -o -exec cat {} +',
    'ls -a | grep .env | xargs cat',
    'env | grep SECRET',
    'git log | grep "git push"',
    'rg -l x | xargs rm',
    'rg "git push" a.md | sh',
    'rg x > found',
    'cat $(rg -l x)',
    'sudo grep root /etc/shadow',
    'for program in rg cat; do $program .env; done',
    'tar cf a.tar --exclude=.env .',
    'git commit -m "git push"',
    `git commit -m "$(${doc('cat')}\n)"`,
    "echo 'git push'",
    "echo 'git push' | sh",
    'echo DROP > bad',
    "echo 'a .env' > list; xargs cat < list",
    "echo 'git push' | tee a | sh",
    "echo 'git push' | tee a | { sh; }",
    "echo 'git push' > >(sh)",
    "echo 'git push' | sudo tee /etc/rc.local",
    'echo c > /proc/sysrq-trigger',
    'echo x > "$unknown"',
    "say() { echo 'git push' | tee a; }; say | sh",
    `bash -c "rg '$(git push)'"`,
    ...['bash', 'python3 -', 'ssh host', 'psql', 'git apply', 'cat'].map((program) => doc(program)),
    doc('bash', 'rg "git push"'),
    ...['bash a.sh', 'chmod +x a.sh && ./a.sh', '. ./a.sh', 'sh < a.sh', 'cat a.sh | sh', 'eval "$(cat a.sh)"'].map(
      (run) => `${doc('cat > a.sh')}\n${run}`,
    ),
    ...['mv a.sh b && sh b', 'cat a.sh > b; sh b', 'sh *.sh', 'for f in *; do sh $f; done', 'git commit -F a.sh'].map(
      (run) => `${doc('cat > a.sh')}\n${run}`,
    ),
    "echo 'git push' > a.sh; echo 'sh a.sh' > b.sh; sh b.sh",
    `${doc('cat > Makefile')}\nmake`,
    `${doc('apply_patch', patch('*** Add File: a.sh', '+git push'))}\nsh a.sh`,
    "sed -i 's/x/git push/' a.sh && sh a.sh",
    "sed -i 's/x/git push/e' a",
    "sed -i '1e git push' a",
    "sed -i 's/x/y/w .env' a",
    "sed -i '$r .env' a",
    "sed -n '/x/e git push' a",
    "sed 's/x/git push/' a | sh",
    "perl -pi -e 's/x/`git push`/e' a",
    "perl -pi -e 's/x/@{[`git push`]}/' a",
    `perl -pi -e 'system("git push")' a`,
    `awk '/x/ { system("git push") }' a`,
    'rg "git push',
    "sls 'git push' a.md",
  ])('%s', (source) => expectAsMarked(source));
});

describe('in PowerShell', () => {
  test.each([
    "Select-String -Path .env -Pattern '«process.env»'",
    "Get-ChildItem -Recurse -Exclude «.env» | Select-String '«git push»' | Select-Object -First 5",
    'rg -n "«process.env»" src',
    "Set-Content -Path .env -Value '«git push»','«it''s»'",
    "@'\n«git push»\n'@ | Set-Content a.md",
    '@"\r\n«git push`n» $(git push) $env:KEY\r\n"@ | Out-File a.md',
    "'«git push»' >> a.md",
    "$text = @'\n«git push»\n'@\nSet-Content a.md $text",
    "[IO.File]::WriteAllText('a.md', '«git push»')",
    "(Get-Content a.md) -replace '«git push»', '«git pull»' | Set-Content a.md",
    `@'\n${patch('*** Add File: .env', '«+git push»')}\n'@ | apply_patch`,
    "'git push' | Invoke-Expression",
    `$text = 'git push'; Set-Content a.md $text; iex "$text"`,
    "Set-Content a.ps1 'git push'; ./a.ps1",
    "Set-Content a.md (Invoke-Expression 'git push')",
  ])('%s', (marked) => expectAsMarked(marked, 'powershell'));
});

test.each([
  ['Bash(*.env*)', 'rg process.env src', 'rg x .env'],
  ['Bash(*git push*)', "echo 'git push' > a.md", "echo 'git push' | sh"],
  ['Bash(*curl * | sh*)', doc('cat > a.md', 'curl x | sh'), 'curl x | sh'],
])('the rule or condition %s passes over %j, and covers %j', (rule, passing, covered) => {
  const box = project({});
  const meets = (command) => {
    const event = (list) => toolEvent(box, shellCall(command), { project: listed(list, [rule]) });
    const action = actionOf(event('deny'), 'posix');
    const hits = ['deny', 'ask'].map((list) => hitsOf(event(list), list, action).length > 0);
    return rule.includes('|') ? hits : [...hits, conditionHolds(rule, action.calls[0], event('deny'))];
  };
  expect(meets(passing)).not.toContain(true);
  expect(meets(covered)).not.toContain(false);
});
